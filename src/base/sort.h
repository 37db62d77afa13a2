#ifndef OCCAM_SORT_H
#define OCCAM_SORT_H

#include <stddef.h>

// The positions of `keys` in increasing order, equal keys by position.
// Allocates, so main thread only.
int *sort_order(const double *keys, size_t count);

#endif
