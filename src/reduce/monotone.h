// The least-squares fit to a triangle of values that rises with other, fixed
// ones. Tied pairs may come in any order: Kruskal's primary approach.
#ifndef OCCAM_MONOTONE_H
#define OCCAM_MONOTONE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  size_t count;
  int *order;
  bool *tied; // by place in `order`: with the one before
  double *sums; // of the pooled blocks
  int *ends;
} monotone_fit;

monotone_fit new_monotone_fit(const double *keys, size_t count);

// Replaces `values` by their fit.
void fit_monotone(const monotone_fit *fit, double *values);

#endif
