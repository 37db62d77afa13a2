// Radix sort from the leading bits down, each level dividing the range that
// its keys really span.
#include "base/sort.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/random.h"
#include "base/scratch.h"
#include "base/sizes.h"
#include "base/threads.h"

enum { MAX_BITS = 11, MAX_BUCKETS = 1 << MAX_BITS, FEW = 32 };

typedef struct {
  keyed *entries, *spare;
  unsigned starts[MAX_BUCKETS + 2];
} buckets;

static uint64_t ordered_bits(double value) {
  uint64_t bits;
  value += 0.0; // makes the two zeros equal
  memcpy(&bits, &value, sizeof bits);
  return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static int bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

static void insertion_sort(keyed *entries, size_t count) {
  for (size_t i = 1; i < count; i++) {
    const keyed moving = entries[i];
    size_t to = i;
    for (; to > 0 && entries[to - 1].key > moving.key; to--) entries[to] = entries[to - 1];
    entries[to] = moving;
  }
}

static void sort_bucket(void *context, size_t index, int worker) {
  (void)worker;
  const buckets *split = context;
  const size_t first = split->starts[index];
  sort_keyed(split->entries + first, split->spare + first, split->starts[index + 1] - first);
}

void sort_keyed(keyed *entries, keyed *spare, size_t count) {
  if (count <= FEW) {
    insertion_sort(entries, count);
    return;
  }
  uint64_t low = UINT64_MAX, high = 0;
  for (size_t i = 0; i < count; i++) {
    const uint64_t bits = ordered_bits(entries[i].key);
    low = bits < low ? bits : low;
    high = bits > high ? bits : high;
  }
  if (low == high) return;
  const int bits = count >= MAX_BUCKETS ? MAX_BITS : bit_length(count) - 1;
  const int shift = bit_length(high - low) > bits ? bit_length(high - low) - bits : 0;
  const size_t used = ((high - low) >> shift) + 1;
  buckets split;
  split.entries = entries;
  split.spare = spare;
  memset(split.starts, 0, (used + 2) * sizeof *split.starts);
  for (size_t i = 0; i < count; i++)
    split.starts[((ordered_bits(entries[i].key) - low) >> shift) + 2]++;
  for (size_t b = 2; b < used + 2; b++) split.starts[b] += split.starts[b - 1];
  for (size_t i = 0; i < count; i++) {
    spare[split.starts[((ordered_bits(entries[i].key) - low) >> shift) + 1]++] = entries[i];
  }
  memcpy(entries, spare, count * sizeof *entries);
  if (count > 1 << 14) {
    parallel_for(used, (double)count, sort_bucket, &split);
    return;
  }
  // One insertion sort finishes all the small buckets.
  for (size_t b = 0; b < used; b++) {
    if (split.starts[b + 1] - split.starts[b] > FEW) sort_bucket(&split, b, 0);
  }
  insertion_sort(entries, count);
}

int *sort_order(const double *keys, size_t count) {
  int *order = scratch(count, sizeof *order);
  const void *mark = scratch_mark();
  keyed *entries = scratch(2 * count, sizeof *entries);
  for (size_t i = 0; i < count; i++) entries[i] = (keyed){keys[i], (int)i};
  sort_keyed(entries, entries + count, count);
  for (size_t i = 0; i < count; i++) order[i] = entries[i].row;
  scratch_release(mark);
  return order;
}

// Moves the keys below `pivot`, or with `equal` up to it, to the front. Has no
// branch to mispredict.
static size_t partition_keys(keyed *entries, size_t count, double pivot, bool equal) {
  size_t front = 0;
  for (size_t i = 0; i < count; i++) {
    const keyed entry = entries[i];
    entries[i] = entries[front];
    entries[front] = entry;
    front += equal ? entry.key <= pivot : entry.key < pivot;
  }
  return front;
}

void select_least(keyed *entries, size_t count, size_t wanted) {
  stream random = {count};
  while (wanted > 0 && wanted < count) {
    const double a = entries[random_below(&random, count)].key, b = entries[count / 2].key;
    const double c = entries[random_below(&random, count)].key;
    const double pivot = real_max(real_min(a, b), real_min(real_max(a, b), c));
    size_t front = partition_keys(entries, count, pivot, false);
    if (front >= wanted) {
      count = front;
      continue;
    }
    if (front == 0) front = size_max(partition_keys(entries, count, pivot, true), 1);
    if (front >= wanted) return;
    entries += front;
    count -= front;
    wanted -= front;
  }
}

grouping group_rows(const int *labels, size_t rows, size_t groups, const double *weights) {
  const grouping found = {scratch_zeroed(groups + 2, sizeof(int)), scratch(rows, sizeof(int))};
  for (size_t i = 0; i < rows; i++) found.starts[labels[i] + 2] += !weights || weights[i] > 0;
  for (size_t g = 2; g < groups + 2; g++) found.starts[g] += found.starts[g - 1];
  for (size_t i = 0; i < rows; i++) {
    if (!weights || weights[i] > 0) found.members[found.starts[labels[i] + 1]++] = (int)i;
  }
  return found;
}
