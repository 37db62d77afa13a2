// The algorithms that build a tree. Each returns false if some distance is not finite.
#ifndef OCCAM_LINKS_H
#define OCCAM_LINKS_H

#include "linalg/distances.h"
#include "trees/merges.h"

typedef enum {
  LINKAGE_SINGLE,
  LINKAGE_COMPLETE,
  LINKAGE_AVERAGE,
  LINKAGE_CENTROID,
  LINKAGE_WARD,
  LINKAGE_MCQUITTY,
  LINKAGE_MEDIAN,
  LINKAGE_DIVISIVE
} linkage;

// These work on squared distances between centres.
static inline bool is_geometric(linkage method) {
  return method == LINKAGE_CENTROID || method == LINKAGE_WARD || method == LINKAGE_MEDIAN;
}

// What turns a squared distance between centres into Ward's.
static inline double ward_factor(double a, double b) { return 2 * a * b / (a + b); }

// Any agglomerative linkage, from a triangle of distances, which it overwrites.
bool link_stored(double *cells, size_t size, linkage method, double *masses, merges out);

// Complete, average and McQuitty linkage of points, in a fraction of a triangle. A positive
// `room` lets it use bounds: it then stores at most that many clusters, or returns false.
bool link_in_rounds(const points *set, linkage method, double *masses, size_t room, merges out);

// Ward, centroid and median linkage of points in FORM_WARD, and single
// linkage of any, in linear memory. They overwrite the points.
bool link_centers(points *set, linkage method, double *masses, merges out);
bool link_single(points *set, merges out);

// The divisive tree, in linear memory.
bool divide_rows(const pairwise *source, const double *masses, merges out);

#endif
