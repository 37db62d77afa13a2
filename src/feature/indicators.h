#ifndef OCCAM_INDICATORS_H
#define OCCAM_INDICATORS_H

#include <stddef.h>

// A column of 0 and 1 for each of `levels`. A missing code stays missing.
void fill_indicators(const int *codes, size_t rows, const int *levels, size_t count,
                     int *const *columns);

#endif
