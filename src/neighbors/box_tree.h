// A k-d tree with vector-wide nodes. A leaf is one panel of points, and a node
// is one panel of boxes, so the distance kernel measures all of a node's children
// at once. Queries go down in groups, and each drops out where it is out of
// reach. Where boxes prune nothing, that is a scan at nearly full speed.
#ifndef OCCAM_BOX_TREE_H
#define OCCAM_BOX_TREE_H

#include <math.h>

#include "linalg/distances.h"

enum { MAX_LEVELS = 8 };

typedef struct {
  points set; // in the order of the leaves
  int *rows; // by position: where the point was before
  size_t levels;
  points low[MAX_LEVELS], high[MAX_LEVELS]; // corners; level 0 has the leaves' boxes
  bool squared; // Euclidean distances are searched before their roots
} box_tree;

// Takes over `set`, and reorders the first `count` points of `rows` in place.
// With no `rows`, it takes them all.
box_tree build_box_tree(points set, const int *rows, size_t count);

// Quick to build, and searched by a scan of all the points.
box_tree unsorted_box_tree(points set);

// The order that it would put them in, in which neighbours are close together.
int *leaf_order(const points *set, const int *rows, size_t count);

// After the point at `position` has changed.
void widen_boxes(const box_tree *tree, size_t position);

// Gives each box the label that all its points share, or -1. `labels` has room
// for label_count() entries, and starts with those of the points.
size_t label_count(const box_tree *tree);
void label_boxes(const box_tree *tree, int *labels);

typedef struct {
  size_t first; // the leaf's position
  const double *values; // by lane: distances, or for a `squared` tree their squares
  unsigned lanes;
} hits;

// Takes the next hit's position and distance, if there is one.
static inline bool next_hit(const box_tree *tree, hits *leaf, size_t *position, double *distance) {
  if (!leaf->lanes) return false;
  const size_t lane = __builtin_ctz(leaf->lanes);
  leaf->lanes &= leaf->lanes - 1;
  *position = leaf->first + lane;
  *distance = tree->squared ? sqrt(leaf->values[lane]) : leaf->values[lane];
  return true;
}

// Of the marked lanes, the one with the least key.
static inline size_t nearest_lane(const double *keys, unsigned lanes) {
  size_t nearest = __builtin_ctz(lanes);
  double least = keys[nearest];
  while (lanes &= lanes - 1) {
    const size_t lane = __builtin_ctz(lanes);
    nearest = keys[lane] < least ? lane : nearest;
    least = real_min(keys[lane], least);
  }
  return nearest;
}

typedef struct search search;
struct search {
  const box_tree *tree;
  const points *queries;
  size_t count; // at most PANEL
  int rows[PANEL]; // in `queries`
  double limits[PANEL]; // see set_reach()

  // Optional, as label_boxes() leaves them: a query skips what has its label.
  const int *labels;
  int own[PANEL];

  // Called for the points of a leaf that are within a query's reach, which it may
  // then lower. Some can be out of reach by a rounding error.
  void (*found)(search *self, size_t query, hits leaf);
  void *context;
  size_t scanned; // leaves, by all the queries
};

static inline void set_reach(search *self, size_t query, double distance) {
  self->limits[query] = (self->tree->squared ? distance * distance : distance) * (1 + 1e-14);
}

void run_search(search *self);

#endif
