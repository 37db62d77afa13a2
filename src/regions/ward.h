#ifndef OCCAM_REGIONS_WARD_H
#define OCCAM_REGIONS_WARD_H

#include "regions/map.h"

// Ward's tree, or near it, in which only neighbours merge, down to `k` groups. The map has at most
// that many pieces. Each merge is a pair of areas, one from each group.
const int *constrained_ward(const area_map *map, size_t k);

// Labels each of `count` areas by its group, when the tree has `groups` of them.
int *cut_merges(const int *merges, size_t count, size_t groups);

#endif
