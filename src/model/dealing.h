#ifndef OCCAM_DEALING_H
#define OCCAM_DEALING_H

#include <stddef.h>

// Gives each unit, in turn, to the part that is furthest below its share: of the
// unit's stratum, and then of the whole. Parts count from 0.
void deal_units(const int *sizes, const int *strata, size_t units, const double *shares,
                size_t parts, int *out);

#endif
