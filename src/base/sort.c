// Radix sort from the leading bits down, each level dividing the range that
// its keys really span.
#include "base/sort.h"

#include <stdint.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"

enum { MAX_BITS = 11, MAX_BUCKETS = 1 << MAX_BITS, FEW = 32 };

typedef struct {
  uint64_t key;
  int position;
} entry;

typedef struct {
  entry *entries, *spare;
  unsigned starts[MAX_BUCKETS + 2];
} buckets;

static uint64_t ordered_bits(double value) {
  uint64_t bits;
  value += 0.0; // makes the two zeros equal
  memcpy(&bits, &value, sizeof bits);
  return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static int bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

static void insertion_sort(entry *entries, size_t count) {
  for (size_t i = 1; i < count; i++) {
    const entry moving = entries[i];
    size_t to = i;
    for (; to > 0 && entries[to - 1].key > moving.key; to--) entries[to] = entries[to - 1];
    entries[to] = moving;
  }
}

static void sort_entries(entry *entries, entry *spare, size_t count);

static void sort_bucket(void *context, size_t index, int worker) {
  (void)worker;
  const buckets *split = context;
  const size_t first = split->starts[index];
  sort_entries(split->entries + first, split->spare + first, split->starts[index + 1] - first);
}

static void sort_entries(entry *entries, entry *spare, size_t count) {
  if (count <= FEW) {
    insertion_sort(entries, count);
    return;
  }
  uint64_t low = UINT64_MAX, high = 0;
  for (size_t i = 0; i < count; i++) {
    if (entries[i].key < low) low = entries[i].key;
    if (entries[i].key > high) high = entries[i].key;
  }
  if (low == high) return;
  const int bits = count >= MAX_BUCKETS ? MAX_BITS : bit_length(count) - 1;
  const int shift = bit_length(high - low) > bits ? bit_length(high - low) - bits : 0;
  const size_t used = ((high - low) >> shift) + 1;
  buckets split;
  split.entries = entries;
  split.spare = spare;
  memset(split.starts, 0, (used + 2) * sizeof *split.starts);
  for (size_t i = 0; i < count; i++) split.starts[((entries[i].key - low) >> shift) + 2]++;
  for (size_t b = 2; b < used + 2; b++) split.starts[b] += split.starts[b - 1];
  for (size_t i = 0; i < count; i++) {
    spare[split.starts[((entries[i].key - low) >> shift) + 1]++] = entries[i];
  }
  memcpy(entries, spare, count * sizeof *entries);
  parallel_for(used, (double)count, sort_bucket, &split);
}

int *sort_order(const double *keys, size_t count) {
  int *order = scratch(count, sizeof *order);
  const void *mark = scratch_mark();
  entry *entries = scratch(2 * count, sizeof *entries);
  for (size_t i = 0; i < count; i++) entries[i] = (entry){ordered_bits(keys[i]), (int)i};
  sort_entries(entries, entries + count, count);
  for (size_t i = 0; i < count; i++) order[i] = entries[i].position;
  scratch_release(mark);
  return order;
}
