#include "trees/merges.h"

#include <stdlib.h>

#include "base/scratch.h"
#include "base/tournament.h"

typedef struct {
  priority turn;
  size_t found;
  int low, high;
} queued_merge;

static int compare_turns(const void *first, const void *second) {
  const queued_merge *a = first, *b = second;
  if (comes_before(a->turn, b->turn)) return -1;
  if (comes_before(b->turn, a->turn)) return 1;
  return a->found < b->found ? -1 : 1;
}

void sort_merges(merges steps, size_t rows) {
  queued_merge *queue = scratch(rows - 1, sizeof *queue);
  priority *formed = scratch_zeroed(rows, sizeof *formed);
  for (size_t step = 0; step + 1 < rows; step++) {
    const int low = steps.low[step], high = steps.high[step];
    priority turn = {steps.height[step], pair_rank(low, high)};
    // Rounding must not put a merge before those of its parts.
    if (comes_before(turn, formed[low])) turn = formed[low];
    if (comes_before(turn, formed[high])) turn = formed[high];
    formed[low] = turn;
    queue[step] = (queued_merge){turn, step, low, high};
  }
  qsort(queue, rows - 1, sizeof *queue, compare_turns);
  for (size_t step = 0; step + 1 < rows; step++) {
    steps.low[step] = queue[step].low;
    steps.high[step] = queue[step].high;
    steps.height[step] = queue[step].turn.value;
  }
}
