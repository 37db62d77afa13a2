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

// The `count` pairs from `first`, at most LANES. Returns their errors.
INLINE vector pull_lanes(pulled_point point, size_t rank, size_t first, size_t count,
                         double *sums) {
  static const double lanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
  vector squares = splat(0);
#pragma GCC unroll 2
  for (size_t j = 0; j < rank; j++) {
    const vector along = point.own[j] - load_some(point.others + j * point.stride + first, count);
    squares += along * along;
  }
  const vector target = load_some(point.targets + first, count);
  const vector distance = count == LANES ? vector_sqrt(squares)
                                         : only(load(lanes) < (double)count, vector_sqrt(squares));
  const vector gap = distance - target;
  const vector weighted = point.sammon ? only(target > 0, gap / target) : gap;
  const vector strength = only(distance > 0, weighted / distance);
#pragma GCC unroll 2
  for (size_t j = 0; j < rank; j++) {
    const size_t at = j * point.stride + first;
    const vector pull = strength * (point.own[j] - load_some(point.others + at, count));
    store_some(point.gradient + at, count, load_some(point.gradient + at, count) - pull);
    store(sums + j * LANES, load(sums + j * LANES) + pull);
  }
  return weighted * gap;
}

// One loop lets the sums and the reading of targets go on during each root and division.
INLINE double pull_in_rank(pulled_point point, size_t rank, double *sums) {
#pragma GCC unroll 2
  for (size_t j = 0; j < rank; j++) store(sums + j * LANES, splat(0));
  vector errors = splat(0);
  size_t i = 0;
  for (; i + LANES <= point.count; i += LANES) errors += pull_lanes(point, rank, i, LANES, sums);
  errors += pull_lanes(point, rank, i, point.count - i, sums);
#pragma GCC unroll 2
  for (size_t j = 0; j < rank; j++) sums[j] = lane_sum(load(sums + j * LANES));
  return lane_sum(errors);
}

// In a plane the loops over the axes unroll, and the point and its sums stay in registers.
KERNEL double pull_point(const pulled_point *point, double *sums) {
  if (point->rank != 2) return pull_in_rank(*point, point->rank, sums);
  pulled_point plane = *point;
  double held[2 * LANES];
  plane.own = (const double[]){point->own[0], point->own[1]};
  const double errors = pull_in_rank(plane, 2, held);
  sums[0] = held[0];
  sums[1] = held[1];
  return errors;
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
