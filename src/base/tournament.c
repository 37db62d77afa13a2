#include "base/tournament.h"

#include "base/scratch.h"

tournament new_tournament(size_t size) {
  return (tournament){size, scratch(size, sizeof(priority)), scratch(2 * size, sizeof(int))};
}

static void play(const tournament *queue, size_t match) {
  const int left = queue->winners[2 * match], right = queue->winners[2 * match + 1];
  queue->winners[match] = comes_before(queue->keys[right], queue->keys[left]) ? right : left;
}

void tournament_start(const tournament *queue) {
  for (size_t slot = 0; slot < queue->size; slot++) queue->winners[queue->size + slot] = (int)slot;
  for (size_t match = queue->size - 1; match > 0; match--) play(queue, match);
}

void tournament_replay(const tournament *queue, size_t slot) {
  for (size_t match = (queue->size + slot) / 2; match > 0; match /= 2) {
    const int before = queue->winners[match];
    play(queue, match);
    if (queue->winners[match] == before && (size_t)before != slot) return;
  }
}
