// What feeds a tile of distances, and what reduces one.
#include "simd/vector.h"

// A partial vector repeats the last row.
KERNEL void gather_points(const double *matrix, size_t depth, const int *rows, size_t count,
                          double *panels) {
  for (size_t i = 0; i < count; i += LANES) {
    const double *from[LANES];
    UNROLLED_FOR (size_t lane = 0; lane < LANES; lane++) {
      from[lane] = matrix + rows[size_min(i + lane, count - 1)] * depth;
    }
    double *to = panels + i / PANEL * PANEL * depth + i % PANEL;
    for (size_t j = 0; j < depth; j++) {
      vector values = {0};
      UNROLLED_FOR (size_t lane = 0; lane < LANES; lane++) values[lane] = from[lane][j];
      store(to + j * PANEL, values);
    }
  }
}

KERNEL void fold_minima(const double *tile, size_t stride, span rows, size_t panels,
                        column_minima minima) {
  for (size_t j = 0; j < panels * PANEL; j += LANES) {
    const bool fresh = rows.first == 0;
    vector least = fresh ? splat(INFINITY) : load(minima.least + j);
    vector second = fresh ? splat(INFINITY) : load(minima.second + j);
    vector where = fresh ? splat(0) : load_integers(minima.row + j);
    vector row = splat((double)rows.first);
    for (size_t i = 0; i < rows.count; i++, row += 1) {
      const vector values = load(tile + i * stride + j);
      const mask nearer = values < least;
      second = vector_min(vector_max(least, values), second);
      where = vector_max(where, only(nearer, row));
      least = pick(nearer, values, least);
    }
    store(minima.least + j, least);
    store(minima.second + j, second);
    *(lane_integers *)(minima.row + j) = __builtin_convertvector(where, lane_integers);
  }
}

KERNEL unsigned mark_within(const double *tile, size_t rows, const double *row_limits,
                            const double *column_limits, unsigned *marks) {
  unsigned all = 0;
  for (size_t i = 0; i < rows; i++, tile += PANEL) {
    unsigned bits = 0;
    UNROLLED_FOR (int j = 0; j < PANEL; j += LANES) {
      vector limit = splat(row_limits[i]);
      if (column_limits) limit = vector_max(load(column_limits + j), limit);
      bits |= at_most(load(tile + j), limit) << j;
    }
    all |= marks[i] = bits;
  }
  return all;
}

KERNEL void fold_tile(const double *tile, const double *row_weights, const double *column_weights,
                      double *totals) {
  for (size_t i = 0; i < PANEL; i++, tile += PANEL, totals += PANEL) {
    UNROLLED_FOR (int j = 0; j < PANEL; j += LANES) {
      const vector values = load(tile + j), total = load(totals + j);
      store(totals + j, row_weights ? total + values * (load(column_weights + j) * row_weights[i])
                                    : vector_max(values, total));
    }
  }
}

KERNEL void fold_sums(const double *tile, size_t stride, const double *weights, size_t rows,
                      size_t panels, column_sums sums) {
  for (size_t j = 0; j < panels * PANEL; j += LANES) {
    vector sum = load(sums.sum + j), squares = load(sums.squares + j);
    vector low = load(sums.low + j), high = load(sums.high + j);
    for (size_t i = 0; i < rows; i++) {
      const vector values = load(tile + i * stride + j), weighted = values * weights[i];
      sum += weighted;
      squares += weighted * values;
      low = vector_min(values, low);
      high = vector_max(values, high);
    }
    store(sums.sum + j, sum);
    store(sums.squares + j, squares);
    store(sums.low + j, low);
    store(sums.high + j, high);
  }
}

KERNEL void add_clamped(const double *x, size_t panels, double low, double high, double weight,
                        double *below, double *between) {
  const vector zero = splat(0), workspace = splat(high - low);
  for (size_t j = 0; j < panels * PANEL; j += LANES) {
    const vector gap = load(x + j) - low;
    store(below + j, load(below + j) + weight * vector_min(zero, gap));
    store(between + j, load(between + j) + weight * vector_min(vector_max(gap, zero), workspace));
  }
}
