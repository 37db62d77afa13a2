// Matrix products on packed blocks. R often has only the reference BLAS, which
// is some thirty times slower at these.
#include "simd/vector.h"

enum {
  CROSS_A = REGISTERS == 32 ? 4 : 3,
  CROSS_B = REGISTERS == 32 ? 6 : 4,
  PRODUCT_VECTORS = REGISTERS == 32 ? 4 : 2,
  PRODUCT_ROWS = PRODUCT_VECTORS * LANES,
  PRODUCT_COLUMNS = 6
};

// The left-hand side: a packed block, or else `runs`. The flags are constants where a tile is
// inlined.
typedef struct {
  const double *packed;
  const column_run *runs;
  bool in_place, fetches;
} left_side;

INLINE column_run left_column(left_side a, size_t index, size_t stride) {
  return a.in_place ? a.runs[index] : (column_run){a.packed + index * stride, NULL, 0};
}

INLINE vector load_left(left_side a, column_run from, size_t row, bool starts_line) {
  if (a.fetches && starts_line) __builtin_prefetch(from.ahead + row, 0, 2);
  return a.in_place ? load(from.values + row) - from.center : load(from.values + row);
}

// A tile at the edge repeats its last column, and stores only the real ones.
INLINE void cross_tile(left_side a, size_t a_left, const double *b, size_t b_left, size_t rows,
                       size_t stride, double *out) {
  column_run a_column[CROSS_A];
  const double *b_column[CROSS_B];
  vector sums[CROSS_B][CROSS_A];
  UNROLLED_FOR (size_t i = 0; i < CROSS_A; i++)
    a_column[i] = left_column(a, size_min(i, a_left - 1), stride);
  UNROLLED_FOR (size_t j = 0; j < CROSS_B; j++) {
    b_column[j] = b + size_min(j, b_left - 1) * stride;
    UNROLLED_FOR (size_t i = 0; i < CROSS_A; i++) sums[j][i] = splat(0);
  }
  for (size_t row = 0; row < rows; row += LANES) {
    vector left[CROSS_A];
    UNROLLED_FOR (size_t i = 0; i < CROSS_A; i++) left[i] = load_left(a, a_column[i], row, true);
    UNROLLED_FOR (size_t j = 0; j < CROSS_B; j++) {
      const vector right = rounded(load(b_column[j] + row)); // one load, not one for each use
      UNROLLED_FOR (size_t i = 0; i < CROSS_A; i++) sums[j][i] += left[i] * right;
    }
  }
  UNROLLED_FOR (size_t j = 0; j < CROSS_B; j++) {
    UNROLLED_FOR (size_t i = 0; i < CROSS_A; i++) {
      if (i < a_left && j < b_left) out[i + j * stride] += lane_sum(sums[j][i]);
    }
  }
}

KERNEL void add_cross(const double *a, size_t a_columns, const double *b, size_t b_columns,
                      size_t rows, size_t stride, bool lower, double *out) {
  for (size_t j = 0; j < b_columns; j += CROSS_B) {
    for (size_t i = lower ? j : 0; i < a_columns; i += CROSS_A) {
      cross_tile((left_side){.packed = a + i * stride}, a_columns - i, b + j * stride,
                 b_columns - j, rows, stride, out + i + j * stride);
    }
  }
}

KERNEL void add_cross_in_place(const column_run *a, size_t a_columns, const double *b,
                               size_t b_columns, size_t rows, size_t stride, double *out) {
  for (size_t i = 0; i < a_columns; i += CROSS_A) {
    cross_tile((left_side){NULL, a + i, true, true}, a_columns - i, b, b_columns, rows, stride,
               out + i);
    for (size_t j = CROSS_B; j < b_columns; j += CROSS_B) {
      cross_tile((left_side){NULL, a + i, true, false}, a_columns - i, b + j * stride,
                 b_columns - j, rows, stride, out + i + j * stride);
    }
  }
}

// `width` is a constant, of at most PRODUCT_COLUMNS.
INLINE void product_tile(left_side a, size_t row, size_t depth, strided b, size_t width,
                         size_t left, size_t stride, double *out) {
  const double *b_column[PRODUCT_COLUMNS];
  vector sums[PRODUCT_COLUMNS][PRODUCT_VECTORS];
  UNROLLED_FOR (size_t j = 0; j < width; j++) {
    b_column[j] = b.values + size_min(j, left - 1) * b.across;
    UNROLLED_FOR (size_t i = 0; i < PRODUCT_VECTORS; i++) {
      sums[j][i] = load(out + i * LANES + size_min(j, left - 1) * stride);
    }
  }
  for (size_t inner = 0; inner < depth; inner++) {
    vector column[PRODUCT_VECTORS];
    UNROLLED_FOR (size_t i = 0; i < PRODUCT_VECTORS; i++) {
      column[i] = load_left(a, left_column(a, inner, stride), row + i * LANES, i * LANES % 8 == 0);
    }
    UNROLLED_FOR (size_t j = 0; j < width; j++) {
      const vector factor = splat(b_column[j][inner * b.down]);
      UNROLLED_FOR (size_t i = 0; i < PRODUCT_VECTORS; i++) sums[j][i] += column[i] * factor;
    }
  }
  UNROLLED_FOR (size_t j = 0; j < width; j++) {
    UNROLLED_FOR (size_t i = 0; i < PRODUCT_VECTORS; i++) {
      store(out + i * LANES + size_min(j, left - 1) * stride, sums[j][i]);
    }
  }
}

KERNEL void add_product(const double *a, size_t rows, size_t depth, strided b, size_t columns,
                        size_t stride, bool lower, double *out) {
  for (size_t i = 0; i < rows; i += PRODUCT_ROWS) {
    const size_t needed = lower ? size_min(columns, i + PRODUCT_ROWS) : columns;
    for (size_t j = 0; j < needed; j += PRODUCT_COLUMNS) {
      const strided part = {b.values + j * b.across, b.down, b.across};
      product_tile((left_side){.packed = a}, i, depth, part, PRODUCT_COLUMNS, columns - j, stride,
                   out + i + j * stride);
    }
  }
}

KERNEL void add_product_in_place(const column_run *a, size_t rows, size_t depth, strided b,
                                 size_t columns, size_t stride, double *out) {
  for (size_t i = 0; i < rows; i += PRODUCT_ROWS) {
    product_tile((left_side){NULL, a, true, true}, i, depth, b, IN_PLACE_COLUMNS, columns, stride,
                 out + i);
    for (size_t j = IN_PLACE_COLUMNS; j < columns; j += IN_PLACE_COLUMNS) {
      const strided part = {b.values + j * b.across, b.down, b.across};
      product_tile((left_side){NULL, a, true, false}, i, depth, part, IN_PLACE_COLUMNS, columns - j,
                   stride, out + i + j * stride);
    }
  }
}

KERNEL void update_symmetric(double *column, size_t count, const double *v, const double *w,
                             const double *next, double *out) {
  const double v0 = v[0], w0 = w[0], next0 = next[0];
  vector sums = splat(0);
  column[0] -= 2 * v0 * w0;
  double sum = column[0] * next0;
  size_t i = 1;
  for (; i + LANES <= count; i += LANES) {
    const vector updated = load(column + i) - load(v + i) * w0 - load(w + i) * v0;
    store(column + i, updated);
    store(out + i, load(out + i) + updated * next0);
    sums += updated * load(next + i);
  }
  for (; i < count; i++) {
    column[i] = column[i] - v[i] * w0 - w[i] * v0;
    out[i] += column[i] * next0;
    sum += column[i] * next[i];
  }
  out[0] += sum + lane_sum(sums);
}

// Adds along the entries, a vector at a time, and then turns the sums over.
KERNEL void sum_lookups(const lookup *lookups, size_t count, span rows, span columns, size_t stride,
                        double *out) {
  enum { WIDE = 64 };
  double sums[LANES][WIDE];
  for (size_t first = 0; first < columns.count; first += WIDE) {
    const size_t wide = size_min(WIDE, columns.count - first);
    for (size_t i = 0; i < rows.count; i += LANES) {
      for (const lookup *from = lookups; from < lookups + count; from++) {
        for (size_t lane = 0; lane < LANES; lane++) {
          const size_t code = from->codes[rows.first + size_min(i + lane, rows.count - 1)];
          const double *entry = from->entries + (code - 1) * from->width + columns.first + first;
          for (size_t j = 0; j < wide; j += LANES) {
            store(sums[lane] + j,
                  from == lookups ? load(entry + j) : load(sums[lane] + j) + load(entry + j));
          }
        }
      }
      for (size_t j = 0; j < wide; j++) {
        vector column = {0};
        UNROLLED_FOR (size_t lane = 0; lane < LANES; lane++) column[lane] = sums[lane][j];
        store(out + i + (first + j) * stride, column);
      }
    }
  }
}
