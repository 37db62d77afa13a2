#include "neighbors/filter.h"

#include <float.h>

#include "base/scratch.h"
#include "base/threads.h"

bool can_filter(const geometry *shape) {
  return shape->codes == 0 &&
         (shape->form == FORM_EUCLIDEAN_SQUARED || shape->form == FORM_SQUARES);
}

// Returns the squared length.
static double narrow(const filter *coarse, const double *point, float *out, size_t step) {
  double squares = 0;
  for (size_t j = 0; j < coarse->depth; j++) {
    const double value = (point[j * PANEL] - coarse->center[j]) * coarse->unit;
    const float rounded = (float)real_max(real_min(value, 1e18), -1e18);
    out[j * step] = rounded;
    squares += (double)rounded * rounded;
  }
  return squares;
}

filter new_filter(const points *set) {
  const size_t depth = set->shape.depth, panel = (depth + 1) * FILTER_WIDTH;
  filter coarse = {set->count,
                   depth,
                   scratch_zeroed(depth, sizeof(double)),
                   1,
                   scratch_zeroed(blocks_of(set->count, FILTER_WIDTH) * panel, sizeof(float)),
                   scratch_zeroed(parallel_workers() * depth * FILTER_QUERIES, sizeof(float))};
  double reach = DBL_MIN;
  for (size_t j = 0; j < depth; j++) {
    value_range range = {INFINITY, -INFINITY};
    for (size_t first = 0; first < set->count; first += PANEL) {
      const double *values = point_at(set, first) + j * PANEL;
      const size_t count = size_min(PANEL, set->count - first);
      kernels->extend_range(values, count, &range);
      coarse.center[j] +=
          kernels->sum_deviations(values, NULL, count, 0, 1 / (double)set->count, false);
    }
    reach = real_max(range.high - range.low, reach);
  }
  coarse.unit = ldexp(1, -ilogb(reach));
  for (size_t i = 0; i < round_up(set->count, FILTER_WIDTH); i++) {
    float *out = coarse.values + i / FILTER_WIDTH * panel + i % FILTER_WIDTH;
    out[depth * FILTER_WIDTH] =
        i < set->count ? (float)(-narrow(&coarse, point_at(set, i), out, FILTER_WIDTH) / 2) : NAN;
  }
  return coarse;
}

// A score is q.t - |t|^2 / 2, so the squared distance is |q|^2 less twice that.
static float least_score(double squares, double reach) {
  const double score = (squares - reach) / 2;
  return score < -FLT_MAX ? -INFINITY : (float)(score - fabs(score) * FLT_EPSILON);
}

static void collect(const float *scores, size_t first, double squares, candidates *found,
                    float *floor) {
  for (uint64_t marks = kernels->mark_scores(scores, *floor); marks; marks &= marks - 1) {
    const size_t lane = __builtin_ctzll(marks);
    add_candidate(found, real_max(squares - 2 * (double)scores[lane], 0), first + lane);
  }
  review_candidates(found);
  *floor = least_score(squares, found->reach);
}

// Rounding the points and summing `depth` terms errs by at most
// e (|q| + |t|)^2 <= e (8 |q|^2 + 2 d^2), with e as below. Both the last
// candidate's distance and another's can be off by that.
void filter_scan(const filter *coarse, const points *queries, const int *rows, size_t count,
                 size_t start, candidates *found, int worker) {
  const size_t depth = coarse->depth, panels = blocks_of(coarse->count, FILTER_WIDTH);
  const double error = (double)(depth + 8) * FLT_EPSILON / 2;
  float *narrowed = coarse->queries + worker * depth * FILTER_QUERIES, floors[FILTER_QUERIES];
  double squares[FILTER_QUERIES];
  for (size_t i = 0; i < FILTER_QUERIES; i++) floors[i] = INFINITY;
  for (size_t i = 0; i < count; i++) {
    float *out = narrowed + i / FILTER_ROWS * FILTER_ROWS * depth + i % FILTER_ROWS;
    squares[i] = narrow(coarse, point_at(queries, rows[i]), out, FILTER_ROWS);
    found[i].stretch = found[i].stretch * (1 + 5 * error);
    found[i].margin = 17 * error * squares[i] + 1e-30;
    found[i].overflowed = squares[i] > 1e30 || error > 0.01;
    if (!found[i].overflowed) floors[i] = -INFINITY;
  }
  _Alignas(64) float scores[FILTER_ROWS * FILTER_WIDTH];
  for (size_t turn = 0; turn < panels; turn++) {
    const size_t panel = (start / FILTER_WIDTH + turn) % panels;
    if (turn % 64 == 63) checkpoint();
    for (size_t first = 0; first < count; first += FILTER_ROWS) {
      unsigned hits = kernels->score_panel(narrowed + first * depth,
                                           coarse->values + panel * (depth + 1) * FILTER_WIDTH,
                                           depth, floors + first, scores);
      for (; hits; hits &= hits - 1) {
        const size_t row = __builtin_ctz(hits), i = first + row;
        collect(scores + row * FILTER_WIDTH, panel * FILTER_WIDTH, squares[i], found + i,
                floors + i);
      }
    }
  }
}
