// The way in to the algorithms of links.h. tree_route() in R/hclust.R chooses among them.
#ifndef OCCAM_ROUTE_H
#define OCCAM_ROUTE_H

#include "trees/links.h"

typedef enum { ROUTE_STORED, ROUTE_ROUNDS, ROUTE_CENTERS, ROUTE_SPANNING, ROUTE_DIVISIVE } route;

// False if some distance is not finite. The masses and the points are overwritten.
// `room` is for link_in_rounds().
bool link_rows(pairwise *source, linkage method, route way, double *masses, size_t room,
               merges out);

#endif
