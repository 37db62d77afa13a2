// An encoded matrix, dense or sparse, as something to multiply by. A sparse one
// is centred and scaled inside the product, and so stays sparse.
#ifndef OCCAM_OPERAND_H
#define OCCAM_OPERAND_H

#include "linalg/sparse.h"

typedef struct {
  table x; // of a sparse matrix, only the sizes, centres and scales
  bool is_sparse;
  sparse columns, rows;
} operand;

static inline operand dense_operand(table x) { return (operand){.x = x}; }
static inline operand matrix_operand(const double *values, size_t rows, size_t columns) {
  return dense_operand(table_of_matrix(values, rows, columns));
}
operand sparse_operand(sparse columns, const double *center, const double *scale);

// out = a' by if `transposed`, and a by if not; all column-major.
void multiply(const operand *a, bool transposed, const double *by, size_t columns, double *out);
double *new_product(const operand *a, bool transposed, const double *by, size_t columns);

// The shorter side's cross-products are aa' if the matrix is wide, or else a'a.
static inline bool is_wide(const operand *a) { return a->x.rows < a->x.width; }
static inline size_t short_side(const operand *a) { return size_min(a->x.rows, a->x.width); }
static inline size_t long_side(const operand *a) { return size_max(a->x.rows, a->x.width); }
void short_cross(const operand *a, double *out);
void multiply_short_cross(const operand *a, const double *by, size_t columns, double *out);
// Whether that takes the quick way of skinny.h.
bool multiplies_in_place(const operand *a, size_t columns);

#endif
