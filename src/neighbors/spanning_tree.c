// Borůvka's algorithm: in each round, every component takes its shortest edge
// to another. A point keeps the few nearest outsiders that it last found, and
// searches again only when they have all joined it and it could still hold its
// component's shortest edge.
#include "neighbors/spanning_tree.h"

#include <math.h>
#include <stdatomic.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sets.h"
#include "base/threads.h"

enum { KEPT = 4, TASK_POINTS = 16 * PANEL };

typedef struct {
  double distance[KEPT]; // increasing
  int position[KEPT];
  int first, count; // those before `first` have joined its component
  double floor; // no outsider beyond these is nearer
} outsiders;

typedef struct {
  const box_tree *tree;
  outsiders *near; // by position
  double *next; // by position: the distance to its first known outsider, or infinity
  int *labels; // components
  _Atomic double *shortest; // by component: an upper bound, lowered by any thread
  bool first_round;
} round_state;

static void offer_point(search *self, size_t query, size_t position, double distance) {
  const round_state *state = self->context;
  outsiders *near = state->near + self->rows[query];
  if (distance >= near->floor) return;
  int place = near->count < KEPT ? near->count++ : KEPT - 1;
  for (; place > 0 && near->distance[place - 1] > distance; place--) {
    near->distance[place] = near->distance[place - 1];
    near->position[place] = near->position[place - 1];
  }
  near->distance[place] = distance;
  near->position[place] = (int)position;
  if (near->count == KEPT) near->floor = near->distance[KEPT - 1];
  if (!state->first_round && distance < state->shortest[self->own[query]]) {
    state->shortest[self->own[query]] = distance;
  }
  set_reach(self, query, near->floor);
}

static void offer(search *self, size_t query, hits leaf) {
  size_t position;
  double distance;
  while (next_hit(self->tree, &leaf, &position, &distance))
    offer_point(self, query, position, distance);
}

static void note_next(const round_state *state, size_t position) {
  const outsiders *near = state->near + position;
  state->next[position] = near->first < near->count ? near->distance[near->first] : INFINITY;
}

// Passes over the outsiders that have joined each point's component.
static void drop_joined(void *context, size_t index, int worker) {
  (void)worker;
  const round_state *state = context;
  const span run = nth_block(index, TASK_POINTS, state->tree->set.count);
  for (size_t i = run.first; i < span_end(run); i++) {
    outsiders *near = state->near + i;
    while (near->first < near->count &&
           state->labels[near->position[near->first]] == state->labels[i])
      near->first++;
    note_next(state, i);
  }
}

static void search_run(void *context, size_t index, int worker) {
  (void)worker;
  round_state *state = context;
  const span run = nth_block(index, TASK_POINTS, state->tree->set.count);
  search query = {.tree = state->tree,
                  .queries = &state->tree->set,
                  .labels = state->labels,
                  .found = offer,
                  .context = state};
  for (size_t i = run.first; i < span_end(run); i++) {
    outsiders *near = state->near + i;
    const double shortest = state->shortest[state->labels[i]];
    if (near->first == near->count && near->floor < shortest) {
      *near = (outsiders){.floor = shortest};
      query.rows[query.count] = (int)i;
      query.own[query.count] = state->labels[i];
      set_reach(&query, query.count++, shortest);
    }
    if (query.count == PANEL || i + 1 == span_end(run)) {
      run_search(&query);
      for (size_t q = 0; q < query.count; q++) note_next(state, query.rows[q]);
      query.count = 0;
    }
  }
}

// By component: the point that holds its shortest known edge, or -1.
static void find_holders(const round_state *state, int *holders) {
  const size_t count = state->tree->set.count;
  for (size_t i = 0; i < count; i++) {
    holders[i] = -1;
    atomic_init(state->shortest + i, INFINITY);
  }
  for (size_t i = 0; i < count; i++) {
    const int label = state->labels[i];
    if (state->next[i] < state->shortest[label]) {
      atomic_init(state->shortest + label, state->next[i]);
      holders[label] = (int)i;
    }
  }
}

// Which of several equal edges is taken can depend on the threads, but their
// lengths, and the components at each length, cannot.
bool span_points(const box_tree *tree, edges out) {
  const size_t count = tree->set.count;
  const disjoint_sets components = new_sets(count);
  round_state state = {tree,
                       scratch_zeroed(count, sizeof(outsiders)),
                       scratch(count, sizeof(double)),
                       scratch_zeroed(label_count(tree), sizeof(int)),
                       scratch(count, sizeof(_Atomic double)),
                       true};
  int *holders = scratch(count, sizeof *holders);
  progress_begin("Spanning tree", count);
  for (size_t taken = 0; taken + 1 < count; state.first_round = false) {
    for (size_t i = 0; i < count; i++) state.labels[i] = set_of(components, (int)i);
    label_boxes(tree, state.labels);
    parallel_for(blocks_of(count, TASK_POINTS), 10 * (double)count, drop_joined, &state);
    find_holders(&state, holders);
    parallel_for(blocks_of(count, TASK_POINTS), 100 * (double)count, search_run, &state);
    find_holders(&state, holders);
    const size_t before = taken;
    for (size_t label = 0; label < count; label++) {
      if (holders[label] < 0) continue;
      const outsiders *near = state.near + holders[label];
      const int a = set_of(components, holders[label]),
                b = set_of(components, near->position[near->first]);
      if (a == b) continue;
      unite(components, a, b);
      out.from[taken] = holders[label];
      out.to[taken] = near->position[near->first];
      out.length[taken++] = near->distance[near->first];
    }
    if (taken == before) return false;
    progress_advance(taken - before);
  }
  return true;
}
