#ifndef OCCAM_SIZES_H
#define OCCAM_SIZES_H

#include <stddef.h>

static inline size_t size_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t size_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t blocks_of(size_t count, size_t block) { return (count + block - 1) / block; }
static inline size_t round_up(size_t count, size_t block) {
  return blocks_of(count, block) * block;
}

// fmin() and fmax() are library calls, for their handling of NaN.
static inline double real_min(double a, double b) { return a < b ? a : b; }
static inline double real_max(double a, double b) { return a > b ? a : b; }

// A run of rows or columns.
typedef struct {
  size_t first, count;
} span;

static inline size_t span_end(span run) { return run.first + run.count; }

// The part of `whole` that starts at `first` and is at most `block` long.
static inline span span_from(size_t first, size_t block, span whole) {
  return (span){first, size_min(block, span_end(whole) - first)};
}

static inline span nth_block(size_t index, size_t block, size_t total) {
  return span_from(index * block, block, (span){0, total});
}

#endif
