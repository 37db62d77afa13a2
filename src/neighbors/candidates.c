#include "neighbors/candidates.h"

void thin_candidates(candidates *found) {
  if (found->count < found->wanted) return;
  keyed *entries = found->entries;
  select_least(entries, found->count, found->wanted);
  double last = 0;
  for (size_t i = 0; i < found->wanted; i++) last = greater(entries[i].key, last);
  found->reach = last * found->stretch + found->margin;
  size_t kept = found->wanted;
  for (size_t i = kept; i < found->count; i++) {
    entries[kept] = entries[i];
    kept += entries[i].key <= found->reach;
  }
  const bool crowded =
      found->count == found->capacity && 2 * kept > found->wanted + found->capacity;
  found->overflowed |= crowded;
  found->count = crowded ? found->wanted : kept;
}
