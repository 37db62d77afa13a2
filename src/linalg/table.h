// The encoder's half in C: the user's columns, read in place as features. A
// number is one feature, and a factor is one indicator for each level.
#ifndef OCCAM_TABLE_H
#define OCCAM_TABLE_H

#include <limits.h>
#include <math.h>

#include "base/sizes.h"

enum { MISSING_INTEGER = INT_MIN };

typedef struct {
  const double *reals; // NULL when the column holds integers
  const int *integers; // numbers, or a factor's codes from 1
  size_t levels; // 0 for numbers
  size_t feature; // its first
} column;

typedef struct {
  size_t rows, width;
  size_t numbers, factors; // counts of columns
  const column *columns; // the numbers, then the factors
  const column *const *source; // by feature
  const double *center, *scale; // by feature, or NULL; a constant's scale is infinite
  const double *row_scale; // multiplies each row, or NULL
} table;

static inline const column *table_factor(const table *x, size_t index) {
  return x->columns + x->numbers + index;
}
static inline double table_center(const table *x, size_t feature) {
  return x->center ? x->center[feature] : 0;
}
static inline double table_scale(const table *x, size_t feature) {
  return x->scale ? x->scale[feature] : 1;
}

// NA as NaN.
static inline double value_at(const column *from, size_t row) {
  if (from->reals) return from->reals[row];
  return from->integers[row] == MISSING_INTEGER ? (double)NAN : from->integers[row];
}

// Takes columns in the user's order, and numbers their features.
table table_of_columns(const column *columns, size_t count, size_t rows);
table table_of_matrix(const double *values, size_t rows, size_t width);

// A copy of some complete rows with their numbers centred, in `workspace`: a double for each cell.
table centred_rows(const table *x, const int *rows, size_t count, double *workspace);

// A column's own values as doubles, NA as NaN: in place, or else in `buffer`.
const double *column_values(const column *from, span rows, double *buffer);

// A feature's centred and scaled values.
void table_read(const table *x, size_t feature, span rows, double *out);

#endif
