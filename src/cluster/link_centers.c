// Ward, centroid and median linkage, from the clusters' centres alone. Each
// cluster remembers the nearest one that existed when it last searched. Of any
// two clusters the later searcher has seen the other, so the least key in the
// queue is the next merge, unless its partner has changed since.
#include <math.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "base/tournament.h"
#include "cluster/tree.h"
#include "neighbors/box_tree.h"

// The tree is built again once this share of its points is left.
static const double REBUILD_SHARE = 0.6;

// Arrays are by name, a cluster's lowest row.
typedef struct {
  linkage method;
  box_tree tree;
  int *names; // by position in the tree; -1 once absorbed
  int *positions;
  double *masses;
  int *changed, *searched; // the merge count when it last did either
  int merged;
  tournament queue; // a key's tie names the pair
} forest;

static size_t partner(const forest *state, size_t name) {
  const uint64_t pair = state->queue.keys[name].tie;
  return (pair >> 32) + (pair & UINT32_MAX) - name;
}

static bool is_stale(const forest *state, size_t name) {
  return state->changed[partner(state, name)] > state->searched[name];
}

// The kernel divides by the sum of two of these, which gives Ward's distance.
static void set_mass(const forest *state, size_t name) {
  const points *set = &state->tree.set;
  point_at(set, state->positions[name])[set->shape.numbers * PANEL] =
      state->method == LINKAGE_WARD ? 0.5 / state->masses[name] : 0.5;
}

static void offer(search *self, size_t query, size_t position, double distance) {
  const forest *state = self->context;
  const int name = state->names[self->rows[query]], other = state->names[position];
  const priority key = {distance, pair_rank(name, other)};
  if (other == name || !comes_before(key, state->queue.keys[name])) return;
  state->queue.keys[name] = key;
  set_reach(self, query, distance);
}

static void search_from(forest *state, const int *positions, size_t count) {
  search query = {.tree = &state->tree,
                  .queries = &state->tree.set,
                  .count = count,
                  .found = offer,
                  .context = state};
  for (size_t i = 0; i < count; i++) {
    const int name = state->names[positions[i]];
    query.rows[i] = positions[i];
    set_reach(&query, i, INFINITY);
    state->queue.keys[name] = (priority){INFINITY, pair_rank(name, name)};
    state->searched[name] = state->merged;
  }
  run_search(&query);
}

static void search_again(forest *state, size_t name) {
  search_from(state, state->positions + name, 1);
  tournament_replay(&state->queue, name);
}

static void refresh_leaf(void *context, size_t leaf, int worker) {
  (void)worker;
  forest *state = context;
  const span run = nth_block(leaf, PANEL, state->tree.set.count);
  int positions[PANEL];
  size_t count = 0;
  for (size_t i = run.first; i < span_end(run); i++) {
    if (state->merged == 0 || is_stale(state, state->names[i])) positions[count++] = (int)i;
  }
  search_from(state, positions, count);
}

// Searches in groups are much cheaper than one by one, so all stale keys are
// renewed here.
static void rebuild(forest *state, points set, int *spare) {
  size_t live = 0;
  for (size_t i = 0; i < set.count; i++) {
    if (state->names[i] >= 0) spare[live++] = (int)i;
  }
  state->tree = build_box_tree(set, spare, live);
  for (size_t i = 0; i < live; i++) spare[i] = state->names[state->tree.rows[i]];
  for (size_t i = 0; i < live; i++) state->positions[state->names[i] = spare[i]] = (int)i;
  parallel_for(blocks_of(live, PANEL), 1000 * (double)live, refresh_leaf, state);
  tournament_start(&state->queue);
}

// The new centre takes the place of the heavier part, whose box it is nearer.
static void merge_pair(forest *state, size_t a, size_t b) {
  const points *set = &state->tree.set;
  const size_t heavy = state->masses[a] >= state->masses[b] ? a : b, light = a + b - heavy;
  const double total = state->masses[a] + state->masses[b];
  const double pull = state->method == LINKAGE_MEDIAN ? 0.5 : state->masses[light] / total;
  const int position = state->positions[heavy];
  double *center = point_at(set, position), *gone = point_at(set, state->positions[light]);
  for (size_t j = 0; j < set->shape.numbers * PANEL; j += PANEL)
    center[j] += pull * (gone[j] - center[j]);
  gone[0] = NAN; // never within reach
  state->names[state->positions[light]] = -1;
  state->names[position] = (int)a;
  state->positions[a] = position;
  state->masses[a] = total;
  state->changed[a] = state->changed[b] = ++state->merged;
  set_mass(state, a);
  widen_boxes(&state->tree, position);
  state->queue.keys[b] = (priority){INFINITY, UINT64_MAX};
  tournament_replay(&state->queue, b);
  search_again(state, a);
}

bool link_centers(points *set, linkage method, double *masses, merges out) {
  const size_t rows = set->count;
  forest state = {.method = method,
                  .tree.set = *set,
                  .names = scratch(rows, sizeof(int)),
                  .positions = scratch(rows, sizeof(int)),
                  .masses = masses,
                  .changed = scratch_zeroed(rows, sizeof(int)),
                  .searched = scratch_zeroed(rows, sizeof(int)),
                  .queue = new_tournament(rows)};
  int *spare = scratch(rows, sizeof *spare);
  for (size_t i = 0; i < rows; i++) {
    state.names[i] = state.positions[i] = (int)i;
    set_mass(&state, i);
  }
  progress_begin("Merging", rows);
  for (size_t step = 0; step + 1 < rows; step++) {
    if (step == 0 || (double)(rows - step) < REBUILD_SHARE * (double)state.tree.set.count) {
      rebuild(&state, state.tree.set, spare);
    }
    size_t name = tournament_winner(&state.queue);
    for (; is_stale(&state, name); name = tournament_winner(&state.queue))
      search_again(&state, name);
    const size_t other = partner(&state, name);
    if (!(state.queue.keys[name].value < INFINITY)) return false;
    out.low[step] = (int)smaller(name, other);
    out.high[step] = (int)larger(name, other);
    out.height[step] = sqrt(state.queue.keys[name].value);
    merge_pair(&state, out.low[step], out.high[step]);
    progress_advance(1);
    checkpoint();
  }
  return true;
}
