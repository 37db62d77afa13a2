// Connected regions with the least weighted sum of squares and tolls, and none under the map's
// floor.
//
// Ward's tree gives a first division, and ever coarser maps. Each start improves the division on
// a coarse map, where large changes are cheap, and then on each finer one. On any map it turns
// between cutting regions afresh (recut.h) and moving areas across their boundaries (moves.h).
#ifndef OCCAM_REGIONS_H
#define OCCAM_REGIONS_H

#include "base/random.h"
#include "regions/map.h"

// The map has from `k` areas, and up to `k` pieces. Some regions may be left under the floor.
void find_regions(const area_map *map, size_t k, size_t starts, stream random, int *labels);

#endif
