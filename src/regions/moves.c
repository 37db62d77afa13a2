#include "regions/moves.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"

// A walk that meets this many areas is taken to be in the body of its region.
enum { LONGEST_WALK = 96 };

struct mover {
  uint64_t *marks, mark; // by area: the last walk that met it
  int *branch; // the areas that would move
  size_t size;
  double *tally; // theirs
  int *waiting;
  bool *waits;
};

mover *new_mover(const area_map *map) {
  const size_t count = map->borders.count;
  mover *room = scratch(1, sizeof *room);
  *room = (mover){.marks = scratch_zeroed(count, sizeof(uint64_t)),
                  .branch = scratch(count, sizeof(int)),
                  .tally = scratch(map->width, sizeof(double)),
                  .waiting = scratch(count, sizeof(int)),
                  .waits = scratch_zeroed(count, sizeof(bool))};
  return room;
}

typedef enum { WALK_ENDED, WALK_JOINED, WALK_LONG } walk_end;

// Walks a region outwards from an area, and adds what it meets to the branch. Marks above `since`
// are of this move's walks. Meeting an earlier one, or the last of the `sought`, joins the body.
static walk_end walk(mover *room, graph borders, const int *labels, int from, uint64_t since,
                     int *sought) {
  const size_t first = room->size;
  const uint64_t own = ++room->mark;
  room->branch[room->size++] = from;
  room->marks[from] = own;
  if (--*sought == 0) return WALK_JOINED;
  for (size_t i = first; i < room->size; i++) {
    if (room->size - first > LONGEST_WALK) return WALK_LONG;
    const int a = room->branch[i];
    for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++) {
      const int b = borders.links[at];
      if (labels[b] != labels[from] || b == room->branch[0] || room->marks[b] == own) continue;
      if (room->marks[b] > since) return WALK_JOINED;
      if (room->marks[b] == since && --*sought == 0) return WALK_JOINED;
      room->marks[b] = own;
      room->branch[room->size++] = b;
    }
  }
  return WALK_ENDED;
}

// The branch is an area with all that hangs by it alone. False if it cannot leave its region.
static bool find_branch(mover *room, graph borders, const int *labels, int area) {
  const uint64_t since = ++room->mark;
  int sought = 0;
  for (int at = borders.starts[area]; at < borders.starts[area + 1]; at++) {
    if (labels[borders.links[at]] != labels[area]) continue;
    room->marks[borders.links[at]] = since;
    sought++;
  }
  room->branch[0] = area;
  room->size = 1;
  bool has_body = false;
  for (int at = borders.starts[area]; at < borders.starts[area + 1]; at++) {
    if (room->marks[borders.links[at]] != since) continue;
    const size_t before = room->size;
    const walk_end end = walk(room, borders, labels, borders.links[at], since, &sought);
    if (end == WALK_ENDED) continue;
    room->size = before;
    if (end == WALK_LONG && has_body) return false;
    if (sought == 0) return true;
    has_body = true;
    sought = -1; // from here on, only the body will do
  }
  return has_body;
}

static double move_gain(const area_map *map, const division *regions, int from, int to,
                        const double *tally) {
  return region_worth(map, regions->tallies + map->width * from, -1, tally) -
         regions->worths[from] + region_worth(map, regions->tallies + map->width * to, 1, tally) -
         regions->worths[to];
}

static void shift(const area_map *map, division *regions, int region, int sign, const mover *room) {
  double *own = regions->tallies + map->width * region;
  add_tally(map->width, own, sign, room->tally);
  regions->worths[region] = region_worth(map, own, 0, own);
  regions->sizes[region] += sign * (int)room->size;
}

// The tolls that are saved if some `areas` of one region move to another.
static double tolls_saved(const area_map *map, int *labels, const int *areas, size_t count,
                          int to) {
  if (map->toll == 0) return 0;
  const graph borders = map->borders;
  const int from = labels[areas[0]];
  double length = 0;
  for (size_t i = 0; i < count; i++) labels[areas[i]] = -1;
  for (size_t i = 0; i < count; i++) {
    for (int at = borders.starts[areas[i]]; at < borders.starts[areas[i] + 1]; at++) {
      const int other = labels[borders.links[at]];
      length += borders.lengths[at] * ((other == to) - (other == from));
    }
  }
  for (size_t i = 0; i < count; i++) labels[areas[i]] = from;
  return map->toll * length;
}

// Moves an area's branch, if the area alone and then the whole branch would gain `enough`.
static bool try_move(mover *room, const area_map *map, division *regions, int area, int to,
                     double enough) {
  const int from = regions->labels[area];
  const double alone = move_gain(map, regions, from, to, area_tally(map, area)) +
                       tolls_saved(map, regions->labels, &area, 1, to);
  if (alone <= enough || !find_branch(room, map->borders, regions->labels, area)) return false;
  memset(room->tally, 0, map->width * sizeof(double));
  for (size_t i = 0; i < room->size; i++)
    add_tally(map->width, room->tally, 1, area_tally(map, room->branch[i]));
  const double saved = tolls_saved(map, regions->labels, room->branch, room->size, to);
  if (room->size > 1 && move_gain(map, regions, from, to, room->tally) + saved <= enough)
    return false;
  shift(map, regions, from, -1, room);
  shift(map, regions, to, 1, room);
  regions->tolls -= saved;
  for (size_t i = 0; i < room->size; i++) regions->labels[room->branch[i]] = to;
  return true;
}

static size_t with_waiting(mover *room, size_t count, int area) {
  if (room->waits[area]) return count;
  room->waits[area] = true;
  room->waiting[count] = area;
  return count + 1;
}

void descend(mover *room, const area_map *map, division *regions, const int *areas, size_t count) {
  const graph borders = map->borders;
  size_t waiting = 0;
  for (size_t i = 0; i < count; i++)
    waiting = with_waiting(room, waiting, areas ? areas[i] : (int)i);
  while (waiting > 0) {
    const int area = room->waiting[--waiting];
    room->waits[area] = false;
    bool moved = false;
    for (int at = borders.starts[area], tried = -1; !moved && at < borders.starts[area + 1]; at++) {
      const int to = regions->labels[borders.links[at]];
      if (to == regions->labels[area] || to == tried) continue;
      tried = to;
      moved = try_move(room, map, regions, area, to, 1e-11 * map->total);
    }
    for (size_t i = 0; moved && i < room->size; i++) {
      const int a = room->branch[i];
      for (int at = borders.starts[a]; at < borders.starts[a + 1]; at++)
        waiting = with_waiting(room, waiting, borders.links[at]);
    }
  }
}

// The region of a random neighbour, or the area's own.
static int random_region(graph borders, const int *labels, int area, stream *random) {
  const int first = borders.starts[area], degree = borders.starts[area + 1] - first;
  return labels[degree ? borders.links[first + random_below(random, degree)] : area];
}

// The geometric mean, which a few heavy areas cannot swamp.
static double typical_loss(const area_map *map, const division *regions, stream *random) {
  double logs = 0, count = 0;
  for (int a = 0; a < (int)map->borders.count; a++) {
    const int from = regions->labels[a],
              to = random_region(map->borders, regions->labels, a, random);
    const double loss = to == from ? 0 : -move_gain(map, regions, from, to, area_tally(map, a));
    if (loss <= 0 || loss > map->total / 2) continue;
    logs += log(loss);
    count++;
  }
  return count > 0 ? exp(logs / count) : 0;
}

void anneal(mover *room, const area_map *map, division *regions, double heat, size_t sweeps,
            stream *random) {
  const double hottest = heat * (typical_loss(map, regions, random) + map->toll);
  for (size_t sweep = 0; sweep < sweeps; sweep++) {
    checkpoint();
    const double temperature = hottest * pow(0.02, (double)sweep / (double)sweeps);
    for (int a = 0; a < (int)map->borders.count; a++) {
      const int to = random_region(map->borders, regions->labels, a, random);
      if (to != regions->labels[a])
        try_move(room, map, regions, a, to, temperature * log(1 - random_uniform(random)));
    }
  }
  descend(room, map, regions, NULL, map->borders.count);
}
