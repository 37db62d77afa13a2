// Products of encoded tables, packed a block at a time and never held whole.
// All matrices are column-major.
#ifndef OCCAM_PRODUCTS_H
#define OCCAM_PRODUCTS_H

#include <stdbool.h>

#include "linalg/table.h"

// out = a'b. Passing the same table twice halves the work.
void table_cross(const table *a, const table *b, double *out);

// out = xx', which has a row and a column for each row of x.
void table_outer(const table *x, double *out);

// out = x right, where `right` has `columns` columns.
void table_times(const table *x, const double *right, size_t columns, double *out);

// The same product, handed over a block at a time, to change at will. If `in_order`,
// a block of rows meets all its columns on one thread, from first to last.
typedef struct {
  void (*reduce)(void *context, span rows, span columns, double *block, size_t stride);
  void *context;
  bool in_order;
} block_reducer;

void reduce_product(const table *x, const double *right, size_t columns, block_reducer reducer);

#endif
