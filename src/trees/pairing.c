// Mutual nearest clusters, found through a k-d tree of their centres (after Yu,
// Wang, Gu, Dhulipala and Shun 2021). Under a convex distance, two centres are no
// farther apart than the mean pair of rows, and so than the farthest pair. Only the
// few clusters whose centres are in reach are therefore measured row by row.
//
// The linkages are reducible, so a cluster keeps its nearest, and their distance,
// until one of the two merges. It then queues to search again. A batch from the queue
// searches in parallel, and the pairs that have become mutual merge in queue order.
#include "trees/pairing.h"

#include <stdatomic.h>

#include "base/progress.h"
#include "base/threads.h"
#include "neighbors/box_tree.h"

enum {
  NONE = -1,
  BATCH = 1024,
  ROWS_PER_CLUSTER = 12, // past this, searching costs more than the triangle that it saves
  MOST_STORED = 8192, // a triangle of 256 MiB
  CALL_WORK = 32, // what it costs to start on a panel, in distances
  FREE_WORK = 1 << 27 // too little to be worth a refusal
};

typedef struct {
  const points *set;
  clustering *groups;
  size_t merged;

  box_tree tree; // of centres; a row is a name, or NONE once it is absorbed
  int *position; // in the tree; this and the next four are by name
  int *nearest; // NONE while it is in the queue
  double *distance;
  int *follower, *next_follower; // the list of those whose nearest it is

  int *queue; // a ring
  size_t head, tail;
  points *panels; // by worker
  _Atomic uint64_t work;
  uint64_t allowance;
} pairing;

// What one task's searches share.
typedef struct {
  const pairing *state;
  const points *panel;
  double slack[PANEL]; // by query: what rounding may have added to a bound
  uint64_t work;
} searcher;

// Up to a panel of a cluster's rows.
typedef struct {
  int rows[PANEL];
  double shares[PANEL];
  size_t count;
  int next, left;
} slice;

static bool next_slice(const clustering *groups, slice *part) {
  part->count = size_min(PANEL, part->left);
  part->left -= (int)part->count;
  for (size_t i = 0; i < part->count; i++, part->next = groups->rows.next[part->next]) {
    part->rows[i] = part->next;
    if (groups->shares) part->shares[i] = groups->shares[part->next];
  }
  return part->count > 0;
}

static double fold_slices(bool mean, const slice *from, const slice *to, const double *tile,
                          double total) {
  double lanes[PANEL] = {0};
  for (size_t i = 0; i < from->count; i++, tile += PANEL) {
    if (mean) {
      for (size_t j = 0; j < PANEL; j++) lanes[j] += from->shares[i] * tile[j];
    } else {
      for (size_t j = 0; j < PANEL; j++) lanes[j] = real_max(tile[j], lanes[j]);
    }
  }
  for (size_t j = 0; j < to->count; j++)
    total = mean ? total + to->shares[j] * lanes[j] : real_max(lanes[j], total);
  return total;
}

// The distance between two clusters, or else some value above `limit`. The larger one
// takes the lanes whichever asks, so that both see the same bits.
static double measure(searcher *task, int a, int b, double limit) {
  const points *set = task->state->set;
  const clustering *groups = task->state->groups;
  const int *size = groups->rows.size;
  const int large = size[a] > size[b] || (size[a] == size[b] && a < b) ? a : b;
  const int small = large == a ? b : a;
  _Alignas(64) double tile[PANEL * PANEL];
  double total = 0;
  for (slice to = {.next = large, .left = size[large]}; next_slice(groups, &to);) {
    for (size_t j = 0; j < to.count; j++) copy_point(set, to.rows[j], task->panel, j);
    for (slice from = {.next = small, .left = size[small]}; next_slice(groups, &from);) {
      distance_tile(set, list_of(from.rows, from.count), task->panel, (span){0, PANEL}, tile,
                    PANEL);
      task->work += CALL_WORK + from.count * PANEL;
      total = fold_slices(groups->shares != NULL, &from, &to, tile, total);
      if (total > limit) return total;
    }
    if (size[small] > 16 * PANEL) checkpoint();
  }
  return total;
}

static void consider(search *self, size_t query, int other, double bound) {
  searcher *task = self->context;
  const pairing *state = task->state;
  const int own = state->tree.rows[self->rows[query]], *size = state->groups->rows.size;
  if (other == NONE || other == own) return;
  const double least = state->distance[own];
  const double distance = size[own] + size[other] == 2 ? bound : measure(task, own, other, least);
  if (distance < least || (distance == least && other < state->nearest[own])) {
    state->distance[own] = distance;
    state->nearest[own] = other;
    set_reach(self, query, distance * (1 + 1e-10) + task->slack[query]);
  }
}

// The nearest centre goes first, since it is likely to put the others out of reach.
static void consider_leaf(search *self, size_t query, hits leaf) {
  searcher *task = self->context;
  while (leaf.lanes) {
    const size_t lane = nearest_lane(leaf.values, leaf.lanes);
    if (leaf.values[lane] > self->limits[query]) return;
    leaf.lanes &= ~(1U << lane);
    task->work += PANEL;
    const double bound = self->tree->squared ? sqrt(leaf.values[lane]) : leaf.values[lane];
    consider(self, query, self->tree->rows[leaf.first + lane], bound);
  }
}

static int queued(const pairing *state, size_t turn) {
  return state->queue[turn % state->set->count];
}

static void search_panel(void *context, size_t index, int worker) {
  pairing *state = context;
  if (state->work > state->allowance) return;
  const span turns = nth_block(index, PANEL, state->tail - state->head);
  searcher task = {.state = state, .panel = state->panels + worker};
  search query = {.tree = &state->tree,
                  .queries = &state->tree.set,
                  .count = turns.count,
                  .found = consider_leaf,
                  .context = &task};
  for (size_t i = 0; i < turns.count; i++) {
    const int name = queued(state, state->head + turns.first + i);
    query.rows[i] = state->position[name];
    query.limits[i] = state->distance[name] = INFINITY;
    const double *center = point_at(query.queries, query.rows[i]);
    for (size_t j = 0; j < state->set->shape.depth; j++)
      task.slack[i] += 1e-13 * fabs(center[j * PANEL]);
  }
  run_search(&query);
  state->work += task.work + query.scanned * PANEL;
}

static void enqueue(pairing *state, int name) {
  state->nearest[name] = NONE;
  state->queue[state->tail++ % state->set->count] = name;
}

static void enqueue_all(pairing *state) {
  for (size_t i = 0; i < state->tree.set.count; i++) {
    const int name = state->tree.rows[i];
    if (name == NONE) continue;
    state->follower[name] = NONE;
    enqueue(state, name);
  }
}

static void enqueue_followers(pairing *state, int name, int absorbed) {
  for (int other = state->follower[name]; other != NONE; other = state->next_follower[other]) {
    if (other != absorbed) enqueue(state, other);
  }
  state->follower[name] = NONE;
}

static void merge_pair(pairing *state, int a, int b, merges out) {
  out.low[state->merged] = a;
  out.high[state->merged] = b;
  out.height[state->merged++] = state->distance[a];
  const double share = join_clusters(state->groups, a, b);
  double *center = point_at(&state->tree.set, state->position[a]);
  const double *other = point_at(&state->tree.set, state->position[b]);
  for (size_t j = 0; j < state->set->shape.depth * PANEL; j += PANEL)
    center[j] += share * (other[j] - center[j]);
  widen_boxes(&state->tree, state->position[a]);
  state->tree.rows[state->position[b]] = state->nearest[b] = NONE;
  enqueue_followers(state, a, b);
  enqueue_followers(state, b, b);
}

// False if it ran out of work, or a cluster has nothing at a finite distance.
static bool run_batch(pairing *state, merges out) {
  const size_t count = size_min(BATCH, state->tail - state->head);
  parallel_for(blocks_of(count, PANEL), 5e3 * (double)count, search_panel, state);
  if (state->work > state->allowance) return false;
  int batch[BATCH];
  for (size_t i = 0; i < count; i++) {
    const int name = batch[i] = queued(state, state->head++), other = state->nearest[name];
    if (other == NONE) return false;
    state->next_follower[name] = state->follower[other];
    state->follower[other] = name;
  }
  // A giant would be slow to measure again and again, so it waits for the triangle.
  const size_t giant = size_max(state->set->count / 32, BATCH);
  const int *size = state->groups->rows.size;
  for (size_t i = 0; i < count; i++) {
    const int a = batch[i], b = state->nearest[a];
    if (b != NONE && state->nearest[b] == a && (size_t)size[a] + size[b] <= giant)
      merge_pair(state, a < b ? a : b, a < b ? b : a, out);
  }
  return true;
}

static void drop_absorbed(clustering *groups) {
  size_t kept = 0;
  for (size_t c = 0; c < groups->count; c++) {
    const int name = groups->names[c];
    if (groups->rows.parent[name] == name) groups->names[kept++] = name;
  }
  groups->count = kept;
}

// `centers` are by name.
static void plant_tree(pairing *state, const points *centers) {
  const clustering *groups = state->groups;
  state->tree =
      build_box_tree(select_points(centers, groups->names, groups->count), NULL, groups->count);
  for (size_t i = 0; i < groups->count; i++) {
    state->tree.rows[i] = groups->names[state->tree.rows[i]];
    state->position[state->tree.rows[i]] = (int)i;
  }
}

void pair_by_bounds(const points *set, clustering *groups, size_t room, merges out) {
  const void *start = scratch_mark();
  const size_t rows = set->count;
  pairing state = {.set = set,
                   .groups = groups,
                   .position = scratch(rows, sizeof(int)),
                   .nearest = scratch(rows, sizeof(int)),
                   .distance = scratch(rows, sizeof(double)),
                   .follower = scratch(rows, sizeof(int)),
                   .next_follower = scratch(rows, sizeof(int)),
                   .queue = scratch(rows, sizeof(int)),
                   .panels = scratch(parallel_workers(), sizeof(points))};
  for (int worker = 0; worker < parallel_workers(); worker++)
    state.panels[worker] = new_points(set->shape, PANEL);
  const points centers = select_points(set, groups->names, rows);
  const void *before_tree = scratch_mark();
  plant_tree(&state, &centers);

  const size_t left = size_min(size_min(room, MOST_STORED), blocks_of(rows, ROWS_PER_CLUSTER));
  progress_begin("Pairing", rows - left);
  for (size_t refilled = SIZE_MAX; state.merged + left < rows;) {
    // Rounding can leave a circle of clusters that wait on each other. A fresh search has none.
    if (state.head == state.tail) {
      if (refilled == state.merged) break;
      refilled = state.merged;
      enqueue_all(&state);
    }
    // Each merge earns a few scans of the rows, so weak bounds show early. Where there is
    // room to do without bounds, they must beat that.
    const uint64_t scans = (uint64_t)rows * (state.merged + BATCH / 2);
    state.allowance = rows > room ? FREE_WORK + 4 * scans : scans;
    const size_t before = state.merged;
    if (!run_batch(&state, out)) break;
    progress_advance(state.merged - before);
    // Merges leave holes in the tree, and widen its boxes.
    if (4 * (rows - state.merged) > 3 * groups->count) continue;
    drop_absorbed(groups);
    for (size_t c = 0; c < groups->count; c++)
      copy_point(&state.tree.set, state.position[groups->names[c]], &centers, groups->names[c]);
    scratch_release(before_tree);
    plant_tree(&state, &centers);
  }
  drop_absorbed(groups);
  scratch_release(start);
}
