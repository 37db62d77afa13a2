// Partitioning around medoids (Kaufman and Rousseeuw 1990, chapter 2): a greedy
// start, then the best swap until none helps. From that optimum, a few random
// swaps and a new descent are tried again and again, and kept if no worse. The
// random stream is fixed, so the result is too.
#include "medoids/pam.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/random.h"
#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"
#include "linalg/moments.h"
#include "medoids/swaps.h"

// A change below this share of the loss is rounding.
static const double NEGLIGIBLE = 1e-12;
// Cheaper distances are computed again faster than they are read from memory.
static const double COSTLY_PAIR = 16;

// Work to spend past the first optimum, in units of pair_work(): about 0.3 s and
// 0.02 s. The larger a problem, the nearer its optima are to each other.
static const double SMALL_EFFORT = 1e9, LARGE_EFFORT = 3e7;
enum { SHORTLIST = 128 };

// Rows that sit on a medoid cannot be added. Among equals the last is taken, as
// cluster::pam() does.
static void build(swap_problem *problem, solution *state, size_t k) {
  progress_begin("Choosing medoids", k);
  while (state->k < k) {
    swap best = {state->k, 0, INFINITY};
    for (size_t c = 0; c < problem->width; c++) {
      const size_t row = candidate_row(problem, c);
      if (state->standings[row].near > 0 && state->gains[c] <= best.change) {
        best = (swap){state->k, row, state->gains[c]};
      }
    }
    if (best.change == INFINITY) return;
    make_swap(problem, state, best.medoid, best.row);
    progress_advance(1);
    checkpoint();
  }
}

static void descend(swap_problem *problem, solution *state) {
  for (double loss = INFINITY; state->loss < loss;) {
    const swap best = best_swap(problem, state);
    loss = state->loss;
    if (best.change >= -NEGLIGIBLE * loss || is_medoid(state, best.row)) return;
    make_swap(problem, state, best.medoid, best.row);
    checkpoint();
  }
}

static size_t cheapest_medoid(const swap_problem *problem, const solution *state,
                              size_t candidate) {
  const double *losses = state->losses + candidate;
  size_t cheapest = 0;
  for (size_t m = 1; m < state->k; m++) {
    if (losses[m * problem->stride] < losses[cheapest * problem->stride]) cheapest = m;
  }
  return cheapest;
}

// A chain of swaps, each bringing in a row that the one before has affected.
// Unrelated swaps would only be undone one by one. `places` is by row: its place
// among the candidates, or -1.
static void kick(swap_problem *problem, solution *state, const int *places, stream *random) {
  int candidate = (int)random_below(random, problem->width);
  for (size_t swaps = 2 + random_below(random, 5); swaps > 0 && candidate >= 0; swaps--) {
    const size_t row = candidate_row(problem, candidate);
    const size_t choices[] = {random_below(random, state->k), state->standings[row].medoid,
                              cheapest_medoid(problem, state, candidate)};
    if (state->standings[row].near > 0 && !is_barred(problem, row))
      make_swap(problem, state, choices[random_below(random, 3)], row);
    const size_t start = random_below(random, problem->affected);
    candidate = -1;
    for (size_t i = 0; i < problem->affected && candidate < 0; i++) {
      candidate = places[problem->changed[(start + i) % problem->affected]];
    }
  }
}

// Leaves the first of the best sets of medoids that it meets in `medoids`.
static void explore(swap_problem *problem, solution current, double effort, int *medoids) {
  const double rows = (double)problem->source.count, k = (double)current.k;
  int *places = scratch(problem->source.count, sizeof *places);
  for (size_t i = 0; i < problem->source.count; i++) places[i] = -1;
  for (size_t c = 0; c < problem->width; c++) places[candidate_row(problem, c)] = (int)c;
  const size_t patience = 24 + (size_t)(rows * k / 16);
  solution trial = new_solution(problem);
  stream random = {1};
  problem->work = 0;
  progress_begin("Searching", (size_t)effort);
  for (size_t failures = 0; failures < patience && problem->work < effort; failures++) {
    const double before = problem->work;
    copy_solution(&current, &trial);
    kick(problem, &trial, places, &random);
    descend(problem, &trial);
    problem->work += (double)trial.bytes / 16;
    progress_advance((size_t)(problem->work - before));
    if (trial.loss < current.loss * (1 - NEGLIGIBLE)) {
      memcpy(medoids, trial.medoids, trial.k * sizeof *medoids);
      failures = 0;
    }
    if (trial.loss <= current.loss) {
      const solution kept = trial;
      trial = current;
      current = kept;
    }
  }
}

// A large problem is explored with only the rows whose swaps cost least, and then
// checked with all.
static void explore_shortlist(swap_problem *problem, solution *state, double effort, int *medoids) {
  const size_t width = size_min(size_max(SHORTLIST, 4 * state->k), problem->width);
  if ((double)(problem->source.count * width) > effort) return;
  double *costs = scratch(problem->width, sizeof *costs);
  for (size_t c = 0; c < problem->width; c++) {
    costs[c] =
        state->gains[c] + state->losses[cheapest_medoid(problem, state, c) * problem->stride + c];
  }
  swap_problem few = new_swap_problem(problem->source, problem->weights,
                                      sort_order(costs, problem->width), width, state->k, true);
  few.barred = problem->barred;
  solution start = new_solution(&few);
  start_solution(&few, &start, medoids, state->k);
  explore(&few, start, effort, medoids);
  for (size_t m = 0; m < state->k; m++) {
    if (state->medoids[m] != medoids[m]) make_swap(problem, state, m, medoids[m]);
  }
  descend(problem, state);
  memcpy(medoids, state->medoids, state->k * sizeof *medoids);
}

size_t pam(pairwise source, const double *weights, pam_request request, pam_result *out) {
  if (!request.candidates && pair_work(&source) > COSTLY_PAIR) {
    double *cells = scratch(triangle_row(source.count, source.count), sizeof *cells);
    store_triangle(&source, cells);
    source.stored = cells;
  }
  swap_problem problem =
      new_swap_problem(source, weights, request.candidates, request.width, request.k, false);
  problem.barred = request.barred;
  solution state = new_solution(&problem);
  progress_begin("Choosing medoids", 0);
  start_solution(&problem, &state, request.start, request.started);
  if (!isfinite(state.loss) || isnan(finite_range(state.gains, problem.width).low)) return 0;
  build(&problem, &state, request.k);
  if (state.k < request.k) return state.k;
  out->built = state.loss;
  descend(&problem, &state);
  memcpy(out->medoids, state.medoids, state.k * sizeof *out->medoids);
  if (request.candidates || state.k == 1 || state.loss == 0) return state.k;
  if (problem.kept) {
    explore(&problem, state, SMALL_EFFORT, out->medoids);
  } else {
    explore_shortlist(&problem, &state, real_max(LARGE_EFFORT, problem.work / 40), out->medoids);
  }
  return state.k;
}
