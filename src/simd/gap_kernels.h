// For tables with gaps: sums over the observed cells, and a small linear system for each row.
#include "simd/vector.h"

KERNEL observed_sums sum_observed(const double *x, const double *weights, size_t count,
                                  double center, double unit) {
  vector mass = {0}, mass_squares = {0}, sum = {0}, squares = {0};
  const double ones[] = {1, 1, 1, 1, 1, 1, 1, 1};
  for (size_t i = 0; i < count; i += LANES) {
    const size_t some = size_min(LANES, count - i);
    const vector values = load_some(x + i, some);
    const vector weight = only(is_number(values), load_some(weights ? weights + i : ones, some));
    const vector gap = only(weight > 0, (values - center) * unit);
    mass += weight;
    mass_squares += weight * weight;
    sum += weight * gap;
    squares += weight * gap * gap;
  }
  return (observed_sums){lane_sum(mass), lane_sum(mass_squares), lane_sum(sum), lane_sum(squares)};
}

KERNEL void add_observed(double weight, const double *x, size_t count, double *sums,
                         double *unobserved) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    const mask known = is_number(load(x + i));
    store(sums + i, load(sums + i) + weight * only(known, load(x + i)));
    if (unobserved) store(unobserved + i, load(unobserved + i) + only(~known, splat(weight)));
  }
  // Gaps fall at random, so a branch would be mispredicted.
  for (; i < count; i++) {
    const mask known = is_number(splat(x[i]));
    sums[i] += weight * only(known, splat(x[i]))[0];
    if (unobserved) unobserved[i] += only(~known, splat(weight))[0];
  }
}

KERNEL void split_gaps(double *x, size_t count, double *present) {
  for (size_t i = 0; i < count; i += LANES) {
    const mask known = is_number(load(x + i));
    store(present + i, only(known, splat(1)));
    store(x + i, only(known, load(x + i)));
  }
}

KERNEL void fill_gaps(const double *x, const double *guesses, size_t count, double center,
                      double scale, double *out) {
  for (size_t i = 0; i < count; i += LANES) {
    const size_t some = size_min(LANES, count - i);
    const vector values = load_some(x + i, some);
    store_some(out + i, some,
               pick(is_number(values), values, center + scale * load_some(guesses + i, some)));
  }
}

// Goodnight's (1979) sweep of one pivot. Sweeping all of them leaves minus the inverse.
INLINE void sweep_pivot(double *matrix, size_t size, size_t rows, size_t pivot) {
  const vector inverse = 1 / load(matrix + packed_cell(pivot, pivot) * rows);
  vector column[MAX_SOLVED];
  for (size_t i = 0; i < size; i++) column[i] = load(matrix + packed_cell(i, pivot) * rows);
  double *cell = matrix;
  for (size_t i = 0; i < size; i++) {
    const vector factor = column[i] * inverse;
    for (size_t j = 0; j <= i; j++, cell += rows) store(cell, load(cell) - factor * column[j]);
  }
  for (size_t i = 0; i < size; i++) {
    store(matrix + packed_cell(i, pivot) * rows, i == pivot ? -inverse : column[i] * inverse);
  }
}

KERNEL void solve_each(double *matrices, size_t size, const double *right, size_t rows,
                       double *out) {
  for (size_t row = 0; row < rows; row += LANES) {
    double *cell = matrices + row;
    for (size_t pivot = 0; pivot < size; pivot++) sweep_pivot(cell, size, rows, pivot);
    vector sums[MAX_SOLVED];
    for (size_t i = 0; i < size; i++) {
      sums[i] = splat(0);
      for (size_t j = 0; j <= i; j++, cell += rows) {
        const vector entry = -load(cell);
        store(cell, entry);
        sums[i] += entry * load(right + row + j * rows);
        if (j < i) sums[j] += entry * load(right + row + i * rows);
      }
    }
    for (size_t i = 0; i < size; i++) store(out + row + i * rows, sums[i]);
  }
}

KERNEL void add_outer_each(const double *vectors, size_t size, size_t rows, double *matrices) {
  for (const double *a = vectors; a < vectors + size * rows; a += rows) {
    for (const double *b = vectors; b <= a; b += rows, matrices += rows) {
      for (size_t row = 0; row < rows; row += LANES) {
        store(matrices + row, load(matrices + row) + load(a + row) * load(b + row));
      }
    }
  }
}
