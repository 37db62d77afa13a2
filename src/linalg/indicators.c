#include "linalg/indicators.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

enum { BLOCK = 1024, MIN_ROOM = 4096 };

// Each factor of `a` against each column of `b`.
typedef struct {
  const table *a, *b;
  size_t b_columns;
  double *out;
  size_t down, across; // the steps in `out` for a feature of a, and of b
  const double *masses; // by row: the product of the tables' row scales, or NULL
} tabulation;

// Turns sums over plain indicators into sums over centred and scaled ones,
// using the fact that a factor's indicators add up to one.
static void encode_sums(const table *x, const column *factor, double *sums, size_t step) {
  double total = 0;
  for (size_t level = 0; level < factor->levels; level++) total += sums[level * step];
  for (size_t level = 0; level < factor->levels; level++) {
    const size_t feature = factor->feature + level;
    sums[level * step] =
        (sums[level * step] - table_center(x, feature) * total) / table_scale(x, feature);
  }
}

static void read_terms(const tabulation *job, const column *other, span rows, double *buffer) {
  table_read(job->b, other->feature, rows, buffer);
  if (job->a->row_scale)
    kernels->multiply_each(buffer, job->a->row_scale + rows.first, rows.count, buffer);
}

// Uses several copies of `sums`, if there is `capacity` for them.
static void sum_by_level(const tabulation *job, const column *factor, const column *other,
                         double *sums, size_t capacity) {
  const size_t height = factor->levels, cells = height * size_max(other->levels, 1);
  const size_t apart = COPIES * cells <= capacity ? cells : 0;
  double buffer[BLOCK];
  for (size_t i = 0; i < size_min(BLOCK, job->a->rows); i++) buffer[i] = 1;
  memset(sums, 0, (cells + (COPIES - 1) * apart) * sizeof *sums);
  for (size_t first = 0; first < job->a->rows; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, job->a->rows});
    const int *down = factor->integers + first;
    if (other->levels) {
      add_by_level(down, other->integers + first, height,
                   job->masses ? job->masses + first : buffer, rows.count, sums, apart);
    } else {
      read_terms(job, other, rows, buffer);
      add_by_level(down, NULL, 0, buffer, rows.count, sums, apart);
    }
  }
  for (size_t copy = 1; apart && copy < COPIES; copy++)
    kernels->add_scaled(1, sums + copy * apart, cells, sums);
}

typedef struct {
  tabulation tables;
  double *sums; // room for one cross table for each worker
  size_t capacity;
} tabulation_job;

static void tabulate_pair(void *context, size_t index, int worker) {
  const tabulation_job *shared = context;
  const tabulation *job = &shared->tables;
  const column *factor = table_factor(job->a, index / job->b_columns);
  const column *other = job->b->columns + index % job->b_columns;
  if (job->a == job->b && other > factor) return; // the mirror image fills it
  const size_t height = factor->levels, width = size_max(other->levels, 1);
  double *sums = shared->sums + worker * shared->capacity;
  sum_by_level(job, factor, other, sums, shared->capacity);
  for (size_t j = 0; j < width; j++) encode_sums(job->a, factor, sums + j * height, 1);
  for (size_t i = 0; other->levels && i < height; i++) encode_sums(job->b, other, sums + i, height);
  for (size_t j = 0; j < width; j++) {
    for (size_t i = 0; i < height; i++) {
      const size_t row = factor->feature + i, col = other->feature + j;
      job->out[row * job->down + col * job->across] = sums[i + j * height];
      if (job->a == job->b) job->out[col * job->down + row * job->across] = sums[i + j * height];
    }
  }
}

static size_t most_levels(const table *x) {
  size_t most = 1;
  for (size_t f = 0; f < x->factors; f++) most = size_max(most, table_factor(x, f)->levels);
  return most;
}

static void tabulate(tabulation tables) {
  const void *mark = scratch_mark();
  const size_t pairs = tables.a->factors * tables.b_columns;
  tabulation_job job = {tables, NULL,
                        size_max(most_levels(tables.a) * most_levels(tables.b), MIN_ROOM)};
  job.sums = scratch(job.capacity * parallel_workers(), sizeof *job.sums);
  parallel_for(pairs, (double)(pairs * tables.a->rows), tabulate_pair, &job);
  scratch_release(mark);
}

static const double *row_masses(const table *a, const table *b) {
  if (!a->row_scale || !b->row_scale) return a->row_scale ? a->row_scale : b->row_scale;
  double *masses = scratch(a->rows, sizeof *masses);
  kernels->multiply_each(a->row_scale, b->row_scale, a->rows, masses);
  return masses;
}

void cross_indicators(const table *a, const table *b, double *out) {
  const void *mark = scratch_mark();
  const double *masses = a->factors && b->factors ? row_masses(a, b) : NULL;
  tabulate((tabulation){a, b, b->numbers + b->factors, out, 1, a->width, masses});
  if (a != b) tabulate((tabulation){b, a, a->numbers, out, a->width, 1, NULL});
  scratch_release(mark);
}

lookup *level_effects(const table *x, const double *right, size_t columns) {
  lookup *lookups = scratch(x->factors, sizeof *lookups);
  const size_t width = round_up(columns, 8);
  for (size_t f = 0; f < x->factors; f++) {
    const span levels = {table_factor(x, f)->feature, table_factor(x, f)->levels};
    double *entries = scratch_zeroed(levels.count * width, sizeof *entries);
    for (size_t j = 0; j < columns; j++) {
      double average = 0;
      for (size_t i = 0, feature = levels.first; i < levels.count; i++, feature++) {
        entries[i * width + j] = right[feature + j * x->width] / table_scale(x, feature);
        average += table_center(x, feature) * entries[i * width + j];
      }
      for (size_t i = 0; i < levels.count; i++) entries[i * width + j] -= average;
    }
    lookups[f] = (lookup){table_factor(x, f)->integers, entries, width};
  }
  return lookups;
}
