#include "feature/spans.h"

#include <stdbool.h>

#include "base/scratch.h"
#include "base/threads.h"

enum { TASK = 1024, LEAF = 64 };

typedef struct {
  grouping rows;
  size_t groups;
  const double *times;
  double *sorted;
  keyed *entries, *spare;
} timing;

static void sort_groups(void *context, size_t index, int worker) {
  (void)worker;
  const timing *job = context;
  const span groups = nth_block(index, TASK, job->groups);
  const int *starts = job->rows.starts + 1;
  int *members = job->rows.members;
  for (int at = starts[groups.first]; at < starts[span_end(groups)]; at++)
    job->sorted[at] = job->times[members[at]];
  for (size_t g = groups.first; g < span_end(groups); g++) {
    const int first = starts[g], end = starts[g + 1];
    bool in_order = true;
    for (int at = first + 1; at < end; at++) in_order &= job->sorted[at - 1] <= job->sorted[at];
    if (in_order) continue;
    for (int at = first; at < end; at++) job->entries[at] = (keyed){job->sorted[at], members[at]};
    sort_keyed(job->entries + first, job->spare + first, end - first);
    for (int at = first; at < end; at++) {
      job->sorted[at] = job->entries[at].key;
      members[at] = job->entries[at].row;
    }
  }
}

grouping order_in_time(grouped_rows by, const double *times, double *sorted) {
  timing job = {group_rows(by.labels, by.rows, by.groups + 1, NULL),
                by.groups,
                times,
                sorted,
                scratch(by.rows, sizeof(keyed)),
                scratch(by.rows, sizeof(keyed))};
  parallel_for(blocks_of(by.groups, TASK), 30 * (double)by.rows, sort_groups, &job);
  return job.rows;
}

void find_times(const int *starts, const double *sorted, const int *groups, const double *times,
                size_t count, int *positions) {
  for (size_t q = 0; q < count; q++) {
    int low = starts[groups[q]], left = starts[groups[q] + 1] - low;
    while (left > 0) {
      const int half = left / 2;
      const bool before = sorted[low + half] < times[q];
      low += before ? left - half : 0;
      left = half;
    }
    positions[q] = low;
  }
}

// What the statistics need of some rows. `squares` are about their own mean.
typedef struct {
  double count, sum, low, high, mass, moment, squares, mass_squared;
} digest;

static const digest no_rows = {.low = INFINITY, .high = -INFINITY};

// Chan, Golub and LeVeque (1979).
static digest joined(digest a, digest b) {
  const double gap = a.mass > 0 && b.mass > 0 ? a.moment / a.mass - b.moment / b.mass : 0;
  const double between = gap != 0 ? gap * gap * a.mass * b.mass / (a.mass + b.mass) : 0;
  return (digest){a.count + b.count,
                  a.sum + b.sum,
                  real_min(a.low, b.low),
                  real_max(a.high, b.high),
                  a.mass + b.mass,
                  a.moment + b.moment,
                  a.squares + b.squares + between,
                  a.mass_squared + b.mass_squared};
}

typedef struct {
  row_spans spans;
  const summary *summaries; // those of one column
  size_t count;
  bool spreads; // whether any needs the squares
  digest *tree; // leaf i is at `leaves` + i, and node i joins 2i and 2i + 1
  size_t leaves;
} spanning;

static digest digest_of(const spanning *job, size_t first, size_t end) {
  const double *weights = job->spans.weights;
  digest found = no_rows;
  for (size_t i = first; i < end; i++) {
    const double value = value_at(job->summaries->values, i), weight = weights ? weights[i] : 1;
    if (isnan(value)) continue;
    found.count++;
    found.sum += value;
    found.low = real_min(found.low, value);
    found.high = real_max(found.high, value);
    found.mass += weight;
    found.moment += weight * value;
  }
  for (size_t i = first; job->spreads && found.mass > 0 && i < end; i++) {
    const double value = value_at(job->summaries->values, i), weight = weights ? weights[i] : 1;
    if (isnan(value)) continue;
    const double gap = value - found.moment / found.mass;
    found.squares += weight * gap * gap;
    found.mass_squared += weight * weight;
  }
  return found;
}

static digest span_digest(const spanning *job, size_t first, size_t end) {
  if (end - first <= 2 * (size_t)LEAF) return digest_of(job, first, end);
  size_t low = blocks_of(first, LEAF), high = end / LEAF;
  digest found = joined(digest_of(job, first, low * LEAF), digest_of(job, high * LEAF, end));
  for (low += job->leaves, high += job->leaves; low < high; low /= 2, high /= 2) {
    if (low % 2) found = joined(found, job->tree[low++]);
    if (high % 2) found = joined(found, job->tree[--high]);
  }
  return found;
}

static double statistic_of(digest rows, statistic wanted) {
  switch (wanted) {
  case STAT_N: return rows.count;
  case STAT_SUM: return rows.sum;
  case STAT_MIN: return rows.count > 0 ? rows.low : NAN;
  case STAT_MAX: return rows.count > 0 ? rows.high : NAN;
  case STAT_SD: return weighted_deviation(rows.squares, rows.mass, rows.mass_squared);
  default: return rows.moment / rows.mass;
  }
}

static void summarize_block(void *context, size_t index, int worker) {
  (void)worker;
  const spanning *job = context;
  const span own = nth_block(index, TASK, job->spans.count);
  for (size_t s = own.first; s < span_end(own); s++) {
    const digest rows = span_digest(job, job->spans.firsts[s], job->spans.ends[s]);
    for (size_t i = 0; i < job->count; i++)
      job->summaries[i].out[s] = statistic_of(rows, job->summaries[i].wanted);
  }
}

void summarize_spans(row_spans spans, const summary *summaries, size_t count) {
  bool has_long = false;
  for (size_t s = 0; s < spans.count; s++) has_long |= spans.ends[s] - spans.firsts[s] > 2 * LEAF;
  spanning job = {.spans = spans, .leaves = has_long ? spans.rows / LEAF : 0};
  job.tree = scratch(2 * job.leaves, sizeof(digest));
  for (size_t first = 0; first < count; first += job.count) {
    job.summaries = summaries + first;
    job.spreads = false;
    for (job.count = 0;
         first + job.count < count && job.summaries[job.count].values == job.summaries->values;
         job.count++)
      job.spreads |= job.summaries[job.count].wanted == STAT_SD;
    for (size_t i = 0; i < job.leaves; i++)
      job.tree[job.leaves + i] = digest_of(&job, i * LEAF, (i + 1) * LEAF);
    for (size_t i = job.leaves; i-- > 1;)
      job.tree[i] = joined(job.tree[2 * i], job.tree[2 * i + 1]);
    parallel_for(blocks_of(spans.count, TASK), 100 * (double)spans.count, summarize_block, &job);
  }
}
