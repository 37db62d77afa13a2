#include "trees/tree.h"

#include <stdbool.h>

#include "base/scratch.h"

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
