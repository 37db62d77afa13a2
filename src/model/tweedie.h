// The part of a compound Poisson's density that does not involve its mean (Dunn and Smyth 2005).
#ifndef OCCAM_TWEEDIE_H
#define OCCAM_TWEEDIE_H

#include <stddef.h>

// The sum of its logarithms, for positive amounts and a power between 1 and 2. A
// weight divides the dispersion.
double tweedie_series(const double *y, const double *weights, size_t rows, double dispersion,
                      double power);

#endif
