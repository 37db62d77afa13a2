// Joining two neighbouring regions, and cutting the whole or another region in two.
#ifndef OCCAM_RECUT_H
#define OCCAM_RECUT_H

#include "base/random.h"
#include "regions/map.h"

// One worker's room, for a map and any coarser one.
typedef struct cutter cutter;
cutter *new_cutter(const area_map *map);

// Changes the labels alone. Gives the areas of the region that was cut, or none if nothing changed.
size_t recut(cutter *room, const area_map *map, division *regions, stream *random,
             const int **areas);

#endif
