#include "regions/map.h"

#include <string.h>

#include "base/scratch.h"
#include "base/sets.h"

graph graph_of_pairs(size_t count, const int *from, const int *to, const int *lengths,
                     size_t pairs) {
  int *starts = scratch_zeroed(count + 2, sizeof(int)), *links = scratch(2 * pairs, sizeof(int));
  for (size_t i = 0; i < pairs; i++) {
    starts[from[i] + 2]++;
    starts[to[i] + 2]++;
  }
  for (size_t a = 0; a < count; a++) starts[a + 2] += starts[a + 1];
  int *sums = scratch(2 * pairs, sizeof(int));
  for (size_t i = 0; i < pairs; i++) {
    const int one = starts[from[i] + 1]++, other = starts[to[i] + 1]++;
    links[one] = to[i];
    links[other] = from[i];
    sums[one] = sums[other] = lengths ? lengths[i] : 1;
  }
  int *ends = scratch_zeroed(count, sizeof(int)), kept = 0; // by area: just past its latest link
  for (int a = 0; a < (int)count; a++) {
    const int first = starts[a];
    starts[a] = kept;
    for (int at = first; at < starts[a + 1]; at++) {
      const int b = links[at];
      if (ends[b] > starts[a]) {
        sums[ends[b] - 1] += sums[at];
      } else if (b != a) {
        links[kept] = b;
        sums[kept] = sums[at];
        ends[b] = ++kept;
      }
    }
  }
  starts[count] = kept;
  return (graph){count, starts, links, sums};
}

size_t number_pieces(graph borders, int *labels) {
  const disjoint_sets sets = new_sets(borders.count);
  for (int a = 0; a < (int)borders.count; a++) {
    for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++) {
      const int own = set_of(sets, a), other = set_of(sets, borders.links[at]);
      if (own != other) unite(sets, own, other);
    }
  }
  return number_sets(sets, borders.count, labels);
}

area_map coarse_map(const area_map *map, const int *labels, size_t count) {
  const graph fine = map->borders;
  double *tallies = scratch_zeroed(count * map->width, sizeof(double));
  int *from = scratch(fine.starts[fine.count], sizeof(int)),
      *to = scratch(fine.starts[fine.count], sizeof(int)),
      *lengths = scratch(fine.starts[fine.count], sizeof(int));
  size_t pairs = 0;
  for (int a = 0; a < (int)fine.count; a++) {
    add_tally(map->width, tallies + map->width * labels[a], 1, area_tally(map, a));
    for (int at = fine.starts[a]; at < fine.starts[a + 1]; at++) {
      from[pairs] = labels[a];
      to[pairs] = labels[fine.links[at]];
      lengths[pairs] = fine.lengths[at];
      pairs += from[pairs] < to[pairs];
    }
  }
  return (area_map){graph_of_pairs(count, from, to, lengths, pairs),
                    map->width,
                    tallies,
                    map->floor,
                    map->total,
                    map->toll};
}

division new_division(const area_map *map, size_t k) {
  return (division){k,
                    scratch(map->borders.count, sizeof(int)),
                    scratch(k, sizeof(int)),
                    scratch(k * map->width, sizeof(double)),
                    scratch(k, sizeof(double)),
                    0};
}

void tally_regions(const area_map *map, division *regions) {
  memset(regions->sizes, 0, regions->k * sizeof(int));
  memset(regions->tallies, 0, regions->k * map->width * sizeof(double));
  for (int a = 0; a < (int)map->borders.count; a++) {
    regions->sizes[regions->labels[a]]++;
    add_tally(map->width, regions->tallies + map->width * regions->labels[a], 1,
              area_tally(map, a));
  }

  for (size_t r = 0; r < regions->k; r++) {
    const double *own = regions->tallies + map->width * r;
    regions->worths[r] = region_worth(map, own, 0, own);
  }
  const graph borders = map->borders;
  double length = 0;
  for (int a = 0; map->toll > 0 && a < (int)borders.count; a++) {
    for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++)
      length += regions->labels[borders.links[at]] > regions->labels[a] ? borders.lengths[at] : 0;
  }
  regions->tolls = map->toll * length;
}
