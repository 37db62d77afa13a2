// x'x times a few columns, for a large table of numbers: the step of a partial PCA. Reading the
// table is most of its cost, so it is read once and in place, where products.c would pack it twice.
#ifndef OCCAM_SKINNY_H
#define OCCAM_SKINNY_H

#include <stdbool.h>

#include "linalg/table.h"

bool reads_in_place(const table *x, size_t columns);

// `by` and `out` are column-major.
void cross_times(const table *x, const double *by, size_t columns, double *out);

#endif
