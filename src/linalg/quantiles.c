// A histogram shows which buckets hold the cuts, and only those are sorted.
#include "linalg/quantiles.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/moments.h"
#include "simd/kernels.h"

enum { BLOCK = 512, BUCKETS = 4096, TASK_ROWS = 4096 };

// In order, if there are at most `most`. Otherwise returns one more.
static size_t few_distinct(const column *from, size_t rows, size_t most, double *distinct) {
  double buffer[BLOCK], recent[BLOCK]; // a value that was met lately needs no search
  for (size_t slot = 0; slot < BLOCK; slot++) recent[slot] = NAN;
  size_t count = 0;
  for (size_t first = 0; first < rows; first += BLOCK) {
    const span run = span_from(first, BLOCK, (span){0, rows});
    const double *values = column_values(from, run, buffer);
    for (size_t i = 0; i < run.count; i++) {
      uint64_t bits;
      memcpy(&bits, values + i, sizeof bits);
      double *met = recent + scramble(bits) % BLOCK;
      if (*met == values[i]) continue;
      *met = values[i];
      size_t place = 0;
      for (size_t d = 0; d < count; d++) place += distinct[d] < values[i];
      if (place < count && distinct[place] == values[i]) continue;
      if (count == most) return most + 1;
      memmove(distinct + place + 1, distinct + place, (count++ - place) * sizeof *distinct);
      distinct[place] = values[i];
    }
  }
  return count;
}

typedef struct {
  const column *from;
  size_t rows;
  const double *weights;
  double low, step; // of halved values, whose range cannot overflow
  double masses[BUCKETS + 1];
  bool wanted[BUCKETS + 1];
} histogram;

static size_t bucket_of(const histogram *counts, double value) {
  return (size_t)(int)real_min((value / 2 - counts->low) * counts->step, BUCKETS);
}

// Adds up the masses, or with `out` collects the rows of the wanted buckets.
static size_t scan(histogram *counts, keyed *out) {
  double buffer[BLOCK];
  size_t found = 0;
  for (size_t first = 0; first < counts->rows; first += BLOCK) {
    const span run = span_from(first, BLOCK, (span){0, counts->rows});
    const double *values = column_values(counts->from, run, buffer);
    for (size_t i = 0; !out && i < run.count; i++) {
      counts->masses[bucket_of(counts, values[i])] +=
          counts->weights ? counts->weights[first + i] : 1;
    }
    for (size_t i = 0; out && i < run.count; i++) {
      out[found] = (keyed){values[i], (int)(first + i)};
      found += counts->wanted[bucket_of(counts, values[i])];
    }
  }
  return found;
}

static histogram new_histogram(const column *from, size_t rows, const double *weights,
                               value_range range) {
  histogram counts = {
      from, rows, weights, range.low / 2, BUCKETS / (range.high / 2 - range.low / 2), {0}, {0}};
  scan(&counts, NULL);
  return counts;
}

static value_range range_below(const column *from, size_t rows, double limit) {
  double buffer[BLOCK];
  value_range range = {INFINITY, -INFINITY};
  for (size_t first = 0; first < rows; first += BLOCK) {
    const span run = span_from(first, BLOCK, (span){0, rows});
    const double *values = column_values(from, run, buffer);
    if (limit == INFINITY) kernels->extend_range(values, run.count, &range);
    for (size_t i = 0; limit < INFINITY && i < run.count; i++) {
      if (values[i] < limit) range.high = real_max(values[i], range.high);
    }
  }
  return range;
}

size_t equal_weight_cuts(const column *values, size_t rows, const double *weights, size_t bins,
                         keyed *workspace, double *cuts) {
  const size_t distinct = few_distinct(values, rows, bins, cuts);
  if (distinct <= bins) return distinct - 1;
  const value_range range = range_below(values, rows, INFINITY);
  histogram counts = new_histogram(values, rows, weights, range);
  const double share = kernels->sum_deviations(counts.masses, NULL, BUCKETS + 1, 0, 1, false) /
                       (double)bins * (1 - 1e-12);
  double below = 0;
  for (size_t b = 0; b <= BUCKETS; b++) { // each mass becomes that of the buckets before it
    const double mass = counts.masses[b];
    counts.wanted[b] = floor((below + mass) / share + 1e-9) > floor(below / share - 1e-9);
    counts.masses[b] = below;
    below += mass;
  }
  const size_t found = scan(&counts, workspace);
  sort_keyed(workspace, workspace + found, found);
  size_t count = 0, passed = 0;
  bool reached_top = false;
  for (size_t i = 0; i < found; i++) {
    double *mass = counts.masses + bucket_of(&counts, workspace[i].key);
    *mass += weights ? weights[workspace[i].row] : 1;
    const size_t shares = size_min((size_t)(*mass / share), bins - 1);
    if (shares <= passed) continue;
    passed = shares;
    reached_top |= workspace[i].key == range.high;
    if (!reached_top && (count == 0 || cuts[count - 1] < workspace[i].key))
      cuts[count++] = workspace[i].key;
  }
  // A heavy top value gets a bin of its own.
  const double under_top = reached_top ? range_below(values, rows, range.high).high : -INFINITY;
  if (reached_top && (count == 0 || cuts[count - 1] < under_top)) cuts[count++] = under_top;
  return count;
}

typedef struct {
  const column *values;
  size_t rows;
  const double *cuts;
  size_t cut_count;
  int *bins;
} binning;

static void bin_block(void *context, size_t index, int worker) {
  (void)worker;
  const binning *job = context;
  const span run = nth_block(index, TASK_ROWS, job->rows);
  double buffer[TASK_ROWS];
  const double *values = column_values(job->values, run, buffer);
  int *bins = job->bins + run.first;
  kernels->find_bins(values, run.count, job->cuts, job->cut_count, bins);
  for (size_t i = 0; i < run.count; i++) bins[i] = isnan(values[i]) ? MISSING_INTEGER : bins[i];
}

void assign_bins(const column *values, size_t rows, const double *cuts, size_t cut_count,
                 int *bins) {
  parallel_for(blocks_of(rows, TASK_ROWS), 4 * (double)rows, bin_block,
               &(binning){values, rows, cuts, cut_count, bins});
}

double middle_of(keyed *entries, size_t count, size_t lower, bool odd) {
  select_least(entries, count, lower);
  double below = -INFINITY, above = INFINITY;
  for (size_t i = 0; i < lower; i++) below = real_max(entries[i].key, below);
  for (size_t i = lower; i < count; i++) above = real_min(entries[i].key, above);
  return odd ? above : below / 2 + above / 2;
}

// The buckets on each side of the middle hold both middle values.
bool median_of_column(const column *values, size_t rows, double *median) {
  int gap = 0;
  const table alone = table_of_columns((column[]){*values}, 1, rows);
  find_gaps(&alone, &gap);
  if (gap || rows == 0) return false;
  const value_range range = range_below(values, rows, INFINITY);
  *median = range.low;
  if (range.low == range.high) return true;
  histogram counts = new_histogram(values, rows, NULL, range);
  const size_t middle = rows / 2;
  size_t below = 0, skipped = 0;
  for (size_t b = 0; b <= BUCKETS && below <= middle; b++) {
    below += (size_t)counts.masses[b];
    counts.wanted[b] = below >= middle;
    if (!counts.wanted[b]) skipped = below;
  }
  keyed *entries = scratch(below - skipped + 1, sizeof *entries);
  *median = middle_of(entries, scan(&counts, entries), middle - skipped, rows % 2);
  return true;
}
