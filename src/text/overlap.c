#include "text/overlap.h"

#include <string.h>

#include "base/scratch.h"

void compare_counts(const sparse *counts, const double *weights, pair_overlaps out) {
  const size_t pairs = counts->length / 2;
  int *latest = scratch(pairs, sizeof *latest); // by pair: its first document's last entry
  for (size_t i = 0; i < pairs; i++) latest[i] = -1;
  memset(out.shared, 0, pairs * sizeof *out.shared);
  memset(out.products, 0, pairs * sizeof *out.products);
  memset(out.squares, 0, counts->length * sizeof *out.squares);
  for (size_t term = 0; term < counts->lines; term++) {
    const double square = weights[term] * weights[term];
    for (int at = counts->starts[term]; at < counts->starts[term + 1]; at++) {
      const size_t document = counts->places[at];
      out.squares[document] += square * counts->values[at] * counts->values[at];
      if (document < pairs) {
        latest[document] = at;
      } else if (latest[document - pairs] >= counts->starts[term]) {
        out.shared[document - pairs]++;
        out.products[document - pairs] +=
            square * counts->values[at] * counts->values[latest[document - pairs]];
      }
    }
  }
}
