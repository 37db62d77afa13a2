// Myers's (1999) bit-parallel edit distance, with a pair of texts in each lane.
#include <string.h>

#include "simd/vector.h"

INLINE lane_bits load_bits(const uint64_t *from) {
  lane_bits bits;
  memcpy(&bits, from, sizeof bits);
  return bits;
}

// Each step waits for the one before, so all the pairs advance together.
KERNEL void edit_sweep(const uint64_t *matches, bool top, uint64_t *carries, const double *lengths,
                       size_t steps, uint64_t *rises, uint64_t *falls) {
  enum { VECTORS = EDIT_PAIRS / LANES };
  lane_bits up[VECTORS], down[VECTORS];
  UNROLLED_FOR (size_t v = 0; v < VECTORS; v++) up[v] = ~(down[v] = (lane_bits){0});
  for (size_t j = 0; j < steps; j++) {
    UNROLLED_FOR (size_t v = 0; v < VECTORS; v++) {
      const size_t at = j * EDIT_PAIRS + v * LANES;
      const lane_bits match = load_bits(matches + at),
                      carry = top ? (lane_bits){0} + 1 : load_bits(carries + at);
      const mask within = load(lengths + v * LANES) > (double)j;
      const lane_bits vertical = match | down[v], equal = match | carry >> 1;
      const lane_bits horizontal = (((equal & up[v]) + up[v]) ^ up[v]) | equal;
      const lane_bits rise = down[v] | ~(horizontal | up[v]), fall = up[v] & horizontal;
      const lane_bits shifted = rise << 1 | (carry & 1), below = rise >> 63 | fall >> 63 << 1;
      up[v] = (lane_bits)pick(within, (vector)(fall << 1 | carry >> 1 | ~(vertical | shifted)),
                              (vector)up[v]);
      down[v] = (lane_bits)pick(within, (vector)(shifted & vertical), (vector)down[v]);
      memcpy(carries + at, &below, sizeof below);
    }
  }
  memcpy(rises, up, sizeof up);
  memcpy(falls, down, sizeof down);
}
