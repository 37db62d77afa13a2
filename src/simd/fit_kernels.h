// The inner loops of single methods: sparse products, stress and NMF.
#include "simd/vector.h"

// `vectors` is constant where this is inlined. Two sums for each vector hide the
// latency of adding.
INLINE void sum_line(const int *places, const double *values, size_t count, const double *by,
                     size_t width, int vectors, double *out) {
  vector even[16 / LANES] = {{0}}, odd[16 / LANES] = {{0}};
  size_t at = 0;
  for (; at + 2 <= count; at += 2) {
    const double *first = by + places[at] * width, *second = by + places[at + 1] * width;
    UNROLLED_FOR (int v = 0; v < vectors; v++) {
      even[v] += values[at] * load(first + (size_t)v * LANES);
      odd[v] += values[at + 1] * load(second + (size_t)v * LANES);
    }
  }
  UNROLLED_FOR (int v = 0; v < vectors; v++) {
    if (at < count) even[v] += values[at] * load(by + places[at] * width + (size_t)v * LANES);
    store(out + (size_t)v * LANES, even[v] + odd[v]);
  }
}

KERNEL void sum_lines(const int *starts, size_t lines, const int *places, const double *values,
                      const double *by, size_t width, double *out) {
  for (size_t line = 0; line < lines; line++, out += width) {
    const size_t first = starts[line], count = starts[line + 1] - first;
    size_t j = 0;
    for (; j + 16 <= width; j += 16)
      sum_line(places + first, values + first, count, by + j, width, 16 / LANES, out + j);
    if (j < width)
      sum_line(places + first, values + first, count, by + j, width, 8 / LANES, out + j);
  }
}

KERNEL void shift_rows(double *values, size_t rows, size_t width, const double *shift,
                       const double *before, const double *factors, const double *after,
                       double *sums) {
  for (size_t j = 0; j < width; j += LANES) {
    const vector offset = load(shift + j);
    vector sum = splat(0);
    for (size_t i = 0; i < rows; i++) {
      const vector value = (load(values + i * width + j) - before[i] * offset) * factors[i];
      store(values + i * width + j, value);
      sum += after[i] * value;
    }
    store(sums + j, sum);
  }
}

INLINE vector stress_term(vector target, vector distance, bool sammon, vector *errors) {
  const vector gap = distance - target;
  const vector weighted = sammon ? only(target > 0, gap / target) : gap;
  *errors += weighted * gap;
  return only(distance > 0, weighted / distance);
}

KERNEL double stress_terms(const double *targets, size_t count, bool sammon, double *distances) {
  vector errors = splat(0);
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    store(distances + i, stress_term(load(targets + i), load(distances + i), sammon, &errors));
  }
  const size_t rest = count - i;
  store_some(
      distances + i, rest,
      stress_term(load_some(targets + i, rest), load_some(distances + i, rest), sammon, &errors));
  return lane_sum(errors);
}

KERNEL double add_pulls(const double *strengths, double own, const double *others, size_t count,
                        double *gradient) {
  vector sums = splat(0);
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    const vector pull = load(strengths + i) * (own - load(others + i));
    store(gradient + i, load(gradient + i) - pull);
    sums += pull;
  }
  double sum = lane_sum(sums);
  for (; i < count; i++) {
    const double pull = strengths[i] * (own - others[i]);
    gradient[i] -= pull;
    sum += pull;
  }
  return sum;
}

KERNEL void sweep_nonnegative(const double *gram, size_t rank, const double *products, double *x) {
  enum { VECTORS = 4 };
  for (size_t i = 0; i < STRIP; i += VECTORS * LANES) {
    for (size_t k = 0; k < rank; k++) {
      const double *column = gram + k * rank;
      if (!(column[k] > 0)) continue;
      const double step = 1 / column[k];
      vector slopes[VECTORS];
      UNROLLED_FOR (size_t v = 0; v < VECTORS; v++)
        slopes[v] = load(products + k * STRIP + i + v * LANES);
      for (size_t j = 0; j < rank; j++) {
        UNROLLED_FOR (size_t v = 0; v < VECTORS; v++)
          slopes[v] -= column[j] * load(x + j * STRIP + i + v * LANES);
      }
      UNROLLED_FOR (size_t v = 0; v < VECTORS; v++) {
        double *own = x + k * STRIP + i + v * LANES;
        store(own, vector_max(load(own) + slopes[v] * step, splat(0)));
      }
    }
  }
}

KERNEL void extrapolate(const double *now, const double *before, double momentum, size_t count,
                        double *out) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    store(out + i,
          vector_max(load(now + i) + momentum * (load(now + i) - load(before + i)), splat(0)));
  }
  for (; i < count; i++) out[i] = real_max(now[i] + momentum * (now[i] - before[i]), 0);
}
