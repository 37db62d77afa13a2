#include "model/dealing.h"

#include <string.h>

#include "base/scratch.h"

void deal_units(const int *sizes, const int *strata, size_t units, const double *shares,
                size_t parts, int *out) {
  double *within = scratch(parts, sizeof *within),
         *overall = scratch_zeroed(parts, sizeof *overall);
  size_t empty = parts;
  for (size_t unit = 0; unit < units; unit++) {
    if (unit == 0 || strata[unit] != strata[unit - 1]) memset(within, 0, parts * sizeof *within);
    size_t best = parts;
    double least = 0;
    for (size_t part = 0; part < parts; part++) {
      if (units - unit == empty && overall[part] > 0) continue; // no part may stay empty
      const double load = (within[part] + 1e-6 * overall[part] + sizes[unit] / 2.0) / shares[part];
      if (best == parts || load < least) {
        best = part;
        least = load;
      }
    }
    empty -= overall[best] == 0;
    within[best] += sizes[unit];
    overall[best] += sizes[unit];
    out[unit] = (int)best;
  }
}
