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

INLINE bool logs_ratio(glm_family family) {
  return family.variance == VARIANCE_BINOMIAL || family.variance == VARIANCE_POISSON ||
         family.variance == VARIANCE_NEGATIVE_BINOMIAL;
}

typedef struct {
  vector deviance, pearson, score, root;
} row_terms;

// Without `any`, every outcome is 0, which spares a logarithm.
INLINE row_terms terms_of(glm_family family, glm_link link, vector observed, bool any,
                          vector weight, vector eta) {
  const response at = respond(link, eta);
  const vector error = observed - at.mean;
  const vector own = any && logs_ratio(family) ? log_ratio(observed, at.mean) : splat(0);
  vector variance = splat(1), unit = error * error;
  if (family.variance == VARIANCE_BINOMIAL) {
    variance = at.mean * at.rest;
    unit = 2 * (own + log_ratio(1 - observed, at.rest));
  } else if (family.variance == VARIANCE_POISSON) {
    variance = at.mean;
    unit = 2 * (own - error);
  } else if (family.variance == VARIANCE_GAMMA) {
    variance = at.mean * absolute(at.mean);
    unit = 2 * (error / at.mean - vector_log(observed / at.mean));
  } else if (family.variance == VARIANCE_POWER) {
    const double rest = 2 - family.shape;
    const vector ratio = observed / at.mean, size = vector_pow(at.mean, rest);
    variance = only(at.mean > 0, at.mean * at.mean / size);
    unit =
        2 * size * ((only(ratio > 0, vector_pow(ratio, rest)) - 1) / rest - ratio + 1) / (rest - 1);
  } else if (family.variance == VARIANCE_NEGATIVE_BINOMIAL) {
    const double theta = family.shape;
    variance = only(at.mean > 0, at.mean + at.mean * at.mean / theta);
    unit = 2 * (own - (observed + theta) * log_one_plus(error / (at.mean + theta)));
  }
  const vector precision = weight / variance;
  return (row_terms){only(weight > 0, pick(variance > 0, weight * unit, splat(NAN))),
                     only(weight > 0, precision * error * error), precision * error * at.slope,
                     vector_sqrt(precision) * absolute(at.slope)};
}

// Most policies have no claim, and in this model their terms need no logarithm or division.
INLINE bool is_frequency(glm_family family, glm_link link) {
  return family.variance == VARIANCE_POISSON && link == LINK_LOG;
}

INLINE row_terms unclaimed_terms(vector weight, vector eta) {
  const vector expected = weight * respond(LINK_LOG, eta).mean;
  return (row_terms){2 * expected, expected, -expected, vector_sqrt(expected)};
}

KERNEL misfit glm_terms(glm_family family, glm_link link, const double *y, const double *weights,
                        size_t count, double *eta, double *roots) {
  const bool counts = is_frequency(family, link);
  vector deviance = splat(0), pearson = splat(0);
  for (size_t i = 0; i < count; i += LANES) {
    const size_t some = size_min(LANES, count - i);
    const vector observed = load_some(y + i, some), weight = load_some(weights + i, some),
                 at = load_some(eta + i, some);
    const bool unclaimed = counts && at_most(observed, splat(0)) == (1U << LANES) - 1;
    const row_terms found = unclaimed ? unclaimed_terms(weight, at)
                                      : terms_of(family, link, observed, true, weight, at);
    deviance += found.deviance;
    pearson += found.pearson;
    store_some(eta + i, some, found.score);
    store_some(roots + i, some, found.root);
  }
  return (misfit){lane_sum(deviance), lane_sum(pearson)};
}

// Room for the eleven models of ten folds.
enum { MODEL_TILE = LANES > 4 ? MAX_MODEL_TILE : 12, MODEL_VECTORS = MODEL_TILE / LANES };

KERNEL void start_models(const double *offsets, size_t count, double *eta) {
  for (size_t i = 0; i < count; i++, eta += MODEL_TILE) {
    UNROLLED_FOR (size_t v = 0; v < MODEL_TILE; v += LANES) store(eta + v, splat(offsets[i]));
  }
}

KERNEL void predict_models(model_column from, const double *effects, double *eta) {
  for (size_t i = 0; from.codes && i < from.count; i++, eta += MODEL_TILE) {
    const double *own = effects + (size_t)(from.codes[i] - 1) * MODEL_TILE;
    UNROLLED_FOR (size_t v = 0; v < MODEL_TILE; v += LANES)
      store(eta + v, load(eta + v) + load(own + v));
  }
  if (from.codes) return;
  vector slopes[MODEL_VECTORS];
  UNROLLED_FOR (size_t v = 0; v < MODEL_VECTORS; v++) slopes[v] = load(effects + v * LANES);
  for (size_t i = 0; i < from.count; i++, eta += MODEL_TILE) {
    const vector value = splat(from.numbers[i]);
    UNROLLED_FOR (size_t v = 0; v < MODEL_VECTORS; v++)
      store(eta + v * LANES, load(eta + v * LANES) + value * slopes[v]);
  }
}

INLINE void score_row(glm_family family, glm_link link, double y, bool unclaimed, double weight,
                      double *eta, vector *deviances) {
  UNROLLED_FOR (size_t v = 0; v < MODEL_VECTORS; v++) {
    const vector at = load(eta + v * LANES);
    const row_terms found = unclaimed ? unclaimed_terms(splat(weight), at)
                                      : terms_of(family, link, splat(y), y != 0, splat(weight), at);
    deviances[v] += found.deviance;
    store(eta + v * LANES, found.score);
  }
}

KERNEL void score_models(glm_family family, glm_link link, const double *y, const double *weights,
                         size_t count, double *eta, double *deviances) {
  const bool counts = is_frequency(family, link);
  vector sums[MODEL_VECTORS] = {{0}};
  for (size_t i = 0; i < count; i++, eta += MODEL_TILE) {
    if (counts && y[i] == 0) {
      score_row(family, link, 0, true, weights[i], eta, sums);
    } else {
      score_row(family, link, y[i], false, weights[i], eta, sums);
    }
  }
  UNROLLED_FOR (size_t v = 0; v < MODEL_VECTORS; v++) store(deviances + v * LANES, sums[v]);
}

KERNEL void sum_scores(model_column from, const double *scores, double *sums) {
  for (size_t i = 0; from.codes && i < from.count; i++, scores += MODEL_TILE) {
    double *own = sums + (size_t)(from.codes[i] - 1) * MODEL_TILE;
    UNROLLED_FOR (size_t v = 0; v < MODEL_TILE; v += LANES)
      store(own + v, load(own + v) + load(scores + v));
  }
  if (from.codes) return;
  vector totals[MODEL_VECTORS];
  UNROLLED_FOR (size_t v = 0; v < MODEL_VECTORS; v++) totals[v] = load(sums + v * LANES);
  for (size_t i = 0; i < from.count; i++, scores += MODEL_TILE) {
    const vector value = splat(from.numbers[i]);
    UNROLLED_FOR (size_t v = 0; v < MODEL_VECTORS; v++)
      totals[v] += value * load(scores + v * LANES);
  }
  UNROLLED_FOR (size_t v = 0; v < MODEL_VECTORS; v++) store(sums + v * LANES, totals[v]);
}
