#include "linalg/cholesky.h"

#include <math.h>

#include "base/threads.h"
#include "simd/kernels.h"

static inline double short_dot(const double *x, const double *y, size_t count) {
  if (count > 12) return kernels->dot(x, y, count);
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += x[i] * y[i];
  return sum;
}

void solve_forward(const double *factor, size_t size, size_t stride, double *x) {
  for (size_t i = 0; i < size; i++, factor += stride) {
    x[i] = factor[i] > 0 ? (x[i] - short_dot(factor, x, i)) / factor[i] : 0;
  }
}

void solve_backward(const double *factor, size_t size, size_t stride, double *x) {
  for (size_t i = size; i-- > 0;) {
    const double *column = factor + i * stride;
    x[i] = column[i] > 0 ? x[i] / column[i] : 0;
    kernels->add_scaled(-x[i], column, i, x);
  }
}

size_t cholesky(double *matrix, size_t size, size_t stride, double tolerance) {
  size_t rank = 0;
  for (size_t i = 0; i < size; i++) {
    double *column = matrix + i * stride;
    if (i >= 256) checkpoint();
    if (column[i] == 0) continue;
    solve_forward(matrix, i, stride, column);
    const double rest = column[i] - short_dot(column, column, i);
    column[i] = rest > tolerance * column[i] ? sqrt(rest) : 0;
    rank += column[i] > 0;
  }
  return rank;
}
