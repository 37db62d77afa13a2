// Weighted quantiles without a full sort.
#ifndef OCCAM_QUANTILES_H
#define OCCAM_QUANTILES_H

#include <stdbool.h>

#include "base/sort.h"
#include "linalg/table.h"

enum { MAX_BINS = 1024 };

// The upper ends of up to `bins` bins of about equal weight, but for the last.
// Equal values stay together, and few enough distinct ones each get their own.
// `weights` may be NULL, and `workspace` holds twice the rows. Returns how many.
size_t equal_weight_cuts(const column *values, size_t rows, const double *weights, size_t bins,
                         keyed *workspace, double *cuts);

// A median, where the `lower` least entries are below it. With an `odd` count of rows it is the
// next entry, and otherwise halfway to that.
double middle_of(keyed *entries, size_t count, size_t lower, bool odd);

// Without a copy of the column. False if it is empty, or has a number that is not finite.
bool median_of_column(const column *values, size_t rows, double *median);

// Each value's bin, from 1: one more than the count of increasing `cuts` below it. NA stays NA.
void assign_bins(const column *values, size_t rows, const double *cuts, size_t cut_count,
                 int *bins);

#endif
