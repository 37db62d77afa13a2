#include "linalg/points.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"

enum { BLOCK = 512 };

static bool is_angle(metric_name name) {
  return name == METRIC_COSINE || name == METRIC_CORRELATION;
}

static geometry geometry_of(const table *x, metric measure) {
  const bool expand = measure.expand || measure.centers || is_angle(measure.name) ||
                      measure.name == METRIC_BRAY_CURTIS;
  geometry shape = {.numbers = expand ? x->width : x->numbers,
                    .codes = expand ? 0 : x->factors,
                    .flags = measure.flags,
                    .mismatch = 2, // two indicators differ
                    .power = measure.power,
                    .unit = 1,
                    .features = (double)x->width,
                    .unmeasured = measure.unmeasured};
  shape.depth = shape.numbers + shape.codes;
  switch (measure.name) {
  case METRIC_EUCLIDEAN:
    shape.form = measure.centers ? FORM_WARD : FORM_EUCLIDEAN;
    shape.depth += measure.centers;
    break;
  case METRIC_MANHATTAN: shape.form = FORM_MANHATTAN; break;
  case METRIC_MAXIMUM: shape.form = FORM_MAXIMUM; break;
  case METRIC_MINKOWSKI: shape.form = FORM_MINKOWSKI; break;
  case METRIC_COSINE:
  case METRIC_CORRELATION: // 1 - cos is half the squared chord, which does not cancel
    shape.form = FORM_SQUARES;
    shape.unit = 0.5;
    break;
  case METRIC_BRAY_CURTIS:
    shape.form = FORM_BRAY_CURTIS;
    shape.depth++;
    break;
  case METRIC_GOWER:
    shape.form = measure.missing || measure.flags ? FORM_GOWER : FORM_MANHATTAN;
    shape.mismatch = 1;
    if (shape.form == FORM_MANHATTAN) shape.unit = 1 / (double)shape.depth;
    break;
  }
  if (measure.missing && measure.name != METRIC_GOWER) {
    shape.basis = measure.name == METRIC_COSINE        ? FORM_COSINE
                  : measure.name == METRIC_CORRELATION ? FORM_CORRELATION
                                                       : shape.form;
    shape.form = FORM_GAPPED;
    shape.unit = 1;
  }
  return shape;
}

// Leaves all but the padding untouched, for the threads that fill it.
static points allocate_points(geometry shape, size_t count) {
  const size_t panels = size_max(blocks_of(count, PANEL), 1), panel = PANEL * shape.depth;
  const points set = {shape, count, scratch(panels * panel, sizeof(double))};
  memset(set.values + (panels - 1) * panel, 0, panel * sizeof(double));
  return set;
}

points new_points(geometry shape, size_t count) {
  const points set = allocate_points(shape, count);
  memset(set.values, 0, round_up(count, PANEL) * shape.depth * sizeof(double));
  return set;
}

// These three pass over gaps.
static double point_sum(const double *point, size_t depth) {
  double sum = 0;
  for (size_t j = 0; j < depth; j++) sum += isnan(point[j * PANEL]) ? 0 : point[j * PANEL];
  return sum;
}

static double point_reach(const double *point, size_t depth) {
  double reach = 0;
  for (size_t j = 0; j < depth; j++) reach = real_max(fabs(point[j * PANEL]), reach);
  return reach;
}

static void make_unit_length(double *point, size_t depth, bool centered) {
  const double noise = 4 * DBL_EPSILON * point_reach(point, depth);
  double observed = 0;
  for (size_t j = 0; j < depth; j++) observed += !isnan(point[j * PANEL]);
  for (int pass = 0; centered && pass < 2; pass++) { // the second removes the first's rounding
    const double mean = point_sum(point, depth) / observed;
    for (size_t j = 0; j < depth; j++) point[j * PANEL] -= mean;
  }
  const double reach = point_reach(point, depth);
  double squares = 0;
  for (size_t j = 0; j < depth; j++) {
    point[j * PANEL] /= reach;
    squares += isnan(point[j * PANEL]) ? 0 : point[j * PANEL] * point[j * PANEL];
  }
  const double length = reach > noise ? sqrt(squares) : NAN;
  for (size_t j = 0; j < depth; j++) point[j * PANEL] /= length;
}

typedef struct {
  const table *x;
  metric_name name;
  points set;
} packing;

static void pack_block(void *context, size_t index, int worker) {
  (void)worker;
  const packing *job = context;
  const table *x = job->x;
  const geometry shape = job->set.shape;
  const span rows = nth_block(index, BLOCK, x->rows);
  double values[BLOCK] = {0};
  for (size_t j = 0; j < shape.numbers + shape.codes; j++) {
    if (j >= shape.numbers) {
      column_values(x->columns + j, rows, values);
    } else {
      table_read(x, shape.codes ? x->columns[j].feature : j, rows, values);
    }
    for (size_t i = 0; i < rows.count; i += PANEL) {
      memcpy(point_at(&job->set, rows.first + i) + j * PANEL, values + i, PANEL * sizeof *values);
    }
  }
  for (size_t i = rows.first; i < span_end(rows); i++) {
    double *point = point_at(&job->set, i);
    if (is_angle(job->name)) make_unit_length(point, shape.depth, job->name == METRIC_CORRELATION);
    if (job->name == METRIC_BRAY_CURTIS) {
      point[shape.numbers * PANEL] = point_sum(point, shape.numbers);
    }
  }
}

points pack_points(const table *x, metric measure) {
  packing job = {x, measure.name, allocate_points(geometry_of(x, measure), x->rows)};
  parallel_for(blocks_of(x->rows, BLOCK), (double)(x->rows * job.set.shape.depth), pack_block,
               &job);
  return job.set;
}

void copy_point(const points *from, size_t index, const points *to, size_t place) {
  const double *source = point_at(from, index);
  double *target = point_at(to, place);
  for (size_t j = 0; j < from->shape.depth; j++) target[j * PANEL] = source[j * PANEL];
}

points select_points(const points *from, const int *indices, size_t count) {
  const points set = allocate_points(from->shape, count);
  for (size_t i = 0; i < count; i++) copy_point(from, indices[i], &set, i);
  return set;
}

void reorder_points(points *set, const int *order, size_t count) {
  const void *mark = scratch_mark();
  double *column = scratch(count, sizeof *column);
  for (size_t j = 0; j < set->shape.depth; j++) {
    for (size_t i = 0; i < count; i++) column[i] = point_at(set, order[i])[j * PANEL];
    for (size_t i = 0; i < count; i++) point_at(set, i)[j * PANEL] = column[i];
    checkpoint();
  }
  set->count = count;
  scratch_release(mark);
}
