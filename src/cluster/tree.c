#include "cluster/tree.h"

#include <stdlib.h>

#include "base/scratch.h"
#include "base/tournament.h"

bool link_rows(pairwise *source, linkage method, route way, double *masses, merges out) {
  if (way == ROUTE_ROUNDS) return link_in_rounds(&source->set, method, masses, out);
  if (way == ROUTE_CENTERS) return link_centers(&source->set, method, masses, out);
  if (way == ROUTE_SPANNING) return link_single(&source->set, out);
  if (way == ROUTE_DIVISIVE) return divide_rows(source, masses, out);
  const size_t size = source->count;
  double *cells = scratch(triangle_row(size, size), sizeof *cells);
  store_triangle(source, cells);
  return link_stored(cells, size, method, masses, out);
}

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

// R's nodes are -row for an observation, and the step for a cluster.
static bool goes_first(int a, int b) { return a < 0 && b < 0 ? a > b : a < b; }

void describe_tree(merges steps, size_t rows, int *merge, int *order) {
  const size_t count = rows - 1;
  int *node = scratch(rows, sizeof *node);
  for (size_t i = 0; i < rows; i++) node[i] = -(int)i - 1;
  for (size_t step = 0; step < count; step++) {
    const int a = node[steps.low[step]], b = node[steps.high[step]];
    merge[step] = goes_first(a, b) ? a : b;
    merge[step + count] = goes_first(a, b) ? b : a;
    node[steps.low[step]] = (int)step + 1;
  }
  int *pending = node;
  size_t waiting = 0;
  pending[waiting++] = (int)count;
  while (waiting > 0) {
    const int next = pending[--waiting];
    if (next < 0) {
      *order++ = -next;
    } else {
      pending[waiting++] = merge[next - 1 + count];
      pending[waiting++] = merge[next - 1];
    }
  }
}

void cut_tree(const int *merge, size_t rows, size_t k, int *labels) {
  const size_t count = rows - 1;
  int *cluster = scratch_zeroed(count, sizeof *cluster), clusters = 1;
  for (size_t step = count; step-- > 0;) {
    for (size_t side = 0; side < 2; side++) {
      const int child = merge[step + side * count];
      const int label = side == 1 && step + k >= rows ? clusters++ : cluster[step];
      *(child < 0 ? labels - child - 1 : cluster + child - 1) = label;
    }
  }
  int *number = scratch_zeroed(k, sizeof *number), numbered = 0;
  for (size_t i = 0; i < rows; i++) {
    if (!number[labels[i]]) number[labels[i]] = ++numbered;
    labels[i] = number[labels[i]];
  }
}

void lay_out_tree(const int *merge, size_t rows, tree_layout out) {
  const size_t count = rows - 1;
  const int *left = merge, *right = merge + count;
  for (size_t step = 0; step < count; step++) {
    out.size[step] = (left[step] < 0 ? 1 : out.size[left[step] - 1]) +
                     (right[step] < 0 ? 1 : out.size[right[step] - 1]);
  }
  out.first[count - 1] = 1;
  for (size_t step = count; step-- > 0;) {
    const int end = out.first[step] + out.size[step];
    if (left[step] > 0) out.first[left[step] - 1] = out.first[step];
    if (right[step] > 0) out.first[right[step] - 1] = end - out.size[right[step] - 1];
  }
  for (size_t step = 0; step < count; step++) {
    const int last = out.first[step] + out.size[step] - 1;
    out.middle[step] = ((left[step] < 0 ? out.first[step] : out.middle[left[step] - 1]) +
                        (right[step] < 0 ? last : out.middle[right[step] - 1])) /
                       2;
  }
}
