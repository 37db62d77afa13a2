// Cross-products resolve an eigenvalue only down to rounding in the largest.
// Those too small to trust are measured again, from the table's projection on
// their own vectors, until all are settled or null.
#include "reduce/svd.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "linalg/eigen.h"
#include "linalg/products.h"
#include "simd/kernels.h"

static const double TRUSTED_RATIO = 1e-7;

void multiply_table(const table *x, bool transposed, const double *by, size_t columns,
                    double *out) {
  if (transposed) {
    const table other = table_of_matrix(by, x->rows, columns);
    table_cross(x, &other, out);
  } else {
    table_times(x, by, columns, out);
  }
}

static double *product(const table *x, bool transposed, const double *by, size_t columns) {
  double *out = scratch((transposed ? x->width : x->rows) * columns, sizeof *out);
  multiply_table(x, transposed, by, columns, out);
  return out;
}

static size_t count_above(const double *values, size_t count, double limit) {
  size_t above = 0;
  while (above < count && values[above] > limit) above++;
  return above;
}

static void refine_tail(const table *x, singular_system system, size_t size, size_t settled) {
  const void *mark = scratch_mark();
  const size_t doubtful = size - settled;
  double *tail = system.vectors + settled * size;
  const table head = table_of_matrix(system.vectors, size, settled);
  const double *projected = product(x, system.wide, tail, doubtful);
  const table projection = table_of_matrix(projected, larger(x->rows, x->width), doubtful);
  double *gram = scratch(doubtful * doubtful, sizeof *gram);
  table_cross(&projection, &projection, gram);

  // Take out what leaked into the tail from the settled components.
  const double *overlap =
      product(&head, true, product(x, !system.wide, projected, doubtful), doubtful);
  double *leak = scratch(settled * doubtful, sizeof *leak);
  for (size_t i = 0; i < settled * doubtful; i++) leak[i] = overlap[i] / system.values[i % settled];
  const table overlaps = table_of_matrix(overlap, settled, doubtful);
  kernels->add_scaled(-1, product(&overlaps, true, leak, doubtful), doubtful * doubtful, gram);
  kernels->add_scaled(-1, product(&head, false, leak, doubtful), size * doubtful, tail);

  double *turn = scratch(doubtful * doubtful, sizeof *turn);
  symmetric_eigen(gram, doubtful, doubtful, system.values + settled, turn);
  const table basis = table_of_matrix(tail, size, doubtful);
  memcpy(tail, product(&basis, false, turn, doubtful), size * doubtful * sizeof *tail);
  scratch_release(mark);
}

singular_system decompose_table(const table *x, size_t max_rank) {
  const size_t size = smaller(x->rows, x->width);
  singular_system system = {.wide = x->rows < x->width,
                            .values = scratch(size, sizeof(double)),
                            .vectors = scratch(size * size, sizeof(double))};
  double *values = system.values, *gram = scratch(size * size, sizeof *gram);
  if (system.wide) {
    table_outer(x, gram);
  } else {
    table_cross(x, x, gram);
  }
  symmetric_eigen(gram, size, size, values, system.vectors);

  max_rank = smaller(max_rank, size);
  const double null = pow((double)larger(x->rows, x->width) * DBL_EPSILON, 2) * values[0];
  size_t settled = 0;
  while (settled < max_rank && values[settled] > null) {
    settled += count_above(values + settled, size - settled, TRUSTED_RATIO * values[settled]);
    if (settled < max_rank) refine_tail(x, system, size, settled);
  }
  system.count = count_above(values, max_rank, null);
  kernels->take_roots(values, system.count);
  return system;
}
