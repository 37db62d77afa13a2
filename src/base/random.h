// SplitMix64 (Steele, Lea and Flood 2014). Each task gets a stream of its own,
// so that no result depends on which thread ran it.
#ifndef OCCAM_RANDOM_H
#define OCCAM_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t state;
} stream;

static inline uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

static inline uint64_t random_bits(stream *from) {
  from->state += 0x9e3779b97f4a7c15U;
  return scramble(from->state);
}

static inline stream random_stream(stream *parent) { return (stream){random_bits(parent)}; }

// In [0, 1).
static inline double random_uniform(stream *from) {
  return (double)(random_bits(from) >> 11) * 0x1p-53;
}

static inline size_t random_below(stream *from, size_t limit) {
  return (size_t)(random_uniform(from) * (double)limit);
}

#endif
