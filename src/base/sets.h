// Disjoint sets, each named by its lowest member.
#ifndef OCCAM_SETS_H
#define OCCAM_SETS_H

#include "base/scratch.h"

typedef struct {
  int *parent;
  int *size; // by name
  int *next; // the members of a set form a ring
} disjoint_sets;

static inline disjoint_sets new_sets(size_t count) {
  const disjoint_sets sets = {scratch(count, sizeof(int)), scratch(count, sizeof(int)),
                              scratch(count, sizeof(int))};
  for (size_t i = 0; i < count; i++) {
    sets.parent[i] = sets.next[i] = (int)i;
    sets.size[i] = 1;
  }
  return sets;
}

static inline int set_of(disjoint_sets sets, int member) {
  while (sets.parent[member] != member)
    member = sets.parent[member] = sets.parent[sets.parent[member]];
  return member;
}

// Takes two different names.
static inline void unite(disjoint_sets sets, int a, int b) {
  const int low = a < b ? a : b, high = a + b - low, after_low = sets.next[low];
  sets.parent[high] = low;
  sets.size[low] += sets.size[high];
  sets.next[low] = sets.next[high];
  sets.next[high] = after_low;
}

// Labels the members by their sets, from 0, and returns how many sets there are.
static inline size_t number_sets(disjoint_sets sets, size_t count, int *labels) {
  int found = 0;
  for (int i = 0; i < (int)count; i++) {
    const int name = set_of(sets, i);
    labels[i] = name == i ? found++ : labels[name];
  }
  return found;
}

#endif
