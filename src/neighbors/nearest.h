// Exact nearest neighbours. Equal rows should come as one point, or each query
// would meet them all.
#ifndef OCCAM_NEAREST_H
#define OCCAM_NEAREST_H

#include "base/sort.h"
#include "linalg/points.h"

// Gets a query's neighbours, nearest first: the `k` nearest and all that tie with
// the last or very nearly, or fewer if no more have a finite distance. It may change them.
typedef struct {
  void (*reduce)(void *context, size_t query, keyed *found, size_t count, int worker);
  void *context;
} neighbor_reducer;

// Ties are distances within `tolerance` of each other, relatively. With no
// `queries`, each target is one, and finds itself too. Reorders the targets.
void find_neighbors(points targets, const points *queries, size_t k, double tolerance,
                    neighbor_reducer reducer);

// Rows that share a point. With no `starts`, each point is its own row.
typedef struct {
  size_t rows;
  const int *starts, *members; // members increase within a point
} copies;

// listing.c. `index` and `distance` are rows by k; an index is -1 where there is
// no neighbour. With no `queries`, each row is one, and is not its own neighbour.
void list_neighbors(points targets, copies rows, const points *queries, size_t k, int *index,
                    double *distance);

// votes.c. For each k and power, sums the `values` of a query's k nearest rows,
// times their distance to that power. Rows tied at the k-th distance share the
// places left. Under a negative power, rows at distance 0 take all the weight.
typedef struct {
  const double *counts; // by point: its rows
  const double *values; // by column, then point: summed over its rows
  size_t columns;
  const int *ks, *powers; // `ks` increases
  size_t k_count, power_count;
} ballot;

// `out` is queries by columns by ks by powers.
void count_votes(points targets, const points *queries, ballot vote, double *out);

#endif
