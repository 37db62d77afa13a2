#include "medoids/swaps.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"

// Up to this many rows, their distances to the candidates are always kept: 8 MB.
enum { MAX_KEPT_ROWS = 1024 };

static const double *keep_distances(const swap_problem *problem) {
  const size_t rows = problem->source.count;
  double *kept = scratch_zeroed(rows * problem->stride, sizeof *kept);
  _Alignas(64) double tile[TILE_HEIGHT * TILE_WIDTH];
  for (size_t first = 0; first < rows; first += TILE_WIDTH) {
    const span columns = span_from(first, TILE_WIDTH, (span){0, rows});
    for (size_t c = 0; c < problem->width; c += TILE_HEIGHT) {
      const selection some = {c, size_min(TILE_HEIGHT, problem->width - c),
                              problem->candidates ? problem->candidates + c : NULL};
      checkpoint();
      pairwise_tile(&problem->source, some, columns, tile, TILE_WIDTH);
      for (size_t i = 0; i < columns.count; i++) {
        for (size_t j = 0; j < some.count; j++)
          kept[(first + i) * problem->stride + c + j] = tile[j * TILE_WIDTH + i];
      }
    }
  }
  return kept;
}

swap_problem new_swap_problem(pairwise source, const double *weights, const int *candidates,
                              size_t width, size_t capacity, bool keep) {
  const size_t rows = source.count;
  swap_problem problem = {.source = source,
                          .weights = weights,
                          .candidates = candidates,
                          .width = width,
                          .stride = round_up(width, PANEL),
                          .capacity = capacity,
                          .before = scratch(rows, sizeof(standing)),
                          .changed = scratch(rows, sizeof(int)),
                          .to_replaced = scratch(rows, sizeof(double))};
  if (keep || rows <= MAX_KEPT_ROWS) {
    problem.kept = keep_distances(&problem);
  } else if (candidates) {
    problem.candidate_points = select_points(&source.set, candidates, width);
  }
  return problem;
}

static size_t padded_rows(const swap_problem *problem) {
  return round_up(problem->source.count, PANEL);
}

solution new_solution(const swap_problem *problem) {
  const size_t k = problem->capacity,
               doubles = (k + 1) * problem->stride + k * padded_rows(problem);
  solution state = {.bytes = doubles * sizeof(double) + problem->source.count * sizeof(standing) +
                             k * sizeof(int)};
  state.gains = scratch_zeroed(state.bytes, 1);
  state.losses = state.gains + problem->stride;
  state.to_medoid = state.losses + k * problem->stride;
  state.standings = (standing *)(state.gains + doubles);
  state.medoids = (int *)(state.standings + problem->source.count);
  return state;
}

void copy_solution(const solution *from, solution *to) {
  memcpy(to->gains, from->gains, from->bytes);
  to->k = from->k;
  to->loss = from->loss;
}

bool is_medoid(const solution *state, size_t row) {
  if (state->standings[row].near > 0) return false;
  for (size_t m = 0; m < state->k; m++) {
    if ((size_t)state->medoids[m] == row) return true;
  }
  return false;
}

typedef struct {
  const swap_problem *problem;
  const solution *state;
  size_t count, block; // of rows, and of the candidates in a task
  bool fresh; // the rows have no terms to take out
} update;

static void add_terms(const update *job, const double *distances, span columns, standing row,
                      double weight) {
  kernels->add_clamped(distances, blocks_of(columns.count, PANEL), row.near, row.second, weight,
                       job->state->gains + columns.first,
                       job->state->losses + row.medoid * job->problem->stride + columns.first);
}

static void update_block(void *context, size_t index, int worker) {
  (void)worker;
  const update *job = context;
  const swap_problem *problem = job->problem;
  const span columns = nth_block(index, job->block, problem->width);
  _Alignas(64) double tile[TILE_HEIGHT * TILE_WIDTH];
  for (size_t first = 0; first < job->count; first += TILE_HEIGHT) {
    const selection rows =
        list_of(problem->changed + first, size_min(TILE_HEIGHT, job->count - first));
    if (first % 1024 == 1024 - TILE_HEIGHT) checkpoint();
    if (!problem->kept && problem->candidates) {
      distance_tile(&problem->source.set, rows, &problem->candidate_points, columns, tile,
                    TILE_WIDTH);
    } else if (!problem->kept) {
      pairwise_tile(&problem->source, rows, columns, tile, TILE_WIDTH);
    }
    for (size_t i = 0; i < rows.count; i++) {
      const size_t row = selected(rows, i);
      const double *distances = problem->kept
                                    ? problem->kept + row * problem->stride + columns.first
                                    : tile + i * TILE_WIDTH;
      if (!job->fresh)
        add_terms(job, distances, columns, problem->before[first + i], -problem->weights[row]);
      add_terms(job, distances, columns, job->state->standings[row], problem->weights[row]);
    }
  }
}

static void update_terms(swap_problem *problem, solution *state, size_t count, bool fresh) {
  problem->affected = count;
  // A shortlist is cut in four, so that the threads have equal shares.
  const size_t quarter = round_up(blocks_of(problem->width, 4), PANEL);
  update job = {problem, state, count, problem->kept ? TILE_WIDTH : size_min(quarter, TILE_WIDTH),
                fresh};
  const double work =
      (double)(count * problem->width) * (problem->kept ? 1 : pair_work(&problem->source));
  // A small table stays in one core's cache.
  parallel_for(blocks_of(problem->width, job.block), problem->kept ? 0 : work, update_block, &job);
  problem->work += work + (double)(40 * count + 12 * problem->source.count);
  state->loss = 0;
  for (size_t i = 0; i < problem->source.count; i++)
    state->loss += problem->weights[i] * state->standings[i].near;
}

static void place_medoid(const swap_problem *problem, solution *state, size_t medoid, size_t row) {
  double *distances = state->to_medoid + medoid * padded_rows(problem);
  if (problem->kept && !problem->candidates) {
    memcpy(distances, problem->kept + row * problem->stride, problem->stride * sizeof *distances);
  } else {
    pairwise_tile(&problem->source, run_of((span){row, 1}), (span){0, problem->source.count},
                  distances, 0);
  }
  state->medoids[medoid] = (int)row;
  state->k = size_max(state->k, medoid + 1);
}

static standing consider(standing row, size_t medoid, double distance) {
  if (distance < row.near) return (standing){distance, row.near, (int)medoid};
  row.second = real_min(distance, row.second);
  return row;
}

static standing standing_of(const swap_problem *problem, const solution *state, size_t row) {
  standing found = {INFINITY, INFINITY, 0};
  for (size_t m = 0; m < state->k; m++)
    found = consider(found, m, state->to_medoid[m * padded_rows(problem) + row]);
  return found;
}

static void start_terms(swap_problem *problem, solution *state) {
  memset(state->gains, 0, (problem->capacity + 1) * problem->stride * sizeof(double));
  for (size_t i = 0; i < problem->source.count; i++) {
    // With no medoid yet, a candidate's loss is its plain sum of distances.
    state->standings[i] = state->k ? standing_of(problem, state, i) : (standing){0, INFINITY, 0};
    problem->changed[i] = (int)i;
  }
  update_terms(problem, state, problem->source.count, true);
  for (size_t c = 0; c < problem->width; c++) {
    if (is_barred(problem, candidate_row(problem, c))) state->gains[c] += BARRED;
  }
}

void start_solution(swap_problem *problem, solution *state, const int *medoids, size_t count) {
  state->k = 0;
  for (size_t m = 0; m < count; m++) place_medoid(problem, state, m, medoids[m]);
  start_terms(problem, state);
  if (count > 0) return;
  size_t best = 0;
  for (size_t c = 1; c < problem->width; c++) {
    if (state->losses[c] + state->gains[c] <= state->losses[best] + state->gains[best]) best = c;
  }
  place_medoid(problem, state, 0, candidate_row(problem, best));
  start_terms(problem, state);
}

void make_swap(swap_problem *problem, solution *state, size_t medoid, size_t row) {
  const size_t rows = problem->source.count;
  const double *distances = state->to_medoid + medoid * padded_rows(problem);
  const bool replaces = medoid < state->k;
  memcpy(problem->to_replaced, distances, rows * sizeof *distances);
  place_medoid(problem, state, medoid, row);
  size_t count = 0;
  for (size_t i = 0; i < rows; i++) {
    const standing was = state->standings[i];
    const bool bereft = replaces && problem->to_replaced[i] <= was.second;
    if (!bereft && distances[i] >= was.second) continue;
    state->standings[i] =
        bereft ? standing_of(problem, state, i) : consider(was, medoid, distances[i]);
    problem->before[count] = was;
    problem->changed[count++] = (int)i;
  }
  update_terms(problem, state, count, false);
}

swap best_swap(swap_problem *problem, const solution *state) {
  swap best = {0, 0, INFINITY};
  for (size_t m = 0; m < state->k; m++) {
    const double *losses = state->losses + m * problem->stride;
    const size_t c = kernels->position_of_least(losses, state->gains, problem->width);
    const swap found = {m, candidate_row(problem, c), losses[c] + state->gains[c]};
    if (found.change < best.change || (found.change == best.change && found.row < best.row))
      best = found;
  }
  problem->work += (double)(state->k * problem->width) / 2;
  return best;
}
