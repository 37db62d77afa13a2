// The shapes that a discovered feature is made of, and the sums that propose them.
#include "simd/vector.h"

KERNEL void multiply_band(const double *x, size_t count, double lower, double upper,
                          const double *by, double *out) {
  for (size_t i = 0; i < count; i += LANES) {
    const vector values = load(x + i);
    store(out + i, only(values > lower, only(values <= upper, by ? load(by + i) : splat(1))));
  }
}

KERNEL void multiply_slope(const double *x, size_t count, double lower, double upper,
                           const double *by, double *out) {
  const double rise = 1 / (upper - lower);
  for (size_t i = 0; i < count; i += LANES) {
    const vector line = vector_min(vector_max((load(x + i) - lower) * rise, splat(0)), splat(1));
    store(out + i, by ? line * load(by + i) : line);
  }
}

KERNEL void multiply_group(const int *codes, size_t count, uint64_t members, const double *by,
                           double *out) {
  for (size_t i = 0; i < count; i += LANES) {
    const lane_bits places =
        __builtin_convertvector(*(const lane_integers *)(codes + i), lane_bits);
    const lane_bits marks = ((lane_bits){0} + members) >> places & 1;
    store(out + i, only((mask)-marks, by ? load(by + i) : splat(1)));
  }
}

KERNEL void clear_gaps(const int *codes, size_t count, int *out) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    const lane_integers some = *(const lane_integers *)(codes + i);
    *(lane_integers *)(out + i) = some & (some > 0);
  }
  for (; i < count; i++) out[i] = codes[i] > 0 ? codes[i] : 0;
}

KERNEL void take_logs(const double *x, size_t count, double shift, double *out) {
  for (size_t i = 0; i < count; i += LANES) {
    store(out + i, vector_log(vector_max(load(x + i) + shift, splat(1e-305))));
  }
}

KERNEL void tally_rows(const double *rows, const int *codes, size_t count, double *sums) {
  for (size_t i = 0; i < count; i++, rows += TALLY_WIDTH) {
    double *to = sums + (size_t)codes[i] * TALLY_WIDTH;
    UNROLLED_FOR (int j = 0; j < TALLY_WIDTH; j += LANES)
      store(to + j, load(to + j) + load(rows + j));
  }
}

KERNEL void spread_rows(const double *values, const double *g, const double *h, size_t count,
                        double *rows) {
  for (size_t i = 0; i < count; i++, rows += TALLY_WIDTH) {
    UNROLLED_FOR (size_t j = 0; j < TALLIED; j += LANES) {
      vector u = {0};
      UNROLLED_FOR (size_t lane = 0; lane < LANES; lane++) u[lane] = values[(j + lane) * count + i];
      store(rows + j, g[i] * u);
      store(rows + TALLIED + j, h[i] * u);
      store(rows + (size_t)2 * TALLIED + j, h[i] * u * u);
    }
  }
}
