// Cross-products resolve an eigenvalue only down to rounding in the largest.
// Those too small to trust are measured again, from the table's projection on
// their own vectors, until all are settled or null.
#include "reduce/svd.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "linalg/eigen.h"
#include "linalg/lanczos.h"
#include "linalg/products.h"
#include "simd/kernels.h"

// Eigenvalues relative to the largest: accurate to nine digits, and to none.
static const double TRUSTED_RATIO = 1e-7, UNRESOLVED_RATIO = 1e-13;
// Operations that take about a sixth of a second.
static const double CHEAP = 3e10;
enum { MAX_FALLBACK = 5000 };

static size_t count_above(const double *values, size_t count, double limit) {
  size_t above = 0;
  while (above < count && values[above] > limit) above++;
  return above;
}

// An eigenvalue up to this is only rounding.
static double null_value(const operand *a, double largest) {
  return pow((double)long_side(a) * DBL_EPSILON, 2) * largest;
}

static void refine_tail(const operand *x, singular_system system, size_t size, size_t settled) {
  const void *mark = scratch_mark();
  const size_t doubtful = size - settled;
  double *tail = system.vectors + settled * size;
  const operand head = matrix_operand(system.vectors, size, settled);
  const double *projected = new_product(x, system.wide, tail, doubtful);
  const table projection = table_of_matrix(projected, long_side(x), doubtful);
  double *gram = scratch(doubtful * doubtful, sizeof *gram);
  table_cross(&projection, &projection, gram);

  // Take out what leaked into the tail from the settled components.
  const double *overlap =
      new_product(&head, true, new_product(x, !system.wide, projected, doubtful), doubtful);
  double *leak = scratch(settled * doubtful, sizeof *leak);
  for (size_t i = 0; i < settled * doubtful; i++) leak[i] = overlap[i] / system.values[i % settled];
  const operand overlaps = matrix_operand(overlap, settled, doubtful);
  kernels->add_scaled(-1, new_product(&overlaps, true, leak, doubtful), doubtful * doubtful, gram);
  kernels->add_scaled(-1, new_product(&head, false, leak, doubtful), size * doubtful, tail);

  double *turn = scratch(doubtful * doubtful, sizeof *turn);
  symmetric_eigen(gram, doubtful, doubtful, system.values + settled, turn);
  const operand basis = matrix_operand(tail, size, doubtful);
  memcpy(tail, new_product(&basis, false, turn, doubtful), size * doubtful * sizeof *tail);
  scratch_release(mark);
}

static singular_system decompose_fully(const operand *a, size_t max_rank) {
  const size_t size = short_side(a);
  const singular_system system = {is_wide(a),
                                  true,
                                  true,
                                  0,
                                  scratch(size, sizeof(double)),
                                  scratch(size * size, sizeof(double))};
  double *values = system.values, *gram = scratch(size * size, sizeof *gram);
  short_cross(a, gram);
  symmetric_eigen(gram, size, size, values, system.vectors);
  const double null = null_value(a, values[0]);
  size_t settled = 0;
  while (settled < max_rank && values[settled] > null) {
    settled += count_above(values + settled, size - settled, TRUSTED_RATIO * values[settled]);
    if (settled < max_rank) refine_tail(a, system, size, settled);
  }
  return (singular_system){system.wide, true,          true, count_above(values, max_rank, null),
                           values,      system.vectors};
}

// The cross-products, less their part in some orthonormal vectors.
typedef struct {
  const operand *a;
  const double *vectors;
  size_t count;
} deflated;

static void project_off(const deflated *matrix, double *block, size_t columns) {
  const size_t size = short_side(matrix->a);
  const operand head = matrix_operand(matrix->vectors, size, matrix->count);
  const double *parts = new_product(&head, true, block, columns);
  kernels->add_scaled(-1, new_product(&head, false, parts, columns), size * columns, block);
}

// Projecting before the product keeps the large values' rounding out of it.
static void apply_deflated(const void *context, const double *by, size_t columns, double *out) {
  const deflated *matrix = context;
  if (matrix->count == 0) {
    multiply_short_cross(matrix->a, by, columns, out);
    return;
  }
  const void *mark = scratch_mark();
  const size_t cells = short_side(matrix->a) * columns;
  double *rest = memcpy(scratch(cells, sizeof *by), by, cells * sizeof *by);
  project_off(matrix, rest, columns);
  multiply_short_cross(matrix->a, rest, columns, out);
  project_off(matrix, out, columns);
  scratch_release(mark);
}

// Finds the values that follow the first `settled`, up to `search.wanted` in all.
static bool search_past(const operand *a, const singular_system *system, size_t settled,
                        lanczos_request search) {
  const size_t size = short_side(a);
  const deflated matrix = {a, system->vectors, settled};
  search.wanted -= settled;
  return lanczos((symmetric_operator){size, apply_deflated, &matrix}, search,
                 system->values + settled, system->vectors + settled * size);
}

// As refine_tail(), by searching again past the values that can be trusted.
static void search_tail(const operand *a, singular_system *system, lanczos_request search) {
  const double *values = system->values, null = null_value(a, values[0]);
  lanczos_request probe = search;
  probe.max_columns = 0;
  size_t settled = 0;
  while (values[settled] > null) {
    settled +=
        count_above(values + settled, search.wanted - settled, TRUSTED_RATIO * values[settled]);
    if (settled == search.wanted) break;
    search_past(a, system, settled, probe); // rounding alone would never converge
    if (values[settled] > null) system->converged &= search_past(a, system, settled, search);
  }
  system->count = count_above(values, settled, null);
}

// Costs are in operations at the speed of a dense product.
static double column_cost(const operand *a) {
  const double entries = a->is_sparse ? (double)a->columns.starts[a->columns.lines]
                                      : (double)(a->x.rows * a->x.numbers);
  return (a->is_sparse ? 20 : 12) * entries +
         100 * (double)(a->x.rows * (1 + a->x.factors) + a->x.width);
}

static double full_cost(const operand *a) {
  const double size = (double)short_side(a),
               expanded = (double)(is_wide(a) ? a->x.rows : a->x.numbers);
  return 16 * pow(size, 3) +
         (a->is_sparse ? size * column_cost(a) : (double)long_side(a) * pow(expanded, 2));
}

// Narrow blocks need fewer columns in all, and wide ones fewer passes. A pass that packs the table
// is dear, and so takes more.
static size_t lanczos_block(const operand *a) {
  if (a->is_sparse) return 8;
  return multiplies_in_place(a, IN_PLACE_COLUMNS) ? IN_PLACE_COLUMNS : 12;
}

// The partial solver may spend what the full one would, and hands over to it if
// it fails. A matrix too large for that keeps what it has.
static bool decompose_partly(const operand *a, svd_request request, singular_system *system) {
  const size_t size = short_side(a), block = lanczos_block(a);
  const double affordable = full_cost(a) / column_cost(a);
  const bool cheap = full_cost(a) < CHEAP && !request.only_a_start;
  if (cheap || affordable < (double)(4 * request.wanted + 6 * block) ||
      lanczos_capacity(request.wanted, block) > size)
    return false;
  *system = (singular_system){.wide = is_wide(a),
                              .values = scratch(request.wanted, sizeof(double)),
                              .vectors = scratch(size * request.wanted, sizeof(double))};
  const size_t enough =
      request.only_a_start ? 4 * request.wanted + 6 * block : 200 * (request.wanted + block);
  const lanczos_request search = {request.wanted, block, request.tolerance,
                                  size_min((size_t)affordable, enough)};
  system->converged = search_past(a, system, 0, search);
  system->count = count_above(system->values, request.wanted, UNRESOLVED_RATIO * system->values[0]);
  if (request.only_a_start) return true;
  if (system->converged || size > MAX_FALLBACK) search_tail(a, system, search);
  return system->converged || size > MAX_FALLBACK;
}

singular_system decompose(const operand *a, svd_request request) {
  request.max_rank = size_min(request.max_rank, short_side(a));
  request.wanted = size_min(request.wanted, request.max_rank);
  singular_system system;
  if (!decompose_partly(a, request, &system)) {
    system = decompose_fully(a, request.max_rank);
  }
  kernels->take_roots(system.values, system.count);
  return system;
}
