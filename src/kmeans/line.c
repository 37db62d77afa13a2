// On a line, clusters are runs of the sorted values, and dynamic programming
// finds the best. The start of the last run never moves left as its end moves
// right, so each layer is solved by halving (Grønlund et al. 2017).
#include <float.h>
#include <math.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sort.h"
#include "kmeans/kmeans.h"

enum { PADDING = 8, BLOCK = 512, PIECES = 64 };

// Running totals over the distinct values, so that run [a, b) has total[b] - total[a].
typedef struct {
  size_t count;
  double origin;
  double *mass, *sum, *squares;
} totals;

// Totals grow outward from the median, so that an outlier blurs no other value.
static totals running_totals(const records *data) {
  const int *order = sort_order(data->values, data->count);
  totals line = {.mass = scratch(data->count + PADDING + 1, sizeof(double)),
                 .sum = scratch(data->count + PADDING + 1, sizeof(double)),
                 .squares = scratch(data->count + PADDING + 1, sizeof(double))};
  double *values = line.sum, *masses = line.mass; // for now
  for (size_t i = 0; i < data->count; i++) {
    const double value = data->values[order[i]];
    if (i == 0 || value - values[line.count - 1] > 4 * DBL_EPSILON * fabs(value)) {
      values[line.count] = value;
      masses[line.count++] = 0;
    }
    masses[line.count - 1] += data->weights[order[i]];
  }
  const size_t middle = line.count / 2;
  line.origin = values[middle];
  double mass = 0, sum = 0, squares = 0;
  for (size_t i = middle; i-- > 0;) {
    const double weight = masses[i], gap = values[i] - line.origin;
    line.mass[i] = mass -= weight;
    line.sum[i] = sum -= weight * gap;
    line.squares[i] = squares -= weight * gap * gap;
  }
  mass = sum = squares = 0;
  for (size_t i = middle; i <= line.count + PADDING; i++) {
    const double weight = i < line.count ? masses[i] : 0,
                 gap = i < line.count ? values[i] - line.origin : 0;
    line.mass[i] = mass;
    line.sum[i] = sum;
    line.squares[i] = squares;
    mass += weight;
    sum += weight * gap;
    squares += weight * gap * gap;
  }
  return line;
}

// Costs are held less the running squares, which then drop out of every comparison.
typedef struct {
  totals line;
  const double *before; // by end: the best cost with one run fewer
  double *cost;
  int *start; // by end: where the last run starts
  const int *earlier; // the same, with one run fewer: never later
  span ends;
  size_t piece;
} layer;

static void solve_end(const layer *job, size_t end, size_t low, size_t high) {
  const totals line = job->line;
  high = size_min(high, end - 1);
  low = size_min(size_max(low, job->earlier[end]), high);
  double least = INFINITY, costs[BLOCK];
  size_t best = low;
  for (size_t first = low; first <= high; first += BLOCK) {
    const size_t count = size_min(BLOCK, high + 1 - first);
    kernels->segment_costs(job->before + first, line.sum + first, line.mass + first, count,
                           line.sum[end], line.mass[end], costs);
    size_t found = 0;
    if (count > 2 * (size_t)PADDING) {
      found = kernels->position_of_least(costs, NULL, count);
    } else {
      for (size_t i = 1; i < count; i++) found = costs[i] < costs[found] ? i : found;
    }
    if (costs[found] < least) {
      least = costs[found];
      best = first + found;
    }
  }
  job->cost[end] = least;
  job->start[end] = (int)best;
}

// Solves the ends strictly between two solved ones, down to gaps of `finest`.
static void solve_between(const layer *job, size_t left, size_t right, size_t finest) {
  for (size_t step = (size_t)1 << 30; step >= finest; step /= 2) {
    for (size_t end = left + step; end < right; end += 2 * step) {
      solve_end(job, end, job->start[end - step], job->start[size_min(end + step, right)]);
    }
  }
}

static void solve_piece(void *context, size_t index, int worker) {
  (void)worker;
  const layer *job = context;
  const size_t left = job->ends.first + index * job->piece;
  solve_between(job, left, size_min(left + job->piece, span_end(job->ends) - 1), 1);
}

static void solve_layer(layer *job, size_t lowest_start) {
  const size_t first = job->ends.first, last = span_end(job->ends) - 1;
  solve_end(job, first, lowest_start, first);
  solve_end(job, last, job->start[first], last);
  job->piece = 1024;
  while (job->piece * PIECES < job->ends.count) job->piece *= 2;
  solve_between(job, first, last, job->piece);
  parallel_for(blocks_of(last - first, job->piece), 40 * (double)job->ends.count, solve_piece, job);
}

size_t split_line(const records *data, size_t k, double *centers) {
  const void *mark = scratch_mark();
  const totals line = running_totals(data);
  const size_t count = line.count, size = count + PADDING + 1;
  if (count < k) return count;
  int *starts = scratch_zeroed(k * size, sizeof *starts);
  double *costs = scratch_zeroed(2 * size, sizeof *costs);
  for (size_t end = 1; end <= count; end++) {
    costs[end] =
        -line.squares[0] - pow(line.sum[end] - line.sum[0], 2) / (line.mass[end] - line.mass[0]);
  }
  progress_begin("Splitting", k);
  for (size_t run = 1; run < k; run++) {
    layer job = {.line = line,
                 .before = costs + (run - 1) % 2 * size,
                 .cost = costs + run % 2 * size,
                 .start = starts + run * size,
                 .earlier = starts + (run - 1) * size,
                 .ends = run + 1 < k ? (span){run + 1, count - k + 1} : (span){count, 1}};
    solve_layer(&job, run);
    progress_advance(1);
    checkpoint();
  }
  for (size_t run = k, end = count; run-- > 0;) {
    const size_t start = starts[run * size + end];
    const double mass = line.mass[end] - line.mass[start];
    centers[run] = line.origin + (mass > 0 ? (line.sum[end] - line.sum[start]) / mass : 0);
    end = start;
  }
  scratch_release(mark);
  return k;
}
