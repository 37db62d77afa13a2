#ifndef OCCAM_PAIRING_H
#define OCCAM_PAIRING_H

#include "trees/clustering.h"

// Merges singletons until few clusters are left, and at most `room`. It stops short if the bounds
// prove too weak. The points must be numbers without gaps, under a convex distance.
void pair_by_bounds(const points *set, clustering *groups, size_t room, merges out);

#endif
