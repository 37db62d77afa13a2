// Which places border on which, from their coordinates alone.
#ifndef OCCAM_BORDERS_H
#define OCCAM_BORDERS_H

#include <stddef.h>

// `places` is `count` by 2, with no two alike, and `nearest` lists each one's `k` nearest others,
// counting from 0. Sets the flags, of the same shape, of those whose Voronoi cells touch its own
// within half the distance of the farthest. So each is an edge of Delaunay's triangulation, and the
// long edges round the outside of a map are left out.
void flag_borders(const double *places, size_t count, const int *nearest, size_t k, int *flags);

#endif
