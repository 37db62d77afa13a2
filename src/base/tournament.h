// A priority queue over a fixed set of slots, whose keys can change.
#ifndef OCCAM_TOURNAMENT_H
#define OCCAM_TOURNAMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  double value;
  uint64_t tie; // decides between equal values
} priority;

static inline bool comes_before(priority a, priority b) {
  return a.value < b.value || (a.value == b.value && a.tie < b.tie);
}

typedef struct {
  size_t size;
  priority *keys; // by slot
  int *winners;
} tournament;

// Fill in the keys, then call tournament_start(). After changing keys, call
// tournament_replay() on each of their slots.
tournament new_tournament(size_t size);
void tournament_start(const tournament *queue);
void tournament_replay(const tournament *queue, size_t slot);

static inline size_t tournament_winner(const tournament *queue) { return queue->winners[1]; }

#endif
