#ifndef OCCAM_PAM_H
#define OCCAM_PAM_H

#include "linalg/distances.h"

typedef struct {
  size_t k;
  const int *start; // rows to build on, or NULL
  size_t started;
  const int *candidates; // the rows that may become medoids, or NULL for all
  size_t width;
  const int *barred; // by row, or NULL: true for a medoid of last resort
} pam_request;

typedef struct {
  int *medoids;
  double built; // the loss before any swap
} pam_result;

// Returns k, or the number of distinct rows if that is too few, or 0 if some
// distance is not finite.
size_t pam(pairwise source, const double *weights, pam_request request, pam_result *out);

#endif
