// Least squares with no negative coefficient, for many right-hand sides that
// share one Gram matrix. `products` and `x` are column-major, with a row for each.
#ifndef OCCAM_NONNEGATIVE_H
#define OCCAM_NONNEGATIVE_H

#include <stddef.h>

// Sweeps of coordinate descent from `x`.
void improve_nonnegative(const double *gram, size_t rank, const double *products, size_t rows,
                         int sweeps, double *x);

// The exact solution, whatever `x` holds.
void solve_nonnegative(const double *gram, size_t rank, const double *products, size_t rows,
                       double *x);

#endif
