// A ridge function of a projection t with mean 0 and variance 1: a straight line
// plus a cubic spline. The spline's knots are evenly spaced in a squashed t, so
// the same ones serve any data, and far out only the line goes on.
#ifndef OCCAM_RIDGE_H
#define OCCAM_RIDGE_H

#include <math.h>

#include "base/sizes.h"

// The coefficients are the splines', then the line's slope.
enum { RIDGE_INTERVALS = 24, RIDGE_SPLINES = RIDGE_INTERVALS + 3, RIDGE_SIZE = RIDGE_SPLINES + 1 };

typedef struct {
  size_t first; // of the four splines that are not zero
  double splines[4];
  double value, slope;
} ridge_point;

static inline ridge_point ridge_at(const double *coefficients, double t) {
  const double inverse = 1 / sqrt(9 + t * t), half = RIDGE_INTERVALS / 2.0;
  const double place = real_min(real_max(half * (1 + t * inverse), 0), RIDGE_INTERVALS - 1e-9);
  const size_t first = (size_t)place;
  const double u = place - (double)first, v = 1 - u, *c = coefficients + first;
  ridge_point at = {
      first,
      {v * v * v / 6, 2.0 / 3 - u * u * (1 - u / 2), 2.0 / 3 - v * v * (1 - v / 2), u * u * u / 6},
      0,
      0};
  const double rise =
      (c[1] - c[0]) * v * v / 2 + (c[2] - c[1]) * (0.5 + u * v) + (c[3] - c[2]) * u * u / 2;
  at.value = coefficients[RIDGE_SPLINES] * t;
  for (size_t s = 0; s < 4; s++) at.value += c[s] * at.splines[s];
  at.slope = coefficients[RIDGE_SPLINES] + rise * half * 9 * inverse * inverse * inverse;
  return at;
}

#endif
