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

// With many groups, reaching a row's group is the whole cost. So one scan of a column gathers what
// several statistics need.
typedef struct {
  double rows, sum, low, high;
} extent;

typedef struct {
  double mass, mean, squares, mass_squared;
} spread;

typedef enum { SCAN_EXTENT, SCAN_MEAN, SCAN_SQUARES } scan_kind;

// `kind` is a constant where this is inlined. `groups` are extents or spreads.
static inline __attribute__((always_inline)) void scan(scan_kind kind, grouped_rows by,
                                                       const column *from, void *groups) {
  double buffer[BLOCK];
  for (size_t first = 0; first < by.rows; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, by.rows});
    const double *values = column_values(from, rows, buffer);
    for (size_t i = 0; i < rows.count; i++) {
      const size_t g = (size_t)by.labels[first + i] - 1;
      const double value = values[i], weight = by.weights ? by.weights[first + i] : 1;
      if (isnan(value)) continue;
      if (kind == SCAN_EXTENT) {
        extent *own = (extent *)groups + g;
        *own = (extent){own->rows + 1, own->sum + value, real_min(own->low, value),
                        real_max(own->high, value)};
        continue;
      }
      spread *own = (spread *)groups + g;
      if (kind == SCAN_MEAN) {
        own->mass += weight;
        own->mean += weight * value;
      } else {
        own->squares += weight * (value - own->mean) * (value - own->mean);
        own->mass_squared += weight * weight;
      }
    }
  }
}

static bool needs_spread(statistic stat, grouped_rows by) {
  return stat == STAT_SD || (stat == STAT_MEAN && by.weights);
}

static double extent_statistic(statistic stat, extent own) {
  switch (stat) {
  case STAT_N: return own.rows;
  case STAT_SUM: return own.sum;
  case STAT_MIN: return own.low;
  case STAT_MAX: return own.high;
  default: return own.sum / own.rows;
  }
}

typedef struct {
  grouped_rows by;
  const summary *summaries;
  size_t count;
  extent *workspaces; // by worker
} summarizing;

// A column's summaries lie together.
static bool is_of_column(const summarizing *job, const summary *asked, const summary *other) {
  return asked < job->summaries + job->count && asked->values == other->values;
}

// Whether two summaries of a column come from the same scans.
static bool share_scans(const summarizing *job, const summary *a, const summary *b) {
  return a->wanted != STAT_MEDIAN && b->wanted != STAT_MEDIAN &&
         needs_spread(a->wanted, job->by) == needs_spread(b->wanted, job->by);
}

static void write_extents(const summarizing *job, const summary *leader, extent *groups) {
  // The first value replaces a NaN.
  for (size_t g = 0; g < job->by.groups; g++) groups[g] = (extent){0, 0, NAN, NAN};
  scan(SCAN_EXTENT, job->by, leader->values, groups);
  for (const summary *asked = leader; is_of_column(job, asked, leader); asked++) {
    if (!share_scans(job, leader, asked)) continue;
    for (size_t g = 0; g < job->by.groups; g++)
      asked->out[g] = extent_statistic(asked->wanted, groups[g]);
  }
}

static void write_spreads(const summarizing *job, const summary *leader, spread *groups) {
  memset(groups, 0, job->by.groups * sizeof *groups);
  scan(SCAN_MEAN, job->by, leader->values, groups);
  for (size_t g = 0; g < job->by.groups; g++) groups[g].mean /= groups[g].mass;
  bool squared = false;
  for (const summary *asked = leader; is_of_column(job, asked, leader); asked++) {
    if (!share_scans(job, leader, asked)) continue;
    if (asked->wanted == STAT_SD && !squared) scan(SCAN_SQUARES, job->by, leader->values, groups);
    squared |= asked->wanted == STAT_SD;
    for (size_t g = 0; g < job->by.groups; g++) {
      const spread own = groups[g];
      asked->out[g] = asked->wanted == STAT_SD
                          ? weighted_deviation(own.squares, own.mass, own.mass_squared)
                          : own.mean;
    }
  }
}

// The first summary of those that share their scans writes them all.
static void summarize_one(void *context, size_t index, int worker) {
  const summarizing *job = context;
  const summary *own = job->summaries + index;
  if (own->wanted == STAT_MEDIAN) return;
  for (size_t earlier = index; earlier-- > 0 && is_of_column(job, job->summaries + earlier, own);) {
    if (share_scans(job, job->summaries + earlier, own)) return;
  }
  void *groups = job->workspaces + job->by.groups * worker;
  if (needs_spread(own->wanted, job->by)) {
    write_spreads(job, own, groups);
  } else {
    write_extents(job, own, groups);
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
  _Static_assert(sizeof(extent) == sizeof(spread), "they share a workspace");
  summarizing job = {by, summaries, count,
                     scratch(by.groups * size_min(parallel_workers(), count), sizeof(extent))};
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
