// x is about w h', with no negative entry in either. Both have `rank` columns.
#ifndef OCCAM_NMF_H
#define OCCAM_NMF_H

#include "linalg/operand.h"

typedef struct {
  size_t rank;
  double total; // the sum of squares of x
  int max_iterations;
  double tolerance;
} nmf_request;

// Finds h, with columns of unit length or zero. Returns whether it converged.
bool factorize(const operand *x, nmf_request request, double *h, int *iterations);

// The best w for a given h. Returns the sum of squares that they explain.
double fit_rows(const operand *x, const double *h, size_t rank, double *w);

#endif
