#include <math.h>
#include <string.h>

#include "base/threads.h"
#include "neighbors/box_tree.h"

// Leaves are scanned for a whole group once they average this many of its queries.
enum { SHARED = 8 };

// Where a level's labels start: after the points' and the lower levels'.
static size_t label_offset(const box_tree *tree, size_t level) {
  size_t offset = tree->set.count;
  for (size_t below = 0; below < level; below++) offset += tree->low[below].count;
  return offset;
}

size_t label_count(const box_tree *tree) { return label_offset(tree, tree->levels) + PANEL; }

void label_boxes(const box_tree *tree, int *labels) {
  size_t below = tree->set.count;
  for (size_t level = 0; level < tree->levels; level++) {
    int *above = labels + below;
    for (size_t i = 0; i < below; i++) {
      above[i / PANEL] = i % PANEL == 0 || above[i / PANEL] == labels[i] ? labels[i] : -1;
    }
    labels = above;
    below = tree->low[level].count;
  }
}

// The queries that are still in reach of a node.
typedef struct {
  size_t count;
  int queries[PANEL], rows[PANEL];
  double limits[PANEL];
} group;

static unsigned first_lanes(size_t count) { return (1U << size_min(count, PANEL)) - 1; }

// __builtin_popcount() is a library call on plain x86-64.
static size_t count_bits(unsigned lanes) {
  lanes -= lanes >> 1 & 0x5555;
  lanes = (lanes & 0x3333) + (lanes >> 2 & 0x3333);
  lanes = (lanes + (lanes >> 4)) & 0x0f0f;
  return (lanes + (lanes >> 8)) & 0x1f;
}

static void report_marked(search *self, size_t query, size_t leaf, const double *values,
                          unsigned marks) {
  hits found = {leaf * PANEL, values, marks & first_lanes(self->tree->set.count - leaf * PANEL)};
  for (size_t lane = 0; self->labels && lane < PANEL; lane++) {
    found.lanes &= ~((unsigned)(self->labels[found.first + lane] == self->own[query]) << lane);
  }
  if (found.lanes) self->found(self, query, found);
}

// Several queries against one leaf, or one query against several.
static void scan_leaves(search *self, const group *active, selection leaves) {
  const points *set = &self->tree->set;
  const size_t rows = active->count * leaves.count;
  _Alignas(64) double tile[PANEL * PANEL];
  unsigned marks[PANEL];
  kernels->distances(&set->shape, self->queries->values, list_of(active->rows, active->count),
                     set->values, leaves, (destination){tile, PANEL, false});
  self->scanned += rows;
  if (!kernels->mark_within(tile, rows, active->limits, NULL, marks)) return;
  for (size_t i = 0; i < rows; i++) {
    if (!marks[i]) continue;
    const size_t query = active->queries[leaves.count > 1 ? 0 : i];
    report_marked(self, query, selected(leaves, leaves.count > 1 ? i : 0), tile + i * PANEL,
                  marks[i]);
  }
}

// A node's children, as the queries that reached it see them.
typedef struct {
  _Alignas(64) double tile[PANEL * PANEL];
  unsigned marks[PANEL];
  size_t first;
  const int *labels; // of the children, or NULL
} children;

static bool in_reach(const search *self, const children *below, const group *active, size_t i,
                     size_t lane) {
  const int query = active->queries[i];
  return (below->tile[i * PANEL + lane] <= self->limits[query]) &
         !(below->labels && below->labels[lane] == self->own[query]);
}

static void scan_for_one(search *self, const children *below, const group *active, size_t i,
                         unsigned lanes) {
  group alone;
  int leaves[PANEL];
  size_t count = 0;
  for (; lanes; lanes &= lanes - 1) {
    leaves[count] = (int)below->first + __builtin_ctz(lanes);
    alone.limits[count] = self->limits[active->queries[i]];
    count += in_reach(self, below, active, i, __builtin_ctz(lanes));
  }
  alone.count = 1;
  alone.queries[0] = active->queries[i];
  alone.rows[0] = active->rows[i];
  if (count > 0) scan_leaves(self, &alone, list_of(leaves, count));
}

static void visit_node(search *self, size_t level, size_t node, const group *active);

static void visit_child(search *self, size_t level, const children *below, const group *active,
                        size_t lane) {
  group next;
  next.count = 0;
  for (size_t i = 0; i < active->count; i++) {
    next.queries[next.count] = active->queries[i];
    next.rows[next.count] = active->rows[i];
    next.limits[next.count] = self->limits[active->queries[i]];
    next.count += in_reach(self, below, active, i, lane);
  }
  if (next.count == 0) return;
  if (level == 0) {
    scan_leaves(self, &next, run_of((span){below->first + lane, 1}));
  } else {
    if (level > 1 && active->count > 1) checkpoint();
    visit_node(self, level - 1, below->first + lane, &next);
  }
}

// Near children go first, since what they hold shortens the reach. Leaves that few
// queries share are cheaper to scan query by query, in one call and in any order.
static void visit_node(search *self, size_t level, size_t node, const group *active) {
  const box_tree *tree = self->tree;
  children below;
  below.first = node * PANEL;
  below.labels = self->labels ? self->labels + label_offset(tree, level) + below.first : NULL;
  if (has_gaps(&tree->set.shape)) { // a box then gives no bound
    memset(below.tile, 0, sizeof below.tile);
  } else {
    kernels->box_distances(&tree->set.shape, self->queries->values,
                           list_of(active->rows, active->count),
                           point_at(tree->low + level, below.first),
                           point_at(tree->high + level, below.first), below.tile);
  }
  unsigned lanes =
      kernels->mark_within(below.tile, active->count, active->limits, NULL, below.marks) &
      first_lanes(tree->low[level].count - below.first);
  if (!lanes) return;
  double keys[PANEL];
  bool unbounded = active->limits[0] == INFINITY;
  size_t pairs = count_bits(below.marks[0]);
  memcpy(keys, below.tile, sizeof keys);
  for (size_t i = 1; i < active->count; i++) {
    for (size_t lane = 0; lane < PANEL; lane++) keys[lane] += below.tile[i * PANEL + lane];
    unbounded |= active->limits[i] == INFINITY;
    pairs += count_bits(below.marks[i]);
  }
  const bool shared = pairs >= SHARED * count_bits(lanes);
  for (size_t turn = 0; lanes && (level > 0 || shared || (unbounded && turn < 2)); turn++) {
    const size_t lane =
        level > 0 || unbounded ? nearest_lane(keys, lanes) : (size_t)__builtin_ctz(lanes);
    lanes &= ~(1U << lane);
    visit_child(self, level, &below, active, lane);
  }
  for (size_t i = 0; lanes && i < active->count; i++)
    scan_for_one(self, &below, active, i, below.marks[i] & lanes);
}

void run_search(search *self) {
  group all = {.count = self->count};
  for (size_t i = 0; i < self->count; i++) {
    all.queries[i] = (int)i;
    all.rows[i] = self->rows[i];
    all.limits[i] = self->limits[i];
  }
  if (all.count > 0) visit_node(self, self->tree->levels - 1, 0, &all);
}
