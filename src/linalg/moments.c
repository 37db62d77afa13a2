#include "linalg/moments.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/indicators.h"
#include "simd/kernels.h"

// Trees keep base R's ties only if centres and scales have scale()'s very
// bits, which takes long double sums in row order. Those are slow, so large
// tables sum a block at a time in vectors.
enum { BLOCK = 512, MAX_CELLS_IN_ORDER = 1 << 21 };

typedef struct {
  const table *x;
  const double *weights;
  bool in_order;
  double total, freedom;
  feature_moments out;
} measurement;

double degrees_of_freedom(const double *weights, size_t rows) {
  if (!weights) return (double)rows - 1;
  // Twice the sum over pairs, since total^2 - sum of squares can cancel.
  double total = 0, pairs = 0;
  for (size_t i = 0; i < rows; i++) {
    pairs += weights[i] * total;
    total += weights[i];
  }
  return 2 * pairs / total;
}

table weighted_table(const table *x, const double *weights) {
  table weighted = *x;
  if (!weights) return weighted;
  double *roots = scratch(x->rows, sizeof *roots);
  for (size_t i = 0; i < x->rows; i++) roots[i] = sqrt(weights[i]);
  weighted.row_scale = roots;
  return weighted;
}

// The weighted sum of (x - center) * unit, or of its square.
static long double sum_deviations(const measurement *job, const column *from, double center,
                                  double unit, bool squared, value_range *range) {
  double buffer[BLOCK];
  long double sum = 0;
  for (size_t first = 0; first < job->x->rows; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, job->x->rows});
    const double *values = column_values(from, rows, buffer);
    const double *weights = job->weights ? job->weights + first : NULL;
    if (range) kernels->extend_range(values, rows.count, range);
    if (isnan(sum)) continue; // long double arithmetic on NaN is very slow
    if (!job->in_order) {
      sum += kernels->sum_deviations(values, weights, rows.count, center, unit, squared);
      continue;
    }
    for (size_t i = 0; i < rows.count; i++) {
      const double gap = (values[i] - center) * unit, term = squared ? gap * gap : gap;
      sum += term;
    }
  }
  return sum;
}

static observed_sums sum_observed_cells(const column *from, size_t count, const double *weights,
                                        double center, double unit, value_range *range) {
  double buffer[BLOCK];
  observed_sums all = {0};
  for (size_t first = 0; first < count; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, count});
    const double *values = column_values(from, rows, buffer);
    if (range) kernels->extend_range(values, rows.count, range);
    const observed_sums part =
        kernels->sum_observed(values, weights ? weights + first : NULL, rows.count, center, unit);
    all = (observed_sums){all.mass + part.mass, all.mass_squares + part.mass_squares,
                          all.sum + part.sum, all.squares + part.squares};
  }
  return all;
}

// A power of two changes no digit, and keeps sums and squares in range.
static const double SHRINK = 0x1p-32;

static double unit_for(value_range range, double mean) {
  const double reach = real_max(range.high - mean, mean - range.low);
  return isnormal(reach) ? ldexp(1, -ilogb(reach)) : 1;
}

static void measure_observed(const measurement *job, const column *from, value_range range) {
  const size_t rows = job->x->rows;
  const observed_sums first = sum_observed_cells(from, rows, job->weights, 0, SHRINK, NULL);
  const double mean = first.mass > 0 ? first.sum / first.mass / SHRINK : 0;
  const double unit = unit_for(range, mean), freedom = first.mass - first.mass_squares / first.mass;
  const double squares = sum_observed_cells(from, rows, job->weights, mean, unit, NULL).squares;
  job->out.mean[from->feature] = mean;
  job->out.deviation[from->feature] = sqrt(squares / (freedom > 0 ? freedom : 1)) / unit;
}

static void measure_number(const measurement *job, const column *from) {
  value_range range = {INFINITY, -INFINITY};
  const long double sum = sum_deviations(job, from, 0, SHRINK, false, &range);
  job->out.low[from->feature] = range.low;
  job->out.high[from->feature] = range.high;
  if (isnan(sum)) {
    measure_observed(job, from, range);
    return;
  }
  const double mean = (double)(sum / job->total / SHRINK), unit = unit_for(range, mean);
  const double squares = (double)sum_deviations(job, from, mean, unit, true, NULL);
  job->out.mean[from->feature] = mean;
  job->out.deviation[from->feature] = job->freedom > 0 ? sqrt(squares / job->freedom) / unit : 0;
}

static void measure_factor(const measurement *job, const column *from) {
  double *masses = job->out.mean + from->feature, total = 0;
  // Neighbouring rows often share a level, so a few levels have several sums each.
  double copies[COPIES * BLOCK];
  const size_t apart = from->levels <= BLOCK ? from->levels : 0, rows = job->x->rows;
  double *sums =
      memset(apart ? copies : masses, 0, (from->levels + (COPIES - 1) * apart) * sizeof *sums);
  for (size_t i = 0; i < rows; i++) {
    if (from->integers[i] > 0)
      sums[i % COPIES * apart + from->integers[i] - 1] += job->weights ? job->weights[i] : 1;
  }
  for (size_t level = 0; level < apart; level++) masses[level] = 0;
  for (size_t copy = 0; copy < COPIES; copy++)
    kernels->add_scaled(1, sums + copy * apart, apart, masses);
  for (size_t level = 0; level < from->levels; level++) total += masses[level];
  for (size_t j = from->feature; j < from->feature + from->levels; j++) {
    const double share = total > 0 ? job->out.mean[j] / total : 0;
    job->out.mean[j] = share;
    job->out.deviation[j] = job->freedom > 0 ? sqrt(total * share * (1 - share) / job->freedom) : 0;
    job->out.low[j] = share == 1;
    job->out.high[j] = share > 0;
  }
}

static void measure_column(void *context, size_t index, int worker) {
  (void)worker;
  const measurement *job = context;
  const column *from = job->x->columns + index;
  (from->levels ? measure_factor : measure_number)(job, from);
}

void measure_features(const table *x, const double *weights, feature_moments out) {
  const size_t columns = x->numbers + x->factors;
  long double total = weights ? 0 : x->rows;
  for (size_t i = 0; weights && i < x->rows; i++) total += weights[i];
  measurement job = {.x = x,
                     .weights = weights,
                     .in_order = !weights && x->rows * columns <= MAX_CELLS_IN_ORDER,
                     .total = (double)total,
                     .freedom = degrees_of_freedom(weights, x->rows),
                     .out = out};
  parallel_for(columns, (double)(x->rows * columns), measure_column, &job);
}

// With a `unit` of zero, whether each value is finite, as zero times any other is NaN.
static bool sum_is_finite(const double *values, size_t count, double unit) {
  return isfinite(kernels->sum_deviations(values, NULL, count, 0, unit, false));
}

typedef struct {
  const table *x;
  int *gaps;
} gap_scan;

static void scan_column(void *context, size_t index, int worker) {
  (void)worker;
  const gap_scan *job = context;
  const column *from = job->x->columns + index;
  const size_t rows = job->x->rows;
  const double largest = 1e300, overflows_past_largest = 1.8e8;
  if (from->reals ? sum_is_finite(from->reals, rows, overflows_past_largest)
                  : kernels->range_of_codes(from->integers, rows).low != MISSING_INTEGER) {
    return;
  }
  value_range range = {0, 0};
  const double observed = sum_observed_cells(from, rows, NULL, 0, 1, &range).mass;
  job->gaps[from->feature] =
      real_max(range.high, -range.low) > largest ? MISSING_INTEGER : (int)(rows - (size_t)observed);
}

void find_gaps(const table *x, int *by_feature) {
  const size_t columns = x->numbers + x->factors;
  gap_scan job = {x, memset(by_feature, 0, x->width * sizeof *by_feature)};
  parallel_for(columns, (double)(x->rows * columns) / 4, scan_column, &job);
}

enum { SCAN_BLOCK = 1 << 15 };

typedef struct {
  const double *values;
  size_t count;
  value_range *ranges; // by block
} range_scan;

static void scan_block(void *context, size_t index, int worker) {
  (void)worker;
  const range_scan *job = context;
  const span block = nth_block(index, SCAN_BLOCK, job->count);
  const double *values = job->values + block.first;
  value_range range = {INFINITY, -INFINITY};
  kernels->extend_range(values, block.count, &range);
  if (!sum_is_finite(values, block.count, 0)) range.low = NAN;
  job->ranges[index] = range;
}

value_range finite_range(const double *values, size_t count) {
  const size_t blocks = blocks_of(count, SCAN_BLOCK);
  range_scan job = {values, count, scratch(blocks, sizeof(value_range))};
  parallel_for(blocks, (double)count / 4, scan_block, &job);
  value_range range = {INFINITY, -INFINITY};
  for (const value_range *part = job.ranges; part < job.ranges + blocks; part++) {
    if (isnan(part->low)) return (value_range){NAN, NAN};
    range = (value_range){real_min(part->low, range.low), real_max(part->high, range.high)};
  }
  return range;
}
