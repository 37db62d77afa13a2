// Single passes over arrays.
#include <float.h>
#include <string.h>

#include "simd/vector.h"

// Sums keep several vectors going, to hide the latency of each.
enum { CHAINS = 4, STEP = CHAINS * LANES };

KERNEL void to_doubles(const int *x, size_t count, double *out) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    const vector values = load_integers(x + i);
    store(out + i, pick(values == INT32_MIN, splat(NAN), values));
  }
  for (; i < count; i++) out[i] = x[i] == INT32_MIN ? NAN : (double)x[i];
}

KERNEL code_range range_of_codes(const int *x, size_t count) {
  typedef int codes __attribute__((vector_size(LANES * 8), aligned(4), may_alias));
  enum { WIDTH = 2 * LANES };
  code_range range = {INT32_MAX, INT32_MIN};
  codes low = (codes){0} + range.low, high = (codes){0} + range.high;
  size_t i = 0;
  for (; i + WIDTH <= count; i += WIDTH) {
    const codes next = *(const codes *)(x + i);
    low ^= (low ^ next) & (next < low);
    high ^= (high ^ next) & (next > high);
  }
  for (size_t lane = 0; lane < WIDTH; lane++) {
    const bool left = i + lane < count;
    range.low = left && x[i + lane] < range.low ? x[i + lane] : range.low;
    range.high = left && x[i + lane] > range.high ? x[i + lane] : range.high;
    range.low = low[lane] < range.low ? low[lane] : range.low;
    range.high = high[lane] > range.high ? high[lane] : range.high;
  }
  return range;
}

KERNEL void standardize(const double *x, size_t count, double center, double scale, double *out) {
  size_t i = 0;
  if (scale == 1) {
    for (; i + LANES <= count; i += LANES) store(out + i, load(x + i) - center);
  }
  for (; i + LANES <= count; i += LANES) store(out + i, (load(x + i) - center) / scale);
  for (; i < count; i++) out[i] = (x[i] - center) / scale;
}

KERNEL void take_roots(double *x, size_t count) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) store(x + i, vector_sqrt(load(x + i)));
  for (; i < count; i++) x[i] = sqrt(x[i]);
}

KERNEL void multiply_each(const double *x, const double *y, size_t count, double *out) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) store(out + i, load(x + i) * load(y + i));
  for (; i < count; i++) out[i] = x[i] * y[i];
}

KERNEL void take_squares(double *x, size_t count) { multiply_each(x, x, count, x); }

KERNEL void take_powers(const double *x, size_t count, double unit, double power, double *out) {
  for (size_t i = 0; i < count; i += LANES) {
    const size_t some = size_min(LANES, count - i);
    const vector base = load_some(x + i, some) / unit;
    store_some(out + i, some, only(base > 0, vector_pow(base, power)));
  }
}

KERNEL void softmax(double *scores, size_t rows, size_t columns, size_t stride) {
  for (size_t i = 0; i < rows; i += LANES) {
    const size_t count = size_min(LANES, rows - i);
    vector largest = splat(-INFINITY), sum = splat(0);
    for (size_t j = 0; j < columns; j++)
      largest = vector_max(load_some(scores + i + j * stride, count), largest);
    for (size_t j = 0; j < columns; j++) {
      const vector gap = load_some(scores + i + j * stride, count) - largest;
      const vector odds = only(gap > -700, vector_exp(gap));
      store_some(scores + i + j * stride, count, odds);
      sum += odds;
    }
    for (size_t j = 0; j < columns; j++)
      store_some(scores + i + j * stride, count, load_some(scores + i + j * stride, count) / sum);
  }
}

KERNEL void extend_range(const double *x, size_t count, value_range *range) {
  vector low = splat(range->low), high = splat(range->high);
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    low = vector_min(load(x + i), low);
    high = vector_max(load(x + i), high);
  }
  for (int lane = 0; lane < LANES; lane++) {
    *range = (value_range){real_min(low[lane], range->low), real_max(high[lane], range->high)};
  }
  for (; i < count; i++) {
    *range = (value_range){real_min(x[i], range->low), real_max(x[i], range->high)};
  }
}

KERNEL double sum_deviations(const double *x, const double *weights, size_t count, double center,
                             double unit, bool squared) {
  vector sums = splat(0);
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    const vector gap = (load(x + i) - center) * unit;
    sums += (squared ? gap * gap : gap) * (weights ? load(weights + i) : splat(1));
  }
  double sum = lane_sum(sums);
  for (; i < count; i++) {
    const double gap = (x[i] - center) * unit;
    sum += (squared ? gap * gap : gap) * (weights ? weights[i] : 1);
  }
  return sum;
}

KERNEL void add_scaled(double factor, const double *x, size_t count, double *y) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) store(y + i, load(y + i) + factor * load(x + i));
  for (; i < count; i++) y[i] += factor * x[i];
}

INLINE double weighted_sum(bool capped, const double *x, const double *caps, const double *weights,
                           size_t count) {
  vector sums[CHAINS] = {{0}};
  size_t i = 0;
  while (i + STEP <= count) {
    UNROLLED_FOR (int chain = 0; chain < CHAINS; chain++, i += LANES) {
      const vector values = capped ? vector_min(load(x + i), load(caps + i)) : load(x + i);
      sums[chain] += values * load(weights + i);
    }
  }
  for (; i + LANES <= count; i += LANES) {
    sums[0] += (capped ? vector_min(load(x + i), load(caps + i)) : load(x + i)) * load(weights + i);
  }
  double sum = lane_sum(sums[0] + sums[1] + sums[2] + sums[3]);
  for (; i < count; i++) sum += (capped ? real_min(x[i], caps[i]) : x[i]) * weights[i];
  return sum;
}

KERNEL double dot(const double *x, const double *y, size_t count) {
  return weighted_sum(false, x, NULL, y, count);
}

KERNEL double capped_sum(const double *x, const double *caps, const double *weights, size_t count) {
  return weighted_sum(true, x, caps, weights, count);
}

KERNEL void sum_magnitudes(const double *matrix, size_t stride, size_t count, const double *weights,
                           double *out) {
  for (size_t i = 0; i < count; i += 8) {
    vector sums[8 / LANES] = {{0}};
    for (size_t j = 0; j < count; j++) {
      UNROLLED_FOR (size_t v = 0; v < 8 / LANES; v++)
        sums[v] += absolute(load(matrix + i + v * LANES + j * stride)) * weights[j];
    }
    UNROLLED_FOR (size_t v = 0; v < 8 / LANES; v++) store(out + i + v * LANES, sums[v]);
  }
}

KERNEL void segment_costs(const double *base, const double *sums, const double *masses,
                          size_t count, double sum, double mass, double *out) {
  for (size_t i = 0; i < count; i += LANES) {
    const vector gap = sum - load(sums + i);
    store(out + i, load(base + i) - gap * gap / (mass - load(masses + i)));
  }
}

KERNEL void mean_gaps(const double *sums, const double *others, const double *masses, size_t count,
                      double mass, double factor, double *out) {
  for (size_t i = 0; i < count; i += LANES) {
    const vector rest = vector_max(mass - load(masses + i), splat(1e-16 * mass));
    store(out + i, factor * load(others + i) - load(sums + i) / rest);
  }
}

INLINE double penalized(const double *values, const double *penalties, size_t i) {
  return penalties ? values[i] + penalties[i] : values[i];
}

INLINE double least_in(const double *values, const double *penalties, span block) {
  size_t i = block.first;
  double result = INFINITY;
  if (block.count >= LANES) {
    vector least = splat(INFINITY);
    for (; i + LANES <= span_end(block); i += LANES) {
      least =
          vector_min(penalties ? load(values + i) + load(penalties + i) : load(values + i), least);
    }
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++) result = real_min(least[lane], result);
  }
  for (; i < span_end(block); i++) result = real_min(penalized(values, penalties, i), result);
  return result;
}

// Finds the best block by its minimum alone, then looks into that one.
KERNEL size_t position_of_least(const double *values, const double *penalties, size_t count) {
  enum { BLOCK = 128 };
  double least = INFINITY;
  size_t position = 0;
  for (size_t first = 0; first < count; first += BLOCK) {
    const double found = least_in(values, penalties, span_from(first, BLOCK, (span){0, count}));
    if (found < least) {
      least = found;
      position = first;
    }
  }
  while (least < INFINITY && penalized(values, penalties, position) != least) position++;
  return position;
}

// An entry's place is the count of smaller keys, once each key's last bits are its
// position. `size` is a constant, so no loop's length has to be predicted.
INLINE void sort_padded(keyed *entries, size_t count, size_t size) {
  keyed copy[MAX_RANKED];
  _Alignas(64) double keys[MAX_RANKED];
  vector own[MAX_RANKED / LANES], places[MAX_RANKED / LANES];
  memcpy(copy, entries, size * sizeof *copy);
  UNROLLED_FOR (size_t v = 0; v < size / LANES; v++) {
    vector values = {0}, position = {0};
    lane_bits tag = {0};
    UNROLLED_FOR (size_t lane = 0; lane < LANES; lane++) {
      values[lane] = entries[v * LANES + lane].key;
      position[lane] = (double)(tag[lane] = v * LANES + lane);
    }
    values = pick(position < (double)count, vector_min(values, splat(DBL_MAX)), splat(DBL_MAX));
    own[v] = (vector)(((lane_bits)values & ~(uint64_t)(MAX_RANKED - 1)) | tag);
    store(keys + v * LANES, own[v]);
    places[v] = splat(0);
  }
  for (size_t j = 0; j < size; j++) {
    UNROLLED_FOR (size_t v = 0; v < size / LANES; v++)
      places[v] += only(keys[j] < own[v], splat(1));
  }
  int to[MAX_RANKED];
  UNROLLED_FOR (size_t v = 0; v < size / LANES; v++) {
    *(lane_integers *)(to + v * LANES) = __builtin_convertvector(places[v], lane_integers);
  }
  UNROLLED_FOR (size_t j = 0; j < size; j++) entries[to[j]] = copy[j];
}

KERNEL void sort_few(keyed *entries, size_t count) {
  if (count <= MAX_RANKED / 2) {
    sort_padded(entries, count, MAX_RANKED / 2);
  } else if (count <= 3 * MAX_RANKED / 4) {
    sort_padded(entries, count, 3 * MAX_RANKED / 4);
  } else {
    sort_padded(entries, count, MAX_RANKED);
  }
}

// Halving with no branch beats comparing with every cut, once there are a few vectors of them.
KERNEL void find_bins(const double *x, size_t count, const double *cuts, size_t cut_count,
                      int *bins) {
  size_t i = 0;
  for (; cut_count <= 8 * LANES && i + LANES <= count; i += LANES) {
    const vector values = load(x + i);
    vector bin = splat(1);
    for (size_t c = 0; c < cut_count; c++) bin += only(values > cuts[c], splat(1));
    *(lane_integers *)(bins + i) = __builtin_convertvector(bin, lane_integers);
  }
  for (; i < count; i++) {
    size_t below = 0;
    for (size_t left = cut_count; left > 0; left /= 2)
      below += (size_t)(x[i] > cuts[below + (left - 1) / 2]) * ((left + 1) / 2);
    bins[i] = (int)below + 1;
  }
}
