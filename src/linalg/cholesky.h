// Cholesky's method for small systems, on any thread. Unlike LAPACK's, it passes
// over a column that repeats earlier ones, as lm() does.
#ifndef OCCAM_CHOLESKY_H
#define OCCAM_CHOLESKY_H

#include <stddef.h>

// Column i of `matrix` holds its entries 0 to i, and gets those of the factor. A
// column with less than `tolerance` of its square left gets a zero on the
// diagonal. Returns how many do not.
size_t cholesky(double *matrix, size_t size, size_t stride, double tolerance);

// In place. A column that was passed over gets 0.
void solve_forward(const double *factor, size_t size, size_t stride, double *x);
void solve_backward(const double *factor, size_t size, size_t stride, double *x);

static inline void solve_cholesky(const double *factor, size_t size, size_t stride, double *x) {
  solve_forward(factor, size, stride, x);
  solve_backward(factor, size, stride, x);
}

#endif
