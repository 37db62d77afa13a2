// A finished tree, in the form of R's hclust objects.
#ifndef OCCAM_TREE_H
#define OCCAM_TREE_H

#include "trees/merges.h"

// The `merge` matrix and `order` of an hclust object.
void describe_tree(merges steps, size_t rows, int *merge, int *order);

// These two read a valid `merge` matrix. Labels count from 1, in order of first
// appearance.
void cut_tree(const int *merge, size_t rows, size_t k, int *labels);

// By merge: the position of its first leaf (from 1), its count of leaves, and
// the position at which a dendrogram draws it.
typedef struct {
  int *first, *size;
  double *middle;
} tree_layout;

void lay_out_tree(const int *merge, size_t rows, tree_layout out);

#endif
