#ifndef OCCAM_KMEANS_H
#define OCCAM_KMEANS_H

#include "kmeans/partition.h"

typedef struct {
  size_t k;
  size_t starts; // 0 runs Lloyd's algorithm from `centers`, and no search
  const double *centers; // a matrix of features, or NULL; a search also tries adding to them
  size_t given; // its rows
  stopping rule;
  stream random;
} kmeans_request;

typedef struct {
  int *labels; // from 0
  double *centers; // k by features
  double *costs;
  double total; // the sum of squares about the mean
  int iterations;
  bool converged;
} kmeans_result;

// Returns k, or the number of distinct rows if that is too few.
size_t kmeans(const table *x, const double *weights, kmeans_request request, kmeans_result *out);

// Each row's nearest centre, and its distance to each. Either may be NULL.
void kmeans_assign(const table *x, const double *centers, size_t k, int *labels, double *distances);

// line.c: the centres of the best partition of one numeric column. Returns
// k, or the number of distinct values if that is too few.
size_t split_line(const records *data, size_t k, double *centers);

// search.c: leaves the best solution that it finds in `whole`, or one
// with too few centres.
void search_partitions(partition *whole, kmeans_request request);

#endif
