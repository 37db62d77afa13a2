#include "regions/ward.h"

#include <math.h>
#include <string.h>

#include "base/sets.h"
#include "base/threads.h"
#include "base/tournament.h"

// A group is named as its set is. Its links are a chain through `next`, which -1 ends.
typedef struct {
  size_t width;
  disjoint_sets sets;
  double *tallies;
  int *first, *next, *links, *nearest;
  size_t *seen_in, scans;
  tournament queue;
} forest;

static double merge_cost(const forest *groups, int a, int b) {
  const double *one = groups->tallies + groups->width * a,
               *other = groups->tallies + groups->width * b;
  if (one[0] == 0 || other[0] == 0) return 0;
  double squares = 0;
  for (size_t j = 1; j < groups->width; j++) {
    const double gap = one[j] / one[0] - other[j] / other[0];
    squares += gap * gap;
  }
  return squares * one[0] * other[0] / (one[0] + other[0]);
}

// Among equal costs the smallest groups merge first, so that none grows a long border early.
static priority merge_priority(const forest *groups, int a, int b) {
  return (priority){merge_cost(groups, a, b),
                    (uint64_t)groups->sets.size[a] + groups->sets.size[b]};
}

// Also drops the links that merges have made idle. Returns the end of the chain.
static int *find_nearest(forest *groups, int a) {
  priority best = {INFINITY, 0};
  groups->seen_in[a] = ++groups->scans;
  int *at = groups->first + a;
  while (*at >= 0) {
    const int b = groups->links[*at] = set_of(groups->sets, groups->links[*at]);
    if (groups->seen_in[b] == groups->scans) {
      *at = groups->next[*at];
      continue;
    }
    groups->seen_in[b] = groups->scans;
    const priority own = merge_priority(groups, a, b);
    if (comes_before(own, best)) {
      best = own;
      groups->nearest[a] = b;
    }
    at = groups->next + *at;
  }
  groups->queue.keys[a] = best;
  return at;
}

static void merge(forest *groups, int low, int high) {
  *find_nearest(groups, low) = groups->first[high];
  unite(groups->sets, low, high);
  add_tally(groups->width, groups->tallies + groups->width * low, 1,
            groups->tallies + groups->width * high);
  groups->queue.keys[high] = (priority){INFINITY, 0};
  tournament_replay(&groups->queue, high);
  find_nearest(groups, low);
  tournament_replay(&groups->queue, low);
  // The new group holds the cost of each pair that it is in, so no other neighbour needs a look.
  for (int at = groups->first[low]; at >= 0; at = groups->next[at]) {
    const int b = groups->links[at];
    if (groups->nearest[b] != low && groups->nearest[b] != high) continue;
    find_nearest(groups, b);
    tournament_replay(&groups->queue, b);
  }
}

const int *constrained_ward(const area_map *map, size_t k) {
  const graph borders = map->borders;
  const size_t count = borders.count, links = borders.starts[count];
  forest groups = {.width = map->width,
                   .sets = new_sets(count),
                   .tallies = scratch(count * map->width, sizeof(double)),
                   .first = scratch(count, sizeof(int)),
                   .next = scratch(links, sizeof(int)),
                   .links = scratch(links, sizeof(int)),
                   .nearest = scratch_zeroed(count, sizeof(int)),
                   .seen_in = scratch_zeroed(count, sizeof(size_t)),
                   .queue = new_tournament(count)};
  memcpy(groups.tallies, map->tallies, count * map->width * sizeof(double));
  for (int a = 0; a < (int)count; a++) {
    groups.first[a] = -1;
    for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++) {
      groups.links[at] = borders.links[at];
      groups.next[at] = groups.first[a];
      groups.first[a] = at;
    }
    find_nearest(&groups, a);
  }
  tournament_start(&groups.queue);
  int *merges = scratch(2 * count, sizeof(int));
  for (size_t i = 0; i + k < count; i++) {
    if (i % 1024 == 0) checkpoint();
    const int a = (int)tournament_winner(&groups.queue), b = groups.nearest[a];
    merges[2 * i] = a < b ? a : b;
    merges[2 * i + 1] = a < b ? b : a;
    merge(&groups, merges[2 * i], merges[2 * i + 1]);
  }
  return merges;
}

int *cut_merges(const int *merges, size_t count, size_t groups) {
  const disjoint_sets sets = new_sets(count);
  for (size_t i = 0; i + groups < count; i++) unite(sets, merges[2 * i], merges[2 * i + 1]);
  int *labels = scratch(count, sizeof(int));
  number_sets(sets, count, labels);
  return labels;
}
