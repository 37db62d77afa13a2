// Moving areas across the boundaries of regions. Every region stays in one piece.
#ifndef OCCAM_MOVES_H
#define OCCAM_MOVES_H

#include "base/random.h"
#include "regions/map.h"

// One worker's room, for a map and any coarser one.
typedef struct mover mover;
mover *new_mover(const area_map *map);

// Makes moves that gain, starting from `count` `areas`, until there are none near a change.
void descend(mover *room, const area_map *map, division *regions, const int *areas, size_t count);

// Simulated annealing. It starts at `heat` times what a typical move would lose, cools over some
// `sweeps` of the map, and ends with a descent.
void anneal(mover *room, const area_map *map, division *regions, double heat, size_t sweeps,
            stream *random);

#endif
