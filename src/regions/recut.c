// A region is cut at the best edge of a spanning tree, so both sides are connected. The tree is
// drawn at random, but keeps together the areas on each side of a rough division by their features.
#include "regions/recut.h"

#include <math.h>
#include <string.h>

#include "base/sets.h"
#include "base/sort.h"

struct cutter {
  int *areas; // those of the region
  size_t count;
  keyed *order;
  // The rest is by area.
  double *leanings, *tallies;
  int *degrees, *parents; // until an area is a leaf, its parent is its tree neighbours' XOR
  disjoint_sets sets;
  double *sides; // two tallies
};

cutter *new_cutter(const area_map *map) {
  const size_t count = map->borders.count;
  cutter *room = scratch(1, sizeof *room);
  *room = (cutter){.areas = scratch(count, sizeof(int)),
                   .order = scratch(2 * count, sizeof(keyed)),
                   .leanings = scratch(count, sizeof(double)),
                   .tallies = scratch(count * map->width, sizeof(double)),
                   .degrees = scratch(count, sizeof(int)),
                   .parents = scratch(count, sizeof(int)),
                   .sets = new_sets(count),
                   .sides = scratch(2 * map->width, sizeof(double))};
  return room;
}

// By how much each area is nearer to the second of the two sides than to the first.
static void lean(cutter *room, const area_map *map) {
  const size_t width = map->width;
  double *direction = room->sides, *other = room->sides + width, middle = 0;
  for (size_t j = 1; j < width; j++) {
    const double a = direction[0] > 0 ? direction[j] / direction[0] : 0,
                 b = other[0] > 0 ? other[j] / other[0] : 0;
    direction[j] = b - a;
    middle += (b * b - a * a) / 2;
  }
  for (size_t i = 0; i < room->count; i++) {
    const double *own = area_tally(map, room->areas[i]);
    double leaning = -middle * own[0];
    for (size_t j = 1; j < width; j++) leaning += direction[j] * own[j];
    room->leanings[room->areas[i]] = leaning;
  }
}

// Two random areas, and up to two steps of k-means from them.
static void divide_roughly(cutter *room, const area_map *map, stream *random) {
  const size_t width = map->width;
  for (size_t side = 0; side < 2; side++) {
    memcpy(room->sides + side * width,
           area_tally(map, room->areas[random_below(random, room->count)]), width * sizeof(double));
  }
  lean(room, map);
  for (size_t steps = random_below(random, 3); steps > 0; steps--) {
    memset(room->sides, 0, 2 * width * sizeof(double));
    for (size_t i = 0; i < room->count; i++) {
      const int a = room->areas[i];
      add_tally(width, room->sides + width * (room->leanings[a] > 0), 1, area_tally(map, a));
    }
    lean(room, map);
  }
}

// Neighbours then lean alike, so each side comes in fewer pieces.
static void blur(cutter *room, graph borders, const int *labels) {
  for (size_t i = 0; i < room->count; i++) {
    const int a = room->areas[i];
    double sum = room->leanings[a], count = 1;
    for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++) {
      const int b = borders.links[at];
      if (labels[b] != labels[a]) continue;
      sum += room->leanings[b];
      count++;
    }
    room->leanings[a] = sum / count;
  }
}

// Kruskal's method. Areas join their own side, the surest first, and then the sides are linked.
static void span_region(cutter *room, graph borders, const int *labels, stream *random) {
  for (size_t i = 0; i < room->count; i++) {
    const int a = room->areas[i];
    room->order[i] = (keyed){-(fabs(room->leanings[a]) + 1e-150) * (1 + random_uniform(random)), a};
    room->sets.parent[a] = room->sets.next[a] = a;
    room->sets.size[a] = 1;
    room->degrees[a] = -1; // not yet in the tree
    room->parents[a] = 0;
  }
  sort_keyed(room->order, room->order + room->count, room->count);
  for (size_t turn = 0, edges = 1; turn < 2 * room->count && edges < room->count; turn++) {
    const bool across = turn >= room->count;
    const int a = room->order[across ? turn - room->count : turn].row;
    if (!across) room->degrees[a] = 0;
    for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++) {
      const int b = borders.links[at];
      if (labels[b] != labels[a] || room->degrees[b] < 0 ||
          across == ((room->leanings[a] > 0) == (room->leanings[b] > 0)))
        continue;
      const int own = set_of(room->sets, a), other = set_of(room->sets, b);
      if (own == other) continue;
      unite(room->sets, own, other);
      room->degrees[a]++;
      room->degrees[b]++;
      room->parents[a] ^= b;
      room->parents[b] ^= a;
      edges++;
    }
  }
}

// Peels the tree's leaves to sum each subtree, and gives the best subtree the label `fresh`.
static void cut_tree_edge(cutter *room, const area_map *map, int *labels, int fresh) {
  const size_t width = map->width;
  double *whole = memset(room->sides, 0, width * sizeof(double)), best = -INFINITY;
  for (size_t i = 0; i < room->count; i++) {
    const double *own = area_tally(map, room->areas[i]);
    memcpy(room->tallies + width * room->areas[i], own, width * sizeof(double));
    add_tally(width, whole, 1, own);
  }
  size_t peeled = 0, chosen = 0;
  for (size_t i = 0; i < room->count; i++) {
    for (int a = room->areas[i]; room->degrees[a] == 1; a = room->parents[a]) {
      const int parent = room->parents[a];
      const double *own = room->tallies + width * a;
      const double worth = region_worth(map, own, 0, own) + region_worth(map, whole, -1, own);
      if (worth > best) {
        best = worth;
        chosen = peeled;
      }
      room->order[peeled++].row = a;
      room->degrees[a] = 0;
      room->degrees[parent]--;
      room->parents[parent] ^= a;
      add_tally(width, room->tallies + width * parent, 1, own);
    }
  }
  labels[room->order[chosen].row] = fresh;
  while (chosen-- > 0) {
    const int a = room->order[chosen].row;
    labels[a] = labels[room->parents[a]];
  }
}

// The region that loses least by joining `region`, of a few of its neighbours. -1 if it has none.
static int partner_of(const area_map *map, const division *regions, int region, stream *random) {
  const graph borders = map->borders;
  const double *own = regions->tallies + map->width * region;
  int found[2] = {-1, -1};
  size_t seen = 0;
  for (int a = 0; a < (int)borders.count; a++) {
    if (regions->labels[a] != region) continue;
    for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++) {
      const int other = regions->labels[borders.links[at]];
      seen += other != region;
      for (size_t i = 0; i < 2 && other != region; i++)
        found[i] = random_below(random, seen) == 0 ? other : found[i];
    }
  }
  double gains[2] = {0, 0};
  for (size_t i = 0; i < 2 && seen > 0; i++) {
    gains[i] = region_worth(map, own, 1, regions->tallies + map->width * found[i]) -
               regions->worths[found[i]];
  }
  return found[gains[1] > gains[0]];
}

size_t recut(cutter *room, const area_map *map, division *regions, stream *random,
             const int **areas) {
  const int gone = (int)random_below(random, regions->k),
            kept = partner_of(map, regions, gone, random);
  if (kept < 0) return 0;
  int *labels = regions->labels;
  int cut = random_below(random, 2) ? kept : labels[random_below(random, map->borders.count)];
  if (cut == gone || regions->sizes[cut] < 2) cut = kept;
  room->count = 0;
  for (int a = 0; a < (int)map->borders.count; a++) {
    if (labels[a] == gone) labels[a] = kept;
    if (labels[a] == cut) room->areas[room->count++] = a;
  }
  divide_roughly(room, map, random);
  for (size_t turns = random_below(random, 4); turns > 1; turns--) blur(room, map->borders, labels);
  span_region(room, map->borders, labels, random);
  cut_tree_edge(room, map, labels, gone);
  *areas = room->areas;
  return room->count;
}
