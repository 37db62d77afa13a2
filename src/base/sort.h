#ifndef OCCAM_SORT_H
#define OCCAM_SORT_H

#include <stddef.h>

typedef struct {
  double key;
  int row;
} keyed;

// Increasing and stable. `spare` has room for as many.
void sort_keyed(keyed *entries, keyed *spare, size_t count);

// Leaves the `wanted` least keys in front.
void select_least(keyed *entries, size_t count, size_t wanted);

// The rest allocate, so main thread only.

// The positions of `keys` in increasing order, equal keys by position.
int *sort_order(const double *keys, size_t count);

// Group g has members[starts[g]] up to members[starts[g + 1]], increasing.
typedef struct {
  int *starts, *members;
} grouping;

// With `weights`, leaves out the rows that have none.
grouping group_rows(const int *labels, size_t rows, size_t groups, const double *weights);

#endif
