#include "model/tweedie.h"

#include <math.h>

#include "base/sizes.h"

enum { TABULATED = 128 };
// A term this far below the largest, in logarithms, adds nothing.
static const double NEGLIGIBLE = -30;

typedef struct {
  double shape; // of each claim's gamma distribution
  double divisors[TABULATED];
} series;

static double divisor(double shape, double claims) {
  return lgamma(claims + 1) + lgamma(claims * shape);
}

static double term(const series *sum, double slope, double claims) {
  return claims * slope -
         (claims < TABULATED ? sum->divisors[(int)claims] : divisor(sum->shape, claims));
}

// Sums over the number of claims, outward from the likeliest. A wide peak is smooth,
// so every few terms stand for those between.
double tweedie_series(const double *y, const double *weights, size_t rows, double dispersion,
                      double power) {
  series sum = {.shape = (2 - power) / (power - 1)};
  for (int claims = 1; claims < TABULATED; claims++)
    sum.divisors[claims] = divisor(sum.shape, claims);
  const double constant = sum.shape * log(power - 1) + log(2 - power);
  double total = 0;
  for (size_t i = 0; i < rows; i++) {
    const double amount = log(y[i]), scale = log(dispersion / weights[i]);
    const double slope = sum.shape * amount - (1 + sum.shape) * scale - constant;
    const double peak =
        real_min(real_max(round(exp((2 - power) * amount - scale) / (2 - power)), 1), 1e12);
    const double stride = real_max(floor(sqrt(peak * (power - 1)) / 2), 1),
                 top = term(&sum, slope, peak);
    double terms = 1;
    for (int side = -1; side <= 1; side += 2) {
      double height = 0;
      for (int step = 1; height > NEGLIGIBLE && step < 200 && peak + side * step * stride >= 1;
           step++) {
        height = term(&sum, slope, peak + side * step * stride) - top;
        terms += exp(height);
      }
    }
    total += top + log(terms * stride) - amount;
  }
  return total;
}
