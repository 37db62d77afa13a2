// A vector of LANES doubles, and what C's operators lack for it.
#ifndef OCCAM_VECTOR_H
#define OCCAM_VECTOR_H

#include <math.h>
#include <stdint.h>

#include "simd/kernels.h"

#define KERNEL static TARGET
#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED_FOR _Pragma("GCC unroll 16") for

typedef double vector __attribute__((vector_size(LANES * 8)));
typedef double unaligned_vector __attribute__((vector_size(LANES * 8), aligned(8), may_alias));
typedef __typeof__((vector){0} < (vector){0}) mask;
typedef int lane_integers __attribute__((vector_size(LANES * 4), aligned(4), may_alias));
typedef uint64_t lane_bits __attribute__((vector_size(LANES * 8)));

INLINE vector load(const double *from) { return *(const unaligned_vector *)from; }
INLINE void store(double *to, vector value) { *(unaligned_vector *)to = value; }
// The first `count` lanes, for the end of an array. The others are 0.
INLINE vector load_some(const double *from, size_t count) {
  if (count == LANES) return load(from);
  vector some = {0};
  for (size_t lane = 0; lane < count; lane++) some[lane] = from[lane];
  return some;
}
INLINE void store_some(double *to, size_t count, vector value) {
  if (count == LANES) {
    store(to, value);
    return;
  }
  for (size_t lane = 0; lane < count; lane++) to[lane] = value[lane];
}
INLINE vector load_integers(const int *from) {
  return __builtin_convertvector(*(const lane_integers *)from, vector);
}
INLINE vector splat(double value) { return value - (vector){0}; }
INLINE vector absolute(vector x) { return (vector)((mask)x & INT64_MAX); }
INLINE vector only(mask where, vector x) { return (vector)(where & (mask)x); }
INLINE vector pick(mask where, vector yes, vector no) {
  return (vector)((where & (mask)yes) | (~where & (mask)no));
}

INLINE mask is_number(vector x) { return x <= INFINITY; }

// Where `a` is NaN, these give `b`.
INLINE vector vector_min(vector a, vector b) { return NATIVE_MIN(a, b); }
INLINE vector vector_max(vector a, vector b) { return NATIVE_MAX(a, b); }
INLINE vector vector_sqrt(vector x) { return NATIVE_SQRT(x); }

// A bit for each lane.
INLINE unsigned at_most(vector a, vector b) { return NATIVE_AT_MOST(a, b); }

// Keeps a product from being fused with the addition that follows it.
INLINE vector rounded(vector x) {
  __asm__("" : VECTOR_REGISTER(x));
  return x;
}

INLINE double lane_sum(vector x) {
  typedef double pair __attribute__((vector_size(16)));
  pair sum = {x[0], x[1]};
  UNROLLED_FOR (int lane = 2; lane < LANES; lane += 2) sum += (pair){x[lane], x[lane + 1]};
  return sum[0] + sum[1];
}

// Adding this puts a small whole number in the low bits of a double.
static const double INTEGER_SHIFT = 0x1.8p52;
static const double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;

// For positive normal x: the series of 2 atanh((m - 1) / (m + 1)), m near 1.
INLINE vector vector_log(vector x) {
  const lane_bits biased = (lane_bits)(x * M_SQRT2) >> 52;
  const vector m = (vector)((lane_bits)x - ((biased - 1023) << 52));
  const vector twos = (vector)(biased + (lane_bits)splat(INTEGER_SHIFT)) - (INTEGER_SHIFT + 1023);
  const vector s = (m - 1) / (m + 1), square = s * s;
  vector series = splat(0);
  UNROLLED_FOR (int odd = 19; odd > 0; odd -= 2) series = series * square + 2.0 / odd;
  return twos * M_LN2 + s * series;
}

// For x up to 700: Taylor's series, after taking out a power of two.
INLINE vector vector_exp(vector x) {
  x = vector_max(x, splat(-700));
  const vector shifted = x * M_LOG2E + INTEGER_SHIFT, twos = shifted - INTEGER_SHIFT;
  const vector rest = x - twos * LN2_HIGH - twos * LN2_LOW;
  double coefficient = 1.0 / 6227020800; // 1 / 13!
  vector series = splat(coefficient);
  UNROLLED_FOR (int term = 13; term > 0; term--) {
    coefficient *= term;
    series = series * rest + coefficient;
  }
  return (vector)((lane_bits)series + ((lane_bits)shifted << 52));
}

// For x > 0, or x = 0 and a positive power. A result below 1e-304 comes back as about that.
INLINE vector vector_pow(vector x, double power) {
  return vector_exp(pick(x > 0x1p-1000, vector_log(x) * power, splat(-700)));
}

#endif
