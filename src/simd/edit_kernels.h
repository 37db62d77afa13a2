// Myers's (1999) bit-parallel edit distance, with a pair of texts in each lane.
#include <string.h>

#include "simd/vector.h"

INLINE lane_bits load_bits(const uint64_t *from) {
  lane_bits bits;
  memcpy(&bits, from, sizeof bits);
  return bits;
}

KERNEL void edit_sweep(const uint64_t *matches, bool top, uint64_t *carries, const double *lengths,
                       size_t steps, uint64_t *rises, uint64_t *falls) {
  for (size_t lane = 0; lane < EDIT_PAIRS; lane += LANES) {
    const vector ends = load(lengths + lane);
    lane_bits down = {0}, up = ~down, last_down = down, last_up = up;
    for (size_t j = 0, at = lane; j < steps; j++, at += EDIT_PAIRS) {
      const lane_bits match = load_bits(matches + at),
                      carry = top ? (lane_bits){0} + 1 : load_bits(carries + at),
                      within = (lane_bits)(ends > (double)j);
      const lane_bits vertical = match | down, equal = match | carry >> 1;
      const lane_bits horizontal = (((equal & up) + up) ^ up) | equal;
      const lane_bits rise = down | ~(horizontal | up), fall = up & horizontal;
      const lane_bits shifted = rise << 1 | (carry & 1), below = rise >> 63 | fall >> 63 << 1;
      up = fall << 1 | carry >> 1 | ~(vertical | shifted);
      down = shifted & vertical;
      last_up ^= within & (last_up ^ up);
      last_down ^= within & (last_down ^ down);
      memcpy(carries + at, &below, sizeof below);
    }
    memcpy(rises + lane, &last_up, sizeof up);
    memcpy(falls + lane, &last_down, sizeof down);
  }
}
