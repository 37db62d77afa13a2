// The largest eigenvalues of a symmetric matrix that is only multiplied by.
#ifndef OCCAM_LANCZOS_H
#define OCCAM_LANCZOS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  size_t size;
  void (*apply)(const void *context, const double *by, size_t columns, double *out);
  const void *context;
} symmetric_operator;

typedef struct {
  size_t wanted, block;
  double tolerance; // on each residual, relative to its eigenvalue
  size_t max_columns; // to multiply by, in all
} lanczos_request;

// The operator must be at least this large.
size_t lanczos_capacity(size_t wanted, size_t block);

// False if it ran out of products, and the result is only its best so far.
bool lanczos(symmetric_operator matrix, lanczos_request request, double *values, double *vectors);

#endif
