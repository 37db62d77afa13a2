// Merging one pair at a time would cost a group's whole border each time, and on skewed data one
// group borders on most of the map. So each round makes the cheapest few merges at once.
#include "regions/ward.h"

#include <string.h>

#include "base/sets.h"
#include "base/sizes.h"
#include "base/sort.h"
#include "base/threads.h"

// A round merges one group in this many.
enum { ROUND_SHARE = 24 };

// A group is named as its set is.
typedef struct {
  size_t width;
  disjoint_sets sets;
  double *tallies;
  int *ends; // two for each border between groups
  size_t borders;
  keyed *costs; // by border, and as many to spare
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

// Drops the borders that now lie within a group, and sorts the rest by cost.
static void rank_borders(forest *groups) {
  size_t kept = 0;
  for (size_t i = 0; i < groups->borders; i++) {
    const int a = set_of(groups->sets, groups->ends[2 * i]),
              b = set_of(groups->sets, groups->ends[2 * i + 1]);
    if (a == b) continue;
    groups->ends[2 * kept] = a < b ? a : b;
    groups->ends[2 * kept + 1] = a < b ? b : a;
    groups->costs[kept] = (keyed){merge_cost(groups, a, b), (int)kept};
    kept++;
  }
  groups->borders = kept;
  sort_keyed(groups->costs, groups->costs + kept, kept);
}

const int *constrained_ward(const area_map *map, size_t k) {
  const graph borders = map->borders;
  const size_t count = borders.count, links = borders.starts[count];
  forest groups = {.width = map->width,
                   .sets = new_sets(count),
                   .tallies = scratch(count * map->width, sizeof(double)),
                   .ends = scratch(links, sizeof(int)),
                   .costs = scratch(links, sizeof(keyed))};
  memcpy(groups.tallies, map->tallies, count * map->width * sizeof(double));
  for (int a = 0; a < (int)count; a++) {
    for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++) {
      if (borders.links[at] < a) continue;
      groups.ends[2 * groups.borders] = a;
      groups.ends[2 * groups.borders++ + 1] = borders.links[at];
    }
  }
  int *merges = scratch(2 * count, sizeof(int)), *changed_in = scratch_zeroed(count, sizeof(int));
  for (size_t done = 0, round = 1; done + k < count; round++) {
    checkpoint();
    rank_borders(&groups);
    const size_t goal = size_min(count - k, done + 1 + (count - done) / ROUND_SHARE);
    for (size_t i = 0; i < groups.borders && done < goal; i++) {
      const int *ends = groups.ends + 2 * (size_t)groups.costs[i].row;
      // With both groups changed, the cost says little of the merge.
      if (changed_in[ends[0]] == (int)round && changed_in[ends[1]] == (int)round) continue;
      changed_in[ends[0]] = changed_in[ends[1]] = (int)round;
      const int a = set_of(groups.sets, ends[0]), b = set_of(groups.sets, ends[1]);
      const int low = merges[2 * done] = a < b ? a : b, high = merges[2 * done + 1] = a + b - low;
      unite(groups.sets, low, high);
      add_tally(map->width, groups.tallies + map->width * low, 1,
                groups.tallies + map->width * high);
      done++;
    }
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
