// Areas and their borders, and a division of them into regions.
#ifndef OCCAM_MAP_H
#define OCCAM_MAP_H

#include <stdbool.h>
#include <stddef.h>

// Area a borders on links[starts[a]] up to links[starts[a + 1]].
typedef struct {
  size_t count;
  const int *starts, *links;
  const int *lengths; // by link: how many of the finest map's pairs it stands for
} graph;

// From pairs of areas, in any order. Repeats add up their `lengths`, which are 1 if not given.
graph graph_of_pairs(size_t count, const int *from, const int *to, const int *lengths,
                     size_t pairs);

// Numbers the connected pieces from 0, by their first area, and returns how many there are.
size_t number_pieces(graph borders, int *labels);

// A tally is `width` numbers: a mass, and then the sums of centred features times their mass.
typedef struct {
  graph borders;
  size_t width;
  const double *tallies; // by area
  double floor; // the least mass of a region
  double total; // the sum of squares about the overall mean
  double toll; // what each unit of boundary between regions costs, in those squares
} area_map;

static inline const double *area_tally(const area_map *map, int area) {
  return map->tallies + map->width * (size_t)area;
}

static inline void add_tally(size_t width, double *to, double sign, const double *tally) {
  for (size_t j = 0; j < width; j++) to[j] += sign * tally[j];
}

// The squares that a region explains, if its tally is `own` plus `sign` times `other`. A region
// under the floor loses more than any division could explain, and the more the lighter it is.
static inline double region_worth(const area_map *map, const double *own, double sign,
                                  const double *other) {
  const double mass = own[0] + sign * other[0];
  if (mass < map->floor) return -map->total * (1 + 100 * (1 - mass / map->floor));
  double squares = 0;
  for (size_t j = 1; j < map->width; j++) {
    const double sum = own[j] + sign * other[j];
    squares += sum * sum;
  }
  return squares / mass;
}

// The map whose `count` areas are the groups that `labels` makes of these.
area_map coarse_map(const area_map *map, const int *labels, size_t count);

typedef struct {
  size_t k;
  int *labels; // by area
  int *sizes; // by region: its count of areas
  double *tallies, *worths; // by region
  double tolls; // for all the boundaries
} division;

division new_division(const area_map *map, size_t k);

// Computes all but the labels afresh.
void tally_regions(const area_map *map, division *regions);

#endif
