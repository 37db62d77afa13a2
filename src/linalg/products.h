// Products of encoded tables, packed a block at a time and never held whole.
// All matrices are column-major.
#ifndef OCCAM_PRODUCTS_H
#define OCCAM_PRODUCTS_H

#include "linalg/table.h"

// out = a'b. Passing the same table twice halves the work.
void table_cross(const table *a, const table *b, double *out);

// out = xx', which has a row and a column for each row of x.
void table_outer(const table *x, double *out);

// out = x right, where `right` has `columns` columns.
void table_times(const table *x, const double *right, size_t columns, double *out);

#endif
