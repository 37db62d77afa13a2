#include "feature/summaries.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"
#include "linalg/quantiles.h"
#include "simd/kernels.h"

enum { BLOCK = 1024 };

typedef struct {
  grouped_rows by;
  const summary *summaries;
  double *workspaces; // by worker: four numbers for each group
} summarizing;

// `stat` is a constant where this is inlined. `sums` has four numbers for each group:
// the running result, the weight, the sum of squared weights, and the mean.
static inline __attribute__((always_inline)) void scan(statistic stat, grouped_rows by,
                                                       const column *from, double *sums) {
  double buffer[BLOCK];
  for (size_t first = 0; first < by.rows; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, by.rows});
    const double *values = column_values(from, rows, buffer);
    for (size_t i = 0; i < rows.count; i++) {
      double *own = sums + 4 * (size_t)(by.labels[first + i] - 1);
      const double value = values[i], weight = by.weights ? by.weights[first + i] : 1;
      if (isnan(value)) continue;
      if (stat == STAT_N) own[0]++;
      if (stat == STAT_SUM) own[0] += value;
      if (stat == STAT_MIN) own[0] = real_min(own[0], value);
      if (stat == STAT_MAX) own[0] = real_max(own[0], value);
      if (stat == STAT_MEAN) own[0] += weight * value;
      if (stat == STAT_MEAN) own[1] += weight;
      if (stat == STAT_SD) own[0] += weight * (value - own[3]) * (value - own[3]);
      if (stat == STAT_SD) own[2] += weight * weight;
    }
  }
}

static void summarize_one(void *context, size_t index, int worker) {
  const summarizing *job = context;
  const summary asked = job->summaries[index];
  const grouped_rows by = job->by;
  if (asked.wanted == STAT_MEDIAN) return;
  double *sums =
      memset(job->workspaces + 4 * by.groups * worker, 0, 4 * by.groups * sizeof(double));
  const bool extreme = asked.wanted == STAT_MIN || asked.wanted == STAT_MAX;
  for (size_t g = 0; extreme && g < by.groups; g++)
    sums[4 * g] = NAN; // which the first value replaces
  switch (asked.wanted) {
  case STAT_N: scan(STAT_N, by, asked.values, sums); break;
  case STAT_SUM: scan(STAT_SUM, by, asked.values, sums); break;
  case STAT_MIN: scan(STAT_MIN, by, asked.values, sums); break;
  case STAT_MAX: scan(STAT_MAX, by, asked.values, sums); break;
  default: scan(STAT_MEAN, by, asked.values, sums);
  }
  for (size_t g = 0; g < by.groups; g++) {
    double *own = sums + 4 * g;
    asked.out[g] = own[3] =
        asked.wanted == STAT_MEAN || asked.wanted == STAT_SD ? own[0] / own[1] : own[0];
    own[0] = 0;
  }
  if (asked.wanted != STAT_SD) return;
  scan(STAT_SD, by, asked.values, sums);
  for (size_t g = 0; g < by.groups; g++) {
    const double *own = sums + 4 * g;
    asked.out[g] = weighted_deviation(own[0], own[1], own[2]);
  }
}

typedef struct {
  grouped_rows by;
  summary asked;
  grouping rows; // of the labels, which count from 1
  keyed *entries;
} medians;

// Where the weight divides exactly, halfway between the two values.
static double median_of(keyed *entries, keyed *spare, size_t count, const double *weights) {
  if (count == 0) return NAN;
  if (!weights) return middle_of(entries, count, count / 2, count % 2);
  sort_keyed(entries, spare, count);
  double half = 0, passed = 0;
  for (size_t i = 0; i < count; i++) half += weights[entries[i].row] / 2;
  size_t i = 0;
  while (i + 1 < count && (passed += weights[entries[i].row]) < half * (1 - 1e-12)) i++;
  return i + 1 < count && passed <= half * (1 + 1e-12) ? entries[i].key / 2 + entries[i + 1].key / 2
                                                       : entries[i].key;
}

static void find_medians(void *context, size_t index, int worker) {
  (void)worker;
  const medians *job = context;
  const span groups = nth_block(index, 64, job->by.groups);
  const column *from = job->asked.values;
  for (size_t g = groups.first; g < span_end(groups); g++) {
    const int first = job->rows.starts[g + 1], end = job->rows.starts[g + 2];
    keyed *entries = job->entries + first;
    size_t count = 0;
    for (int at = first; at < end; at++) {
      const int row = job->rows.members[at];
      entries[count] = (keyed){value_at(from, row), row};
      count += !isnan(entries[count].key);
    }
    job->asked.out[g] = median_of(entries, entries + job->by.rows, count, job->by.weights);
  }
}

void summarize_groups(grouped_rows by, const summary *summaries, size_t count) {
  summarizing job = {by, summaries,
                     scratch(4 * by.groups * size_min(parallel_workers(), count), sizeof(double))};
  parallel_for(count, (double)(count * by.rows), summarize_one, &job);
  medians middle = {.by = by};
  for (size_t s = 0; s < count; s++) {
    if (summaries[s].wanted != STAT_MEDIAN) continue;
    if (by.groups == 1 && !by.weights &&
        median_of_column(summaries[s].values, by.rows, summaries[s].out))
      continue;
    if (!middle.entries) {
      middle.rows = group_rows(by.labels, by.rows, by.groups + 1, by.weights);
      middle.entries = scratch(by.rows * (by.weights ? 2 : 1), sizeof(keyed));
    }
    middle.asked = summaries[s];
    parallel_for(blocks_of(by.groups, 64), 10 * (double)by.rows, find_medians, &middle);
  }
}

size_t number_keys(const int *keys, size_t rows, int *labels, int **examples) {
  const code_range all = kernels->range_of_codes(keys, rows);
  const int high = all.high;
  int low = all.low == MISSING_INTEGER ? INT_MAX : all.low;
  for (size_t i = 0; all.low == MISSING_INTEGER && i < rows; i++)
    low = keys[i] < low && keys[i] != MISSING_INTEGER ? keys[i] : low;
  const size_t range = high < low ? 0 : (size_t)((long long)high - low) + 1;
  if (range > 4 * rows + 1024) return 0;
  int *slots = scratch_zeroed(range + 1, sizeof *slots), count = 0;
  for (size_t i = 0; i < rows; i++) {
    labels[i] = keys[i] == MISSING_INTEGER ? (int)range : keys[i] - low;
    slots[labels[i]] = (int)i + 1;
  }
  *examples = scratch(size_min(range + 1, rows), sizeof(int));
  for (size_t slot = 0; slot <= range; slot++) {
    if (!slots[slot]) continue;
    (*examples)[count++] = slots[slot];
    slots[slot] = count;
  }
  for (size_t i = 0; i < rows; i++) labels[i] = slots[labels[i]];
  return count;
}

void sum_experience(grouped_rows by, const double *y, experience out) {
  for (size_t g = 0; g < by.groups; g++) {
    out.rows[g] = out.mass[g] = out.totals[g] = out.squares[g] = 0;
    out.totals_squared[g] = out.totals_by_mass[g] = out.mass_squared[g] = 0;
  }
  for (size_t i = 0; i < by.rows; i++) {
    const double exposure = by.weights ? by.weights[i] : 1;
    if (exposure == 0) continue;
    out.rows[by.labels[i] - 1]++;
    out.mass[by.labels[i] - 1] += exposure;
    out.totals[by.labels[i] - 1] += y[i];
  }
  for (size_t i = 0; i < by.rows; i++) {
    const double exposure = by.weights ? by.weights[i] : 1;
    if (exposure == 0) continue;
    const int g = by.labels[i] - 1;
    const double miss = y[i] - exposure * (out.totals[g] / out.mass[g]);
    out.squares[g] += miss * miss / exposure;
    if (!by.weights) continue;
    out.totals_squared[g] += y[i] * y[i];
    out.totals_by_mass[g] += y[i] * exposure;
    out.mass_squared[g] += exposure * exposure;
  }
}

void sum_gaps(grouped_rows by, const double *y, const double *rates, double unit, double out[2]) {
  double squares = 0, cubes = 0;
  for (size_t i = 0; i < by.rows; i++) {
    const double rate = rates[by.labels ? by.labels[i] - 1 : 0];
    const double gap = (y[i] - (by.weights ? by.weights[i] : 1) * rate) / unit;
    squares += gap * gap;
    cubes += gap * gap * gap;
  }
  out[0] = squares;
  out[1] = cubes;
}
