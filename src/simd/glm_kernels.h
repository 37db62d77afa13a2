// A GLM's mean, deviance and working values. Means are held away from the ends of
// their range as R's families hold them.
#include <float.h>

#include "simd/vector.h"

typedef struct {
  vector mean, rest, slope; // `rest` is 1 - mean, without the cancellation
} response;

INLINE vector at_least_epsilon(vector x) { return vector_max(x, splat(DBL_EPSILON)); }

INLINE response respond(glm_link link, vector eta) {
  if (link == LINK_IDENTITY) return (response){eta, 1 - eta, splat(1)};
  if (link == LINK_INVERSE) return (response){1 / eta, 1 - 1 / eta, -1 / (eta * eta)};
  if (link == LINK_SQRT)
    return (response){pick(eta > 0, eta * eta, splat(-1)), 1 - eta * eta, 2 * eta};
  response at = {{0}, {0}, {0}};
  const vector rate =
      vector_exp(vector_min(link == LINK_PROBIT ? -eta * eta / 2 : eta, splat(700)));
  if (link == LINK_LOG) return (response){at_least_epsilon(rate), 1 - rate, at_least_epsilon(rate)};
  if (link == LINK_LOGIT) {
    at.rest = 1 / (1 + rate);
    at.mean = rate * at.rest;
    at.slope = at.mean * at.rest;
  } else if (link == LINK_CLOGLOG) {
    at.rest = vector_exp(-rate);
    at.mean = pick(rate < 1e-5, rate - rate * rate / 2, 1 - at.rest);
    at.slope = rate * at.rest;
  } else {
    for (int lane = 0; lane < LANES; lane++) {
      const double tail = erfc(fabs(eta[lane]) * M_SQRT1_2) / 2;
      at.mean[lane] = eta[lane] < 0 ? tail : 1 - tail;
      at.rest[lane] = eta[lane] < 0 ? 1 - tail : tail;
    }
    at.slope = rate * (M_2_SQRTPI * M_SQRT1_2 / 2);
  }
  return (response){at_least_epsilon(at.mean), at_least_epsilon(at.rest),
                    at_least_epsilon(at.slope)};
}

// y log(y / mean), which is 0 at y = 0.
INLINE vector log_ratio(vector y, vector mean) { return only(y > 0, y * vector_log(y / mean)); }

// Exact for small x too, since the rounding of the sum divides out.
INLINE vector log_one_plus(vector x) {
  const vector sum = 1 + x;
  return pick(sum == 1, x, vector_log(sum) * x / (sum - 1));
}

KERNEL misfit glm_terms(glm_family family, glm_link link, const double *y, const double *weights,
                        size_t count, double *eta, double *roots) {
  vector deviance = splat(0), pearson = splat(0);
  for (size_t i = 0; i < count; i += LANES) {
    const size_t some = size_min(LANES, count - i);
    const vector observed = load_some(y + i, some), weight = load_some(weights + i, some);
    const response at = respond(link, load_some(eta + i, some));
    const vector error = observed - at.mean;
    vector variance = splat(1), unit = error * error;
    if (family.variance == VARIANCE_BINOMIAL) {
      variance = at.mean * at.rest;
      unit = 2 * (log_ratio(observed, at.mean) + log_ratio(1 - observed, at.rest));
    } else if (family.variance == VARIANCE_POISSON) {
      variance = at.mean;
      unit = 2 * (log_ratio(observed, at.mean) - error);
    } else if (family.variance == VARIANCE_GAMMA) {
      variance = at.mean * absolute(at.mean);
      unit = 2 * (error / at.mean - vector_log(observed / at.mean));
    } else if (family.variance == VARIANCE_POWER) {
      const double rest = 2 - family.shape;
      const vector ratio = observed / at.mean, size = vector_pow(at.mean, rest);
      variance = only(at.mean > 0, at.mean * at.mean / size);
      unit = 2 * size * ((only(ratio > 0, vector_pow(ratio, rest)) - 1) / rest - ratio + 1) /
             (rest - 1);
    } else if (family.variance == VARIANCE_NEGATIVE_BINOMIAL) {
      const double theta = family.shape;
      variance = only(at.mean > 0, at.mean + at.mean * at.mean / theta);
      unit = 2 * (log_ratio(observed, at.mean) -
                  (observed + theta) * log_one_plus(error / (at.mean + theta)));
    }
    const vector precision = weight / variance;
    deviance += only(weight > 0, pick(variance > 0, weight * unit, splat(NAN)));
    pearson += only(weight > 0, precision * error * error);
    store_some(eta + i, some, precision * error * at.slope);
    store_some(roots + i, some, vector_sqrt(precision) * absolute(at.slope));
  }
  return (misfit){lane_sum(deviance), lane_sum(pearson)};
}
