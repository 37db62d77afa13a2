// What every linkage produces: merges between clusters named by their lowest
// row. Among equal distances, the pair of names that sorts first merges first.
#ifndef OCCAM_TREE_H
#define OCCAM_TREE_H

#include <stdint.h>

#include "linalg/distances.h"

// In the order of `linkages` in R/hclust.R.
typedef enum {
  LINKAGE_SINGLE,
  LINKAGE_COMPLETE,
  LINKAGE_AVERAGE,
  LINKAGE_CENTROID,
  LINKAGE_WARD,
  LINKAGE_MCQUITTY,
  LINKAGE_MEDIAN
} linkage;

// In the order of `tree_routes` in R/hclust.R, which chooses among them.
typedef enum { ROUTE_STORED, ROUTE_ROUNDS, ROUTE_CENTERS, ROUTE_SPANNING, ROUTE_DIVISIVE } route;

// Each has one entry less than there are rows.
typedef struct {
  int *low, *high;
  double *height;
} merges;

static inline merges merges_from(merges all, size_t step) {
  return (merges){all.low + step, all.high + step, all.height + step};
}

static inline uint64_t pair_rank(size_t a, size_t b) {
  return (uint64_t)smaller(a, b) << 32 | larger(a, b);
}

// These work on squared distances between centres.
static inline bool is_geometric(linkage method) {
  return method == LINKAGE_CENTROID || method == LINKAGE_WARD || method == LINKAGE_MEDIAN;
}

// What turns a squared distance between centres into Ward's.
static inline double ward_factor(double a, double b) { return 2 * a * b / (a + b); }

// False if some distance is not finite. The masses and the points are overwritten.
bool link_rows(pairwise *source, linkage method, route way, double *masses, merges out);

// Any agglomerative linkage, from a triangle of distances, which it overwrites.
bool link_stored(double *cells, size_t size, linkage method, double *masses, merges out);

// Complete, average and McQuitty linkage of points, in a fraction of a triangle.
bool link_in_rounds(const points *set, linkage method, double *masses, merges out);

// Ward, centroid and median linkage of points in FORM_WARD, and single
// linkage of any, in linear memory. They overwrite the points.
bool link_centers(points *set, linkage method, double *masses, merges out);
bool link_single(points *set, merges out);

// The divisive tree, in linear memory.
bool divide_rows(const pairwise *source, const double *masses, merges out);

// Puts merges that were found out of turn, but children first, in their turn.
void sort_merges(merges steps, size_t rows);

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
