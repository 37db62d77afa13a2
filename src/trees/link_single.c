// Single linkage is a minimum spanning tree's edges, shortest first. Where
// several clusters join at one height, the tie rule has the lowest absorb its
// lowest neighbour, again and again. That takes every tied edge, not only the
// spanning tree's, so those are looked up as they are needed.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/progress.h"
#include "base/sets.h"
#include "base/sort.h"
#include "base/threads.h"
#include "base/tournament.h"
#include "neighbors/spanning_tree.h"
#include "trees/links.h"

typedef enum { UNSEEN, REACHED, ABSORBED } standing;

// Clusters are sets of rows. They stay as they are until a group is settled.
typedef struct {
  box_tree tree;
  int *positions; // by row
  disjoint_sets clusters;
  double height;
  int *members, *slots; // the clusters of the group, and by name their index there
  size_t count, unseen;
  standing *standings; // by slot
  tournament queue; // the reached ones come first, by name
  int scanned, wanted; // see scan_cluster()
  int *labels; // see label_sought()
} linking;

static bool is_unseen(const linking *state, int name) {
  const size_t slot = state->slots[name];
  return slot < state->count && state->members[slot] == name && state->standings[slot] == UNSEEN;
}

static void reach(linking *state, int name) {
  if (!is_unseen(state, name)) return;
  const size_t slot = state->slots[name];
  state->standings[slot] = REACHED;
  state->unseen--;
  state->queue.keys[slot].value = name;
  tournament_replay(&state->queue, slot);
}

static void note_neighbors(search *self, size_t query, hits leaf) {
  (void)query;
  linking *state = self->context;
  size_t position;
  double distance;
  while (next_hit(self->tree, &leaf, &position, &distance)) {
    const int name = set_of(state->clusters, state->tree.rows[position]);
    if (distance > state->height || name == state->scanned) continue;
    if (state->wanted < 0) reach(state, name);
    if (name == state->wanted) reach(state, state->scanned);
  }
}

// Labels 0 what the scan has no use for, so that it skips those boxes.
static const int *label_sought(const linking *state) {
  for (size_t i = 0; i < state->tree.set.count; i++) {
    const int name = set_of(state->clusters, state->tree.rows[i]);
    state->labels[i] = state->wanted < 0 ? is_unseen(state, name) : name == state->wanted;
  }
  label_boxes(&state->tree, state->labels);
  return state->labels;
}

static bool scan_is_done(const linking *state) {
  return state->wanted < 0 ? state->unseen == 0 : !is_unseen(state, state->scanned);
}

// Reaches the cluster's neighbours; or, given a `wanted` one, reaches the
// cluster itself if that is among them.
static void scan_cluster(linking *state, int name, int wanted) {
  search query = {
      .tree = &state->tree, .queries = &state->tree.set, .found = note_neighbors, .context = state};
  state->scanned = name;
  state->wanted = wanted;
  int row = name;
  for (int left = state->clusters.size[name]; left > 0 && !scan_is_done(state);) {
    for (query.count = 0; query.count < PANEL && left > 0;
         left--, row = state->clusters.next[row]) {
      query.rows[query.count] = state->positions[row];
      set_reach(&query, query.count++, state->height);
    }
    run_search(&query);
    checkpoint();
    // New labels cost less than scanning this many leaves did.
    if (query.scanned > state->tree.set.count / 2) {
      query.labels = label_sought(state);
      query.scanned = 0;
    }
  }
}

// The largest cluster is never scanned: the others are asked whether they touch
// it. So a row is scanned only when its cluster at least doubles.
static void absorb_group(linking *state, int lowest, merges out) {
  int largest = lowest;
  state->queue.size = state->unseen = state->count;
  for (size_t slot = 0; slot < state->count; slot++) {
    const int name = state->members[slot];
    if (state->clusters.size[name] > state->clusters.size[largest]) largest = name;
    state->slots[name] = (int)slot;
    state->standings[slot] = UNSEEN;
    state->queue.keys[slot] = (priority){DBL_MAX, name};
  }
  tournament_start(&state->queue);
  for (size_t slot = 0; slot < state->count; slot++) {
    if (state->count == 2 || state->members[slot] == lowest) reach(state, state->members[slot]);
  }
  for (size_t step = 0; step < state->count; step++) {
    const size_t slot = tournament_winner(&state->queue);
    const int name = state->members[slot];
    reach(state, name);
    state->standings[slot] = ABSORBED;
    state->queue.keys[slot].value = INFINITY;
    tournament_replay(&state->queue, slot);
    if (name != largest) scan_cluster(state, name, -1);
    for (size_t other = 0; name == largest && other < state->count; other++) {
      if (state->standings[other] == UNSEEN) scan_cluster(state, state->members[other], name);
    }
    if (step == 0) continue;
    out.low[step - 1] = lowest;
    out.high[step - 1] = name;
    out.height[step - 1] = state->height;
  }
  for (size_t step = 0; step + 1 < state->count; step++)
    unite(state->clusters, lowest, out.high[step]);
}

static int cluster_at(const linking *state, int position) {
  return set_of(state->clusters, state->tree.rows[position]);
}

// An edge that ties with no other needs none of the above.
static void link_alone(const linking *state, edges tree, int edge, merges out) {
  const int a = cluster_at(state, tree.from[edge]), b = cluster_at(state, tree.to[edge]);
  *out.low = a < b ? a : b;
  *out.high = a < b ? b : a;
  *out.height = state->height;
  unite(state->clusters, a, b);
}

static int compare_names(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

// `groups` are sets of clusters, which this height's edges join.
static void link_height(linking *state, edges tree, const int *order, size_t count,
                        disjoint_sets groups, int *names, merges out) {
  for (size_t e = 0; e < 2 * count; e++) {
    const int name = cluster_at(state, (e % 2 ? tree.to : tree.from)[order[e / 2]]);
    names[e] = groups.parent[name] = groups.next[name] = name;
    groups.size[name] = 1;
  }
  for (size_t e = 0; e < count; e++)
    unite(groups, set_of(groups, names[2 * e]), set_of(groups, names[2 * e + 1]));
  qsort(names, 2 * count, sizeof *names, compare_names);
  for (size_t e = 0; e < 2 * count; e++) {
    const int lowest = names[e];
    if (groups.parent[lowest] != lowest || (e > 0 && names[e - 1] == lowest)) continue;
    state->count = groups.size[lowest];
    int member = lowest;
    for (size_t slot = 0; slot < state->count; slot++, member = groups.next[member])
      state->members[slot] = member;
    absorb_group(state, lowest, out);
    out = merges_from(out, state->count - 1);
  }
}

bool link_single(points *set, merges out) {
  const size_t rows = set->count, count = rows - 1;
  linking state = {.tree = build_box_tree(*set, NULL, rows)};
  const edges tree = {scratch(count, sizeof(int)), scratch(count, sizeof(int)),
                      scratch(count, sizeof(double))};
  const void *mark = scratch_mark();
  if (!span_points(&state.tree, tree)) return false;
  scratch_release(mark);
  state.positions = scratch(rows, sizeof(int));
  for (size_t i = 0; i < rows; i++) state.positions[state.tree.rows[i]] = (int)i;
  state.clusters = new_sets(rows);
  state.labels = scratch_zeroed(label_count(&state.tree), sizeof(int));
  state.members = scratch(rows, sizeof(int));
  state.slots = scratch_zeroed(rows, sizeof(int));
  state.standings = scratch(rows, sizeof(standing));
  state.queue = new_tournament(rows);
  const disjoint_sets groups = new_sets(rows);
  int *names = scratch(2 * count, sizeof *names);
  const int *order = sort_order(tree.length, count);
  progress_begin("Merging", count);
  for (size_t first = 0, end = 0; first < count; first = end) {
    state.height = tree.length[order[first]];
    while (end < count && tree.length[order[end]] == state.height) end++;
    if (end - first == 1) {
      link_alone(&state, tree, order[first], merges_from(out, first));
    } else {
      link_height(&state, tree, order + first, end - first, groups, names, merges_from(out, first));
    }
    progress_advance(end - first);
  }
  return true;
}
