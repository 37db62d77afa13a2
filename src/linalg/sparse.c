#include "linalg/sparse.h"

#include <math.h>

#include "base/scratch.h"
#include "base/threads.h"

// A task has about this many entries, however uneven the lines are.
enum { TASK_ENTRIES = 1 << 15, BAND = 1 << 12 };

// The first place in an increasing run that holds at least `value`.
static size_t first_at_least(const int *values, size_t low, size_t high, size_t value) {
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if ((size_t)values[middle] < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

typedef struct {
  const sparse *x;
  size_t band;
  int *next, *places;
  double *values;
} transposition;

// Each task writes a band of the new lines, few enough for their ends to stay
// in the cache.
static void transpose_band(void *context, size_t index, int worker) {
  (void)worker;
  const transposition *job = context;
  const sparse *x = job->x;
  const span band = nth_block(index, job->band, x->length);
  for (size_t line = 0; line < x->lines; line++) {
    const size_t end = x->starts[line + 1];
    size_t at = first_at_least(x->places, x->starts[line], end, band.first);
    for (; at < end && (size_t)x->places[at] < span_end(band); at++) {
      const int to = job->next[x->places[at]]++;
      job->places[to] = (int)line;
      job->values[to] = x->values[at];
    }
  }
}

sparse transpose_sparse(const sparse *x) {
  const size_t entries = x->starts[x->lines];
  int *starts = scratch_zeroed(x->length + 2, sizeof *starts);
  for (size_t at = 0; at < entries; at++) starts[x->places[at] + 2]++;
  for (size_t line = 2; line < x->length + 2; line++) starts[line] += starts[line - 1];
  const size_t bands = size_min(blocks_of(x->length, BAND), 1 + entries / (8 * x->lines + 1));
  transposition job = {x, size_max(blocks_of(x->length, size_max(bands, 1)), 1), starts + 1,
                       scratch(entries, sizeof(int)), scratch(entries, sizeof(double))};
  parallel_for(blocks_of(x->length, job.band), (double)entries, transpose_band, &job);
  return (sparse){x->length, x->lines, starts, job.places, job.values};
}

typedef struct {
  const sparse *x;
  const double *by;
  size_t width, tasks;
  double *out;
} sparse_product;

static void multiply_lines(void *context, size_t index, int worker) {
  (void)worker;
  const sparse_product *job = context;
  const sparse *x = job->x;
  const size_t first = first_at_least(x->starts, 0, x->lines, index * TASK_ENTRIES);
  const size_t end = first_at_least(x->starts, first, x->lines, (index + 1) * TASK_ENTRIES);
  kernels->sum_lines(x->starts + first, end - first, x->places, x->values, job->by, job->width,
                     job->out + first * job->width);
}

void sparse_times(const sparse *x, const double *by, size_t width, double *out) {
  const size_t entries = x->starts[x->lines];
  sparse_product job = {x, by, width, entries / TASK_ENTRIES + 1, out};
  parallel_for(job.tasks, (double)(entries * width) / 4, multiply_lines, &job);
}

typedef struct {
  const sparse *x;
  const double *weights;
  double total, freedom;
  feature_moments out;
} sparse_measurement;

enum { TASK_LINES = 64 };

static void measure_line(const sparse_measurement *job, size_t line) {
  const sparse *x = job->x;
  const size_t first = x->starts[line], end = x->starts[line + 1];
  const bool has_zeros = end - first < x->length;
  value_range range = has_zeros ? (value_range){0, 0} : (value_range){INFINITY, -INFINITY};
  kernels->extend_range(x->values + first, end - first, &range);
  const double reach = real_max(range.high, -range.low);
  const double unit = isnormal(reach) ? ldexp(1, -ilogb(reach)) : 1;
  double mass = 0, mean = 0;
  for (size_t at = first; at < end; at++) {
    const double weight = job->weights ? job->weights[x->places[at]] : 1;
    mass += weight;
    mean += weight * (x->values[at] * unit);
  }
  mean /= job->total;
  double squares = has_zeros ? real_max(job->total - mass, 0) * mean * mean : 0;
  for (size_t at = first; at < end; at++) {
    const double gap = x->values[at] * unit - mean;
    squares += (job->weights ? job->weights[x->places[at]] : 1) * gap * gap;
  }
  job->out.mean[line] = mean / unit;
  job->out.deviation[line] = job->freedom > 0 ? sqrt(squares / job->freedom) / unit : 0;
  job->out.low[line] = range.low;
  job->out.high[line] = range.high;
}

static void measure_lines(void *context, size_t index, int worker) {
  (void)worker;
  const sparse_measurement *job = context;
  const span lines = nth_block(index, TASK_LINES, job->x->lines);
  for (size_t line = lines.first; line < span_end(lines); line++) measure_line(job, line);
}

void measure_sparse(const sparse *x, const double *weights, feature_moments out) {
  const double total =
      weights ? kernels->sum_deviations(weights, NULL, x->length, 0, 1, false) : (double)x->length;
  sparse_measurement job = {x, weights, total, degrees_of_freedom(weights, x->length), out};
  parallel_for(blocks_of(x->lines, TASK_LINES), 4 * (double)x->starts[x->lines], measure_lines,
               &job);
}
