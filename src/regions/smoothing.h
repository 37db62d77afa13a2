#ifndef OCCAM_SMOOTHING_H
#define OCCAM_SMOOTHING_H

#include "regions/map.h"

// For each of some `columns` of `totals`, the rates r for which, in every area,
//   (mass + stiffness * neighbours) * r = total + stiffness * the sum of the neighbours' r.
// So an area's rate blends its own with its neighbours' mean, by credibility. The residual
// is about `tolerance` times the totals.
void smooth_rates(graph borders, const double *mass, double stiffness, const double *totals,
                  size_t columns, double tolerance, double *rates);

#endif
