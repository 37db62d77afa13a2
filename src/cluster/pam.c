// Partitioning around medoids (Kaufman and Rousseeuw 1990, chapter 2): a greedy
// start, then the best swap until none helps. From that optimum, a few random
// swaps and a new descent are tried again and again, and kept if no worse. The
// random stream is fixed, so the result is too.
#include "cluster/pam.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/random.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "cluster/swaps.h"
#include "linalg/moments.h"

// A change below this share of the loss is rounding.
static const double NEGLIGIBLE = 1e-12;
// Cheaper distances are computed again faster than they are read from memory.
static const double COSTLY_PAIR = 16;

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
// Unrelated swaps would only be undone one by one.
static void kick(swap_problem *problem, solution *state, stream *random) {
  size_t row = random_below(random, problem->width);
  for (size_t swaps = 2 + random_below(random, 5); swaps > 0; swaps--) {
    const size_t choices[] = {random_below(random, state->k), state->standings[row].medoid,
                              cheapest_medoid(problem, state, row)};
    if (state->standings[row].near > 0)
      make_swap(problem, state, choices[random_below(random, 3)], row);
    row = problem->changed[random_below(random, problem->affected)];
  }
}

// Leaves the first of the best sets of medoids that it meets in `medoids`.
static void explore(swap_problem *problem, solution current, double effort, int *medoids) {
  const double rows = (double)problem->source.count, k = (double)current.k;
  const double kick_work = rows * (double)problem->width * fmin(1, 8 / k);
  if (problem->candidates || current.k == 1 || current.loss == 0 || 8 * kick_work > effort) return;
  const size_t patience = 24 + (size_t)(rows * k / 16);
  solution trial = new_solution(problem);
  stream random = {1};
  problem->work = 0;
  progress_begin("Searching", (size_t)effort);
  for (size_t failures = 0; failures < patience && problem->work < effort; failures++) {
    const double before = problem->work;
    copy_solution(&current, &trial);
    kick(problem, &trial, &random);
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

size_t pam(pairwise source, const double *weights, pam_request request, pam_result *out) {
  if (!request.candidates && pair_work(&source) > COSTLY_PAIR) {
    double *cells = scratch(triangle_row(source.count, source.count), sizeof *cells);
    store_triangle(&source, cells);
    source.stored = cells;
  }
  swap_problem problem =
      new_swap_problem(source, weights, request.candidates, request.width, request.k);
  solution state = new_solution(&problem);
  progress_begin("Choosing medoids", 0);
  start_solution(&problem, &state, request.start, request.started);
  if (!isfinite(state.loss) || isnan(finite_range(state.gains, problem.width).low)) return 0;
  build(&problem, &state, request.k);
  if (state.k < request.k) return state.k;
  out->built = state.loss;
  descend(&problem, &state);
  memcpy(out->medoids, state.medoids, state.k * sizeof *out->medoids);
  explore(&problem, state, request.effort, out->medoids);
  return state.k;
}
