#include "linalg/indicators.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"

enum { BLOCK = 1024 };

// Each factor of `a` against each column of `b`.
typedef struct {
  const table *a, *b;
  size_t b_columns;
  double *out;
  size_t down, across; // the steps in `out` for a feature of a, and of b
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

static void read_terms(const tabulation *job, const column *other, span rows, double *terms) {
  if (other->levels) {
    const double *scale = job->b->row_scale;
    for (size_t i = 0; i < rows.count; i++) terms[i] = scale ? scale[rows.first + i] : 1;
  } else {
    table_read(job->b, other->feature, rows, terms);
  }
  if (!job->a->row_scale) return;
  for (size_t i = 0; i < rows.count; i++) terms[i] *= job->a->row_scale[rows.first + i];
}

static void sum_by_level(const tabulation *job, const column *factor, const column *other,
                         double *sums) {
  double terms[BLOCK];
  for (size_t first = 0; first < job->a->rows; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, job->a->rows});
    read_terms(job, other, rows, terms);
    for (size_t i = 0; i < rows.count; i++) {
      const size_t across = other->levels ? (size_t)other->integers[first + i] - 1 : 0;
      sums[factor->integers[first + i] - 1 + across * factor->levels] += terms[i];
    }
  }
}

typedef struct {
  tabulation tables;
  double *sums; // room for one cross table for each worker
  size_t room;
} tabulation_job;

static void tabulate_pair(void *context, size_t index, int worker) {
  const tabulation_job *shared = context;
  const tabulation *job = &shared->tables;
  const column *factor = table_factor(job->a, index / job->b_columns);
  const column *other = job->b->columns + index % job->b_columns;
  if (job->a == job->b && other > factor) return; // the mirror image fills it
  const size_t height = factor->levels, width = larger(other->levels, 1);
  double *sums = memset(shared->sums + worker * shared->room, 0, height * width * sizeof *sums);
  sum_by_level(job, factor, other, sums);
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
  for (size_t f = 0; f < x->factors; f++) most = larger(most, table_factor(x, f)->levels);
  return most;
}

static void tabulate(tabulation tables) {
  const void *mark = scratch_mark();
  const size_t pairs = tables.a->factors * tables.b_columns;
  tabulation_job job = {tables, NULL, round_up(most_levels(tables.a) * most_levels(tables.b), 16)};
  job.sums = scratch(job.room * parallel_workers(), sizeof *job.sums);
  parallel_for(pairs, (double)(pairs * tables.a->rows), tabulate_pair, &job);
  scratch_release(mark);
}

void cross_indicators(const table *a, const table *b, double *out) {
  tabulate((tabulation){a, b, b->numbers + b->factors, out, 1, a->width});
  if (a != b) tabulate((tabulation){b, a, a->numbers, out, a->width, 1});
}

double *level_effects(const table *x, const double *right, size_t columns) {
  double *effects = scratch(x->width * columns, sizeof *effects);
  for (size_t j = 0; j < columns; j++) {
    for (size_t f = 0; f < x->factors; f++) {
      const span levels = {table_factor(x, f)->feature, table_factor(x, f)->levels};
      double *effect = effects + j * x->width, average = 0;
      for (size_t i = levels.first; i < span_end(levels); i++) {
        effect[i] = right[i + j * x->width] / table_scale(x, i);
        average += table_center(x, i) * effect[i];
      }
      for (size_t i = levels.first; i < span_end(levels); i++) effect[i] -= average;
    }
  }
  return effects;
}

void add_level_effects(const table *x, const double *effects, span rows, double *sums) {
  for (size_t f = 0; f < x->factors; f++) {
    const double *effect = effects + table_factor(x, f)->feature;
    const int *codes = table_factor(x, f)->integers + rows.first;
    if (x->row_scale) {
      const double *scale = x->row_scale + rows.first;
      for (size_t i = 0; i < rows.count; i++) sums[i] += effect[codes[i] - 1] * scale[i];
    } else {
      for (size_t i = 0; i < rows.count; i++) sums[i] += effect[codes[i] - 1];
    }
  }
}
