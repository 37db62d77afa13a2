#include "neighbors/candidates.h"

void thin_candidates(candidates *found) {
  if (found->count < found->wanted) return;
  keyed *entries = found->entries;
  double last = 0;
  if (found->count <= MAX_RANKED) {
    kernels->sort_few(entries, found->count);
  } else {
    select_least(entries, found->count, found->wanted);
  }
  for (size_t i = 0; i < found->wanted; i++) last = real_max(entries[i].key, last);
  found->reach = real_min(last * found->stretch + found->margin, found->reach);
  size_t kept = found->wanted;
  for (size_t i = kept; i < found->count; i++) {
    entries[kept] = entries[i];
    kept += entries[i].key <= found->reach;
  }
  const bool crowded = 2 * (kept - found->wanted) > found->capacity - found->wanted - FILTER_WIDTH;
  found->overflowed |= crowded;
  found->count = crowded ? found->wanted : kept;
}
