#include <math.h>
#include <string.h>

#include "base/threads.h"
#include "neighbors/box_tree.h"

// Where a level's labels start: after the points' and the lower levels'.
static size_t label_offset(const box_tree *tree, size_t level) {
  size_t offset = tree->set.count;
  for (size_t below = 0; below < level; below++) offset += tree->low[below].count;
  return offset;
}

size_t label_count(const box_tree *tree) { return label_offset(tree, tree->levels); }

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

static unsigned first_lanes(size_t count) { return (1U << smaller(count, PANEL)) - 1; }

static void scan_leaf(search *self, size_t leaf, const group *active) {
  const box_tree *tree = self->tree;
  _Alignas(64) double tile[PANEL * PANEL];
  unsigned marks[PANEL];
  kernels->distances(&tree->set.shape, self->queries->values, list_of(active->rows, active->count),
                     point_at(&tree->set, leaf * PANEL), 1, (destination){tile, PANEL, false});
  if (!kernels->mark_within(tile, active->count, active->limits, NULL, marks)) return;
  const unsigned real = first_lanes(tree->set.count - leaf * PANEL);
  for (size_t i = 0; i < active->count; i++) {
    const size_t query = active->queries[i];
    for (unsigned bits = marks[i] & real; bits; bits &= bits - 1) {
      const size_t lane = __builtin_ctz(bits), position = leaf * PANEL + lane;
      const double value = tile[i * PANEL + lane];
      if (value > self->limits[query] ||
          (self->labels && self->labels[position] == self->own[query]))
        continue;
      self->found(self, query, position, tree->squared ? sqrt(value) : value);
    }
  }
}

// Lists the marked lanes, nearest first. Returns how many.
static size_t order_children(const double *tile, size_t rows, unsigned marked, int *order) {
  double keys[PANEL];
  memcpy(keys, tile, sizeof keys);
  for (size_t i = 1; i < rows; i++) {
    for (size_t lane = 0; lane < PANEL; lane++) keys[lane] += tile[i * PANEL + lane];
  }
  size_t count = 0;
  for (; marked; marked &= marked - 1, count++) {
    const int lane = __builtin_ctz(marked);
    size_t place = count;
    for (; place > 0 && keys[order[place - 1]] > keys[lane]; place--)
      order[place] = order[place - 1];
    order[place] = lane;
  }
  return count;
}

static void visit_node(search *self, size_t level, size_t node, const group *active) {
  const box_tree *tree = self->tree;
  _Alignas(64) double tile[PANEL * PANEL];
  unsigned marks[PANEL];
  if (tree->set.shape.form == FORM_GOWER) { // with gaps, a box gives no bound
    memset(tile, 0, sizeof tile);
  } else {
    kernels->box_distances(&tree->set.shape, self->queries->values,
                           list_of(active->rows, active->count),
                           point_at(tree->low + level, node * PANEL),
                           point_at(tree->high + level, node * PANEL), tile);
  }
  const unsigned marked = kernels->mark_within(tile, active->count, active->limits, NULL, marks) &
                          first_lanes(tree->low[level].count - node * PANEL);
  const int *labels = self->labels ? self->labels + label_offset(tree, level) : NULL;
  int order[PANEL];
  const size_t children = order_children(tile, active->count, marked, order);
  for (size_t c = 0; c < children; c++) {
    const size_t child = node * PANEL + order[c];
    group next;
    next.count = 0;
    for (size_t i = 0; i < active->count; i++) {
      const int query = active->queries[i];
      next.queries[next.count] = query;
      next.rows[next.count] = active->rows[i];
      next.limits[next.count] = self->limits[query];
      next.count += (tile[i * PANEL + order[c]] <= self->limits[query]) &
                    !(labels && labels[child] == self->own[query]);
    }
    if (next.count == 0) continue;
    if (level == 0) {
      scan_leaf(self, child, &next);
    } else {
      if (level > 1) checkpoint();
      visit_node(self, level - 1, child, &next);
    }
  }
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
