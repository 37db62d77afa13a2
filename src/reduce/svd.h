// The singular value decomposition of an encoded matrix, from the cross-products
// of its shorter side.
#ifndef OCCAM_SVD_H
#define OCCAM_SVD_H

#include "linalg/operand.h"

typedef struct {
  size_t wanted;
  size_t max_rank; // leaves out what is known to be null, such as a factor's sum
  double tolerance; // of the partial solver
  bool only_a_start; // the values past `wanted` are of no use, and a rough answer will do
} svd_request;

typedef struct {
  bool wide; // the vectors are left ones, with an entry for each row
  bool complete; // or else there may be more than `count` values
  bool converged;
  size_t count; // the values that are more than rounding, largest first
  double *values;
  double *vectors;
} singular_system;

// Finds the whole spectrum if that is cheap, and otherwise the values wanted.
singular_system decompose(const operand *a, svd_request request);

#endif
