#include "neighbors/box_tree.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"

enum { PROBES = 64, SUBTREES = 16 };

typedef struct {
  const points *set;
  keyed *entries;
  span pending[SUBTREES];
  size_t runs;
} builder;

// The coordinate that varies most, judged on a few of the points.
static size_t widest_coordinate(const points *set, const keyed *entries, size_t count) {
  const size_t probes = size_min(count, PROBES), step = count / probes;
  const double *probed[PROBES];
  for (size_t i = 0; i < probes; i++) probed[i] = point_at(set, entries[i * step].row);
  size_t widest = 0;
  double most = -1;
  for (size_t j = 0; j < set->shape.numbers + set->shape.codes; j++) {
    const double cap = j < set->shape.numbers ? INFINITY : 1;
    double spread = 0;
    for (size_t i = 1; i < probes; i++) {
      const double gap = real_min(fabs(probed[i][j * PANEL] - probed[i - 1][j * PANEL]), cap);
      spread += gap * gap;
    }
    if (spread > most) {
      most = spread;
      widest = j;
    }
  }
  return widest;
}

// The first part is a full subtree, so that boxes line up with the splits.
static size_t split_run(const builder *job, span run) {
  keyed *entries = job->entries + run.first;
  const size_t coordinate = widest_coordinate(job->set, entries, run.count);
  for (size_t i = 0; i < run.count; i++) {
    entries[i].key = point_at(job->set, entries[i].row)[coordinate * PANEL];
  }
  size_t front = PANEL;
  while (2 * front < run.count) front *= 2;
  select_least(entries, run.count, front);
  return front;
}

static void split_fully(const builder *job, span run) {
  if (run.count <= PANEL) return;
  if (run.count > 1 << 12) checkpoint();
  const size_t front = split_run(job, run);
  split_fully(job, (span){run.first, front});
  split_fully(job, (span){run.first + front, run.count - front});
}

static void split_subtree(void *context, size_t index, int worker) {
  (void)worker;
  const builder *job = context;
  split_fully(job, job->pending[index]);
}

static void split_once(void *context, size_t index, int worker) {
  (void)worker;
  builder *job = context;
  const span run = job->pending[index];
  const size_t front = run.count > PANEL ? split_run(job, run) : run.count;
  job->pending[index].count = front;
  job->pending[index + job->runs] = (span){run.first + front, run.count - front};
}

int *leaf_order(const points *set, const int *rows, size_t count) {
  int *order = scratch(count, sizeof *order);
  const void *mark = scratch_mark();
  builder job = {set, scratch(count, sizeof(keyed)), {{0, count}}, 1};
  for (size_t i = 0; i < count; i++) job.entries[i].row = rows ? rows[i] : (int)i;
  size_t runs = 1;
  for (; runs < SUBTREES && count > 1024; runs *= 2) {
    job.runs = runs;
    parallel_for(runs, 10 * (double)count, split_once, &job);
  }
  parallel_for(runs, 50 * (double)count, split_subtree, &job);
  for (size_t i = 0; i < count; i++) order[i] = job.entries[i].row;
  scratch_release(mark);
  return order;
}

static void enclose(const points *lows, const points *highs, const box_tree *tree, size_t level) {
  const size_t depth = lows->shape.depth;
  for (size_t box = 0; box < tree->low[level].count; box++) {
    const span inside = nth_block(box, PANEL, lows->count);
    for (size_t j = 0; j < depth; j++) {
      value_range range = {INFINITY, -INFINITY};
      kernels->extend_range(point_at(lows, inside.first) + j * PANEL, inside.count, &range);
      if (highs != lows)
        kernels->extend_range(point_at(highs, inside.first) + j * PANEL, inside.count, &range);
      point_at(tree->low + level, box)[j * PANEL] = range.low;
      point_at(tree->high + level, box)[j * PANEL] = range.high;
    }
  }
}

static box_tree boxed(points set, int *rows) {
  box_tree tree = {.set = set, .rows = rows};
  tree.squared = set.shape.form == FORM_EUCLIDEAN || set.shape.form == FORM_EUCLIDEAN_SQUARED;
  if (tree.squared) tree.set.shape.form = FORM_EUCLIDEAN_SQUARED;
  const points *lows = &tree.set, *highs = &tree.set;
  do {
    const size_t level = tree.levels++;
    tree.low[level] = new_points(tree.set.shape, blocks_of(lows->count, PANEL));
    tree.high[level] = new_points(tree.set.shape, blocks_of(lows->count, PANEL));
    enclose(lows, highs, &tree, level);
    lows = tree.low + level;
    highs = tree.high + level;
  } while (lows->count > PANEL);
  return tree;
}

box_tree build_box_tree(points set, const int *rows, size_t count) {
  int *order = leaf_order(&set, rows, count);
  reorder_points(&set, order, count);
  return boxed(set, order);
}

box_tree unsorted_box_tree(points set) {
  int *order = scratch(set.count, sizeof *order);
  for (size_t i = 0; i < set.count; i++) order[i] = (int)i;
  return boxed(set, order);
}

void widen_boxes(const box_tree *tree, size_t position) {
  const double *point = point_at(&tree->set, position);
  for (size_t level = 0; level < tree->levels; level++) {
    position /= PANEL;
    double *low = point_at(tree->low + level, position),
           *high = point_at(tree->high + level, position);
    for (size_t j = 0; j < tree->set.shape.depth * PANEL; j += PANEL) {
      low[j] = real_min(point[j], low[j]);
      high[j] = real_max(point[j], high[j]);
    }
  }
}
