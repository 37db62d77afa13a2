// DIANA (Kaufman and Rousseeuw 1990, chapter 6). A cluster's most remote row
// starts a splinter group, which takes the row that prefers it most until none
// does. Each row keeps its sums of distances to both parts, so a move costs one
// pass, and the parts inherit their sums. A split's height is the diameter.
#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"
#include "linalg/moments.h"
#include "trees/links.h"

// Averages this close, relative to the largest, are tied. Inherited sums are
// computed afresh when they have shrunk so far that their rounding would show.
static const double TIED = 1e-11, WORN = 1e-3;

typedef struct {
  span rows; // in `order`, where they increase
  double magnitude; // of its sums, when they were last computed afresh
  int parent; // the split that made it
} pending;

// Arrays are by position in the cluster being split, unless they say otherwise.
typedef struct {
  const pairwise *source;
  const double *row_masses;
  int *order; // all rows
  double *row_sums; // by row: the weighted distances within its cluster
  const int *rows;
  size_t count;
  points own; // the cluster's points, side by side
  double *masses, *to_rest, *to_splinter, *distances, *scores;
  double *moved; // 0, or infinity once in the splinter
  int *spare;
} division;

static void measure_from(const division *state, size_t i, span columns, double *out) {
  const pairwise *source = state->source;
  if (!source->stored) {
    distance_tile(&state->own, run_of((span){i, 1}), &state->own, columns, out, 0);
    return;
  }
  const size_t from = state->rows[i];
  for (size_t j = 0; j < columns.count; j++) {
    const size_t to = state->rows[columns.first + j];
    out[j] =
        from == to
            ? 0
            : source->stored[triangle_cell(source->count, size_min(from, to), size_max(from, to))];
  }
}

static void sum_block(void *context, size_t index, int worker) {
  (void)worker;
  const division *state = context;
  const span columns = nth_block(index, TILE_WIDTH, state->count);
  _Alignas(64) double distances[TILE_WIDTH], sums[TILE_WIDTH] = {0};
  for (size_t i = 0; i < state->count; i++) {
    if (i % 1024 == 1023) checkpoint();
    measure_from(state, i, columns, distances);
    kernels->add_scaled(state->masses[i], distances, columns.count, sums);
  }
  memcpy(state->to_rest + columns.first, sums, columns.count * sizeof *sums);
}

static double largest_of(const double *values, size_t count) {
  value_range range = {0, 0};
  kernels->extend_range(values, count, &range);
  return range.high;
}

static void load_cluster(division *state, pending *cluster) {
  state->rows = state->order + cluster->rows.first;
  state->count = cluster->rows.count;
  for (size_t i = 0; i < state->count; i++) {
    if (!state->source->stored) copy_point(&state->source->set, state->rows[i], &state->own, i);
    state->masses[i] = state->row_masses[state->rows[i]];
    state->to_rest[i] = state->row_sums[state->rows[i]];
    state->to_splinter[i] = state->moved[i] = 0;
  }
  if (largest_of(state->to_rest, state->count) >= WORN * cluster->magnitude) return;
  parallel_for(blocks_of(state->count, TILE_WIDTH), pow((double)state->count, 2), sum_block, state);
  cluster->magnitude = largest_of(state->to_rest, state->count);
}

// The row of the rest whose mean distance to the splinter is lowest against its
// mean distance to the rest: the first among ties. `preference` is by how much.
static size_t keenest_row(const division *state, double rest, double splinter, double tie,
                          double *preference) {
  kernels->mean_gaps(state->to_rest, state->to_splinter, state->masses, state->count, rest,
                     splinter > 0 ? 1 / splinter : 0, state->scores);
  const size_t best = kernels->position_of_least(state->scores, state->moved, state->count);
  *preference = -state->scores[best];
  for (size_t i = best; i > 0;) {
    const size_t earlier = kernels->position_of_least(state->scores, state->moved, i);
    if (!(state->scores[earlier] + state->moved[earlier] <= tie - *preference)) return i;
    i = earlier;
  }
  return 0;
}

// Returns the greatest distance from a row of the splinter.
static double form_splinter(const division *state) {
  const size_t count = state->count;
  double rest = kernels->sum_deviations(state->masses, NULL, count, 0, 1, false);
  double splinter = 0, diameter = 0, preference;
  const double tie = TIED * largest_of(state->to_rest, count) / rest;
  for (size_t left = count; left > 1; left--) {
    const size_t i = keenest_row(state, rest, splinter, tie, &preference);
    if (left < count && !(preference > tie)) break;
    measure_from(state, i, (span){0, count}, state->distances);
    kernels->add_scaled(-state->masses[i], state->distances, count, state->to_rest);
    kernels->add_scaled(state->masses[i], state->distances, count, state->to_splinter);
    diameter = real_max(largest_of(state->distances, count), diameter);
    state->moved[i] = INFINITY;
    rest -= state->masses[i];
    splinter += state->masses[i];
    if (count > 64) checkpoint();
    progress_advance(left);
  }
  return diameter;
}

// The part with the lowest row goes first. Returns its size.
static size_t separate(const division *state, int *rows) {
  size_t front = 0, back = 0;
  for (size_t i = 0; i < state->count; i++) {
    const int row = rows[i];
    state->row_sums[row] = state->moved[i] > 0 ? state->to_splinter[i] : state->to_rest[i];
    if (state->moved[i] == state->moved[0]) {
      rows[front++] = row;
    } else {
      state->spare[back++] = row;
    }
  }
  memcpy(rows + front, state->spare, back * sizeof *rows);
  return front;
}

static division new_division(const pairwise *source, const double *masses) {
  const size_t rows = source->count, workspace = round_up(rows, PANEL);
  double *space = scratch_zeroed(7 * workspace, sizeof *space);
  const division state = {.source = source,
                          .row_masses = masses,
                          .order = scratch(rows, sizeof(int)),
                          .row_sums = space,
                          .own = new_points(source->set.shape, rows),
                          .masses = space + workspace,
                          .to_rest = space + 2 * workspace,
                          .to_splinter = space + 3 * workspace,
                          .distances = space + 4 * workspace,
                          .scores = space + 5 * workspace,
                          .moved = space + 6 * workspace,
                          .spare = scratch(rows, sizeof(int))};
  for (size_t i = 0; i < rows; i++) state.order[i] = (int)i;
  return state;
}

// Splits are listed from the end, so parts come before their whole, and can pass
// their diameters up to it.
static void sort_splits(merges splits, const int *parents, size_t count, merges out) {
  for (size_t s = 0; s + 1 < count; s++) {
    splits.height[parents[s]] = real_max(splits.height[s], splits.height[parents[s]]);
  }
  const int *order = sort_order(splits.height, count);
  for (size_t step = 0; step < count; step++) {
    out.low[step] = splits.low[order[step]];
    out.high[step] = splits.high[order[step]];
    out.height[step] = splits.height[order[step]];
  }
}

bool divide_rows(const pairwise *source, const double *masses, merges out) {
  const size_t rows = source->count, count = rows - 1;
  if (count == 0) return true;
  division state = new_division(source, masses);
  const merges splits = {scratch(count, sizeof(int)), scratch(count, sizeof(int)),
                         scratch(count, sizeof(double))};
  int *parents = scratch(count, sizeof *parents);
  pending *stack = scratch(rows, sizeof *stack);
  size_t waiting = 0;
  stack[waiting++] = (pending){{0, rows}, INFINITY, -1};
  progress_begin("Splitting", rows * rows * 3 / 4);
  for (size_t s = count; s-- > 0;) {
    pending cluster = stack[--waiting];
    load_cluster(&state, &cluster);
    if (s + 1 == count && isnan(finite_range(state.to_rest, rows).low)) return false;
    splits.height[s] = form_splinter(&state);
    int *own = state.order + cluster.rows.first;
    const size_t front = separate(&state, own);
    splits.low[s] = own[0];
    splits.high[s] = own[front];
    parents[s] = cluster.parent;
    const span parts[] = {{cluster.rows.first + front, state.count - front},
                          {cluster.rows.first, front}};
    for (size_t p = 0; p < 2; p++) {
      if (parts[p].count > 1) stack[waiting++] = (pending){parts[p], cluster.magnitude, (int)s};
    }
  }
  sort_splits(splits, parents, count, out);
  return true;
}
