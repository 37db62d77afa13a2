// Ward, centroid and median linkage, from the clusters' centres alone. Each
// cluster remembers the nearest one that existed when it last searched. Of any
// two clusters the later searcher has seen the other, so the least key in the
// queue is the next merge, unless its partner has changed since.
//
// Merges come one at a time, but their searches need not. Each epoch first
// searches, in parallel, from where the closest pairs' centres would be. When
// such a pair merges, only the epoch's own new centres are left to check.
#include <math.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"
#include "base/tournament.h"
#include "neighbors/box_tree.h"
#include "trees/links.h"

// An epoch takes the keys up to the PROBE_RANK-th least of PROBES.
enum { PROBES = 256, PROBE_RANK = 8, EPOCH = 2048 };
// The tree is built again once this share of its points is left.
static const double REBUILD_SHARE = 0.7;

typedef struct {
  priority key; // its tie names the pair
  int seen; // the partner's `changed`, when it was found
} finding;

// Arrays are by name, a cluster's lowest row.
typedef struct {
  linkage method;
  box_tree tree;
  int *names; // by position in the tree; -1 once absorbed
  int *positions;
  double *masses;
  int *changed, *seen; // the count of merges when it last changed; see `finding`
  int merged;
  tournament queue;

  int epoch_start; // the count of merges
  int *due; // the clusters whose keys fall in the epoch
  size_t due_count;
  points foreseen, recent; // centres: by place in `due`, and by merge of the epoch
  uint64_t *foreseen_pair; // by the pair's lower name, and so is:
  finding *foreseen_nearest;
  int *recent_names;
} forest;

static size_t other_of(uint64_t pair, size_t name) {
  return (pair >> 32) + (pair & UINT32_MAX) - name;
}

static bool is_stale(const forest *state, size_t name) {
  return state->changed[other_of(state->queue.keys[name].tie, name)] != state->seen[name];
}

// The kernel divides by the sum of two of these, which gives Ward's distance.
static void set_mass(const forest *state, double *center, double mass) {
  center[state->tree.set.shape.numbers * PANEL] = state->method == LINKAGE_WARD ? 0.5 / mass : 0.5;
}

static void merged_center(const forest *state, size_t a, size_t b, double *center) {
  const points *set = &state->tree.set;
  const double *from = point_at(set, state->positions[a]), *to = point_at(set, state->positions[b]);
  const double total = state->masses[a] + state->masses[b];
  const double pull = state->method == LINKAGE_MEDIAN ? 0.5 : state->masses[b] / total;
  for (size_t j = 0; j < set->shape.numbers * PANEL; j += PANEL)
    center[j] = from[j] + pull * (to[j] - from[j]);
  set_mass(state, center, total);
}

// Searches from clusters, or from pairs of them.
typedef struct {
  const forest *state;
  search query;
  uint64_t pairs[PANEL];
  finding found[PANEL];
} searchers;

static bool improve(const forest *state, finding *best, size_t name, size_t other,
                    double distance) {
  const priority key = {distance, pair_rank(name, other)};
  if (!comes_before(key, best->key)) return false;
  *best = (finding){key, state->changed[other]};
  return true;
}

static void offer_center(search *self, size_t query, size_t position, double distance) {
  searchers *group = self->context;
  const size_t name = group->pairs[query] >> 32, other = group->state->names[position];
  if (other == name || other == (group->pairs[query] & UINT32_MAX)) return;
  if (improve(group->state, group->found + query, name, other, distance))
    set_reach(self, query, distance);
}

static void offer(search *self, size_t query, hits leaf) {
  size_t position;
  double distance;
  while (next_hit(self->tree, &leaf, &position, &distance))
    offer_center(self, query, position, distance);
}

static void start_searchers(searchers *group, const forest *state, const points *from) {
  group->state = state;
  group->query = (search){.tree = &state->tree, .queries = from, .found = offer, .context = group};
}

static void add_searcher(searchers *group, size_t row, uint64_t pair) {
  const size_t i = group->query.count++, name = pair >> 32;
  group->query.rows[i] = (int)row;
  set_reach(&group->query, i, INFINITY);
  group->pairs[i] = pair;
  group->found[i] = (finding){{INFINITY, pair_rank(name, name)}, -1};
}

static void record(const forest *state, size_t name, finding nearest) {
  state->queue.keys[name] = nearest.key;
  state->seen[name] = nearest.key.value < INFINITY ? nearest.seen : state->changed[name];
}

static void renew_stale(const forest *state, const int *names, size_t count) {
  searchers group;
  start_searchers(&group, state, &state->tree.set);
  for (size_t i = 0; i < count; i++) {
    if (is_stale(state, names[i]))
      add_searcher(&group, state->positions[names[i]], pair_rank(names[i], names[i]));
  }
  run_search(&group.query);
  for (size_t i = 0; i < group.query.count; i++)
    record(state, group.pairs[i] >> 32, group.found[i]);
}

static void renew_due(void *context, size_t index, int worker) {
  (void)worker;
  const forest *state = context;
  const span run = nth_block(index, PANEL, state->due_count);
  renew_stale(state, state->due + run.first, run.count);
}

static void foresee_due(void *context, size_t index, int worker) {
  (void)worker;
  const forest *state = context;
  const span run = nth_block(index, PANEL, state->due_count);
  searchers group;
  start_searchers(&group, state, &state->foreseen);
  for (size_t i = run.first; i < span_end(run); i++) {
    const uint64_t pair = state->foreseen_pair[state->due[i]];
    merged_center(state, pair >> 32, pair & UINT32_MAX, point_at(&state->foreseen, i));
    add_searcher(&group, i, pair);
  }
  run_search(&group.query);
  for (size_t i = 0; i < run.count; i++)
    state->foreseen_nearest[state->due[run.first + i]] = group.found[i];
}

static void run_on_due(forest *state, task run) {
  parallel_for(blocks_of(state->due_count, PANEL), 1000 * (double)state->due_count, run, state);
}

static void rebuild(forest *state) {
  const points set = state->tree.set;
  int *spare = state->due;
  size_t live = 0;
  for (size_t i = 0; i < set.count; i++) {
    if (state->names[i] >= 0) spare[live++] = (int)i;
  }
  state->tree = build_box_tree(set, spare, live);
  for (size_t i = 0; i < live; i++) spare[i] = state->names[state->tree.rows[i]];
  for (size_t i = 0; i < live; i++) state->positions[state->names[i] = spare[i]] = (int)i;
  state->due_count = live;
}

static double epoch_limit(const forest *state) {
  const size_t count = size_max(state->tree.set.count, 1), probes = size_min(PROBES, count);
  const void *mark = scratch_mark();
  double keys[PROBES];
  for (size_t p = 0; p < probes; p++) {
    const int name = state->names[p * count / probes];
    keys[p] = name < 0 ? INFINITY : state->queue.keys[name].value;
  }
  const size_t rank = size_min(size_min(PROBE_RANK, (size_t)EPOCH * PROBES / count + 1), probes);
  const double limit = keys[sort_order(keys, probes)[rank - 1]];
  scratch_release(mark);
  return limit;
}

// A pair is foreseen if neither of the two is waiting for a nearer merge.
static void list_likely_pairs(forest *state, double limit) {
  const priority *keys = state->queue.keys;
  size_t pairs = 0;
  for (size_t i = 0; i < state->due_count; i++) {
    const size_t name = state->due[i], other = other_of(keys[name].tie, name),
                 low = size_min(name, other);
    tournament_replay(&state->queue, name);
    if (keys[name].value > limit || other == name || pairs == EPOCH) continue;
    if (comes_before(keys[other], keys[name]) || (keys[other].tie == keys[name].tie && low != name))
      continue;
    if (state->foreseen_pair[low]) continue;
    state->foreseen_pair[low] = keys[name].tie;
    state->due[pairs++] = (int)low;
  }
  state->due_count = pairs;
}

// Returns the highest key that the epoch has prepared for.
static double start_epoch(forest *state, size_t live) {
  for (size_t i = 0; i < state->due_count; i++) state->foreseen_pair[state->due[i]] = 0;
  if ((double)live < REBUILD_SHARE * (double)state->tree.set.count) rebuild(state);
  const double limit = epoch_limit(state);
  state->epoch_start = state->merged;
  state->due_count = 0;
  for (size_t i = 0; i < state->tree.set.count; i++) {
    const int name = state->names[i];
    if (name >= 0 && state->queue.keys[name].value <= limit) state->due[state->due_count++] = name;
  }
  run_on_due(state, renew_due);
  list_likely_pairs(state, limit);
  run_on_due(state, foresee_due);
  return limit;
}

static finding nearest_with_recent(const forest *state, size_t name) {
  finding nearest = state->foreseen_nearest[name];
  const size_t count = state->merged - state->epoch_start - 1;
  if (count == 0) return nearest;
  _Alignas(64) double distances[EPOCH];
  distance_tile(&state->recent, run_of((span){count, 1}), &state->recent, (span){0, count},
                distances, 0);
  const size_t first = kernels->position_of_least(distances, NULL, count);
  for (size_t i = first; distances[first] <= nearest.key.value && i < count; i++) {
    improve(state, &nearest, name, state->recent_names[i], distances[i]);
  }
  return nearest;
}

// A point with a NaN is never within reach.
static void withdraw(const forest *state, size_t name) {
  *point_at(&state->tree.set, state->positions[name]) = NAN;
  state->names[state->positions[name]] = -1;
  if (state->changed[name] > state->epoch_start)
    *point_at(&state->recent, state->changed[name] - state->epoch_start - 1) = NAN;
}

// The new centre takes the place of the heavier part, whose box it is nearer.
static void merge_pair(forest *state, size_t a, size_t b) {
  const size_t turn = state->merged - state->epoch_start;
  const int position = state->positions[state->masses[a] >= state->masses[b] ? a : b];
  const bool foreseen = state->foreseen_pair[a] == pair_rank(a, b) &&
                        state->changed[a] <= state->epoch_start &&
                        state->changed[b] <= state->epoch_start;
  merged_center(state, a, b, point_at(&state->recent, turn));
  withdraw(state, a);
  withdraw(state, b);
  copy_point(&state->recent, turn, &state->tree.set, position);
  widen_boxes(&state->tree, position);
  state->names[position] = state->recent_names[turn] = (int)a;
  state->positions[a] = position;
  state->masses[a] += state->masses[b];
  state->changed[a] = state->changed[b] = ++state->merged;
  state->queue.keys[b] = (priority){INFINITY, UINT64_MAX};
  tournament_replay(&state->queue, b);
  if (foreseen) {
    record(state, a, nearest_with_recent(state, a));
  } else {
    state->seen[a] = -1;
    renew_stale(state, state->recent_names + turn, 1);
  }
  tournament_replay(&state->queue, a);
}

static forest new_forest(const points *set, linkage method, double *masses) {
  const size_t rows = set->count;
  forest state = {.method = method,
                  .tree.set = *set,
                  .names = scratch(rows, sizeof(int)),
                  .positions = scratch(rows, sizeof(int)),
                  .masses = masses,
                  .changed = scratch_zeroed(rows, sizeof(int)),
                  .seen = scratch(rows, sizeof(int)),
                  .queue = new_tournament(rows),
                  .due = scratch(rows, sizeof(int)),
                  .foreseen = new_points(set->shape, size_min(EPOCH, rows)),
                  .recent = new_points(set->shape, size_min(EPOCH, rows)),
                  .foreseen_pair = scratch_zeroed(rows, sizeof(uint64_t)),
                  .foreseen_nearest = scratch(rows, sizeof(finding)),
                  .recent_names = scratch(EPOCH, sizeof(int))};
  for (size_t i = 0; i < rows; i++) {
    state.names[i] = (int)i;
    state.seen[i] = -1;
    state.queue.keys[i] = (priority){0, pair_rank(i, i)};
    set_mass(&state, point_at(set, i), masses[i]);
  }
  rebuild(&state);
  run_on_due(&state, renew_due);
  tournament_start(&state.queue);
  return state;
}

bool link_centers(points *set, linkage method, double *masses, merges out) {
  const size_t rows = set->count;
  progress_begin("Merging", rows);
  forest state = new_forest(set, method, masses);
  double limit = -1;
  for (size_t step = 0; step + 1 < rows;) {
    const int name = (int)tournament_winner(&state.queue);
    const priority key = state.queue.keys[name];
    checkpoint();
    if (!(key.value < INFINITY)) return false;
    if (key.value > limit || state.merged - state.epoch_start == EPOCH) {
      limit = start_epoch(&state, rows - step);
    } else if (is_stale(&state, name)) {
      renew_stale(&state, &name, 1);
      tournament_replay(&state.queue, name);
    } else {
      out.low[step] = (int)(key.tie >> 32);
      out.high[step] = (int)(key.tie & UINT32_MAX);
      out.height[step] = sqrt(key.value);
      merge_pair(&state, out.low[step], out.high[step]);
      progress_advance(1);
      step++;
    }
  }
  return true;
}
