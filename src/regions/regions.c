#include "regions/regions.h"

#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sizes.h"
#include "base/threads.h"
#include "regions/moves.h"
#include "regions/recut.h"
#include "regions/ward.h"

enum {
  MAX_LEVELS = 16,
  COARSENING = 4, // each map has this many areas for one of the next
  LEAST_AREAS = 8, // for each region, on the coarsest
  ROUNDS = 3,
  SWEEPS = 150
};

typedef struct {
  area_map map;
  const int *groups; // by area of the finest map: its area on this one
} level;

typedef struct {
  mover *moving;
  cutter *cutting;
  division trial;
} workspace;

typedef struct {
  level levels[MAX_LEVELS];
  size_t depth;
  const int *first; // Ward's division of the finest map
  workspace *rooms;
  division *found; // by start
  stream *randoms;
} search;

static void copy_division(const area_map *map, division *to, const division *from) {
  memcpy(to->labels, from->labels, map->borders.count * sizeof(int));
  memcpy(to->sizes, from->sizes, from->k * sizeof(int));
  memcpy(to->tallies, from->tallies, from->k * map->width * sizeof(double));
  memcpy(to->worths, from->worths, from->k * sizeof(double));
  to->tolls = from->tolls;
}

static double total_worth(const division *regions) {
  double worth = -regions->tolls;
  for (size_t r = 0; r < regions->k; r++) worth += regions->worths[r];
  return worth;
}

static void keep_better(const area_map *map, division *best, division *trial) {
  if (total_worth(trial) > total_worth(best) + 1e-11 * map->total) {
    tally_regions(map, trial);
    copy_division(map, best, trial);
  } else {
    copy_division(map, trial, best);
  }
}

static void improve(workspace *room, const area_map *map, division *best, double heat,
                    stream *random) {
  const size_t count = map->borders.count;
  // A small map gets more turns, since they cost little.
  const size_t recuts = best->k * size_max(2, size_min(24, 24000 / size_max(count, 1)));
  tally_regions(map, best);
  descend(room->moving, map, best, NULL, count);
  copy_division(map, &room->trial, best);

  for (int round = 0; round < ROUNDS; round++, heat *= 0.5) {
    for (size_t turn = 0; turn < recuts; turn++) {
      checkpoint();
      const int *areas = NULL;
      const size_t cut = recut(room->cutting, map, &room->trial, random, &areas);
      tally_regions(map, &room->trial);
      descend(room->moving, map, &room->trial, areas, cut);
      keep_better(map, best, &room->trial);
    }
    anneal(room->moving, map, &room->trial, heat, SWEEPS, random);
    keep_better(map, best, &room->trial);
    progress_advance(count);
  }
}

// Each group of a coarser map lies within one of the regions that it is given.
static void run_start(void *context, size_t start, int worker) {
  const search *job = context;
  workspace *room = job->rooms + worker;
  division *best = job->found + start;
  const size_t count = job->levels[0].map.borders.count;
  // No one heat suits every map.
  static const double heats[] = {0.5, 1.2, 3};
  const int *fine = job->first;
  // Some starts skip the coarsest map, whose areas may straddle the best boundaries.
  for (size_t depth = job->depth - (job->depth > 1 && start % 4 == 3); depth-- > 0;) {
    const level *on = job->levels + depth;
    for (size_t a = 0; a < count; a++) best->labels[on->groups[a]] = fine[a];
    improve(room, &on->map, best, heats[start % 3], job->randoms + start);
    for (size_t a = 0; a < count; a++) room->trial.labels[a] = best->labels[on->groups[a]];
    fine = room->trial.labels;
  }
}

void find_regions(const area_map *map, size_t k, size_t starts, stream random, int *labels) {
  const size_t count = map->borders.count;
  const int *merges = constrained_ward(map, k);
  search job = {.first = cut_merges(merges, count, k),
                .rooms = scratch(parallel_workers(), sizeof(workspace)),
                .found = scratch(starts, sizeof(division)),
                .randoms = scratch(starts, sizeof(stream))};
  memcpy(labels, job.first, count * sizeof(int));
  if (k == 1 || k == count) return;
  size_t areas = 0;
  for (size_t size = count; job.depth == 0 || size >= LEAST_AREAS * k; size /= COARSENING) {
    const int *groups = cut_merges(merges, count, size);
    job.levels[job.depth++] = (level){coarse_map(map, groups, size), groups};
    areas += size;
  }
  for (int worker = 0; worker < parallel_workers(); worker++)
    job.rooms[worker] = (workspace){new_mover(map), new_cutter(map), new_division(map, k)};
  for (size_t start = 0; start < starts; start++) {
    job.found[start] = new_division(map, k);
    job.randoms[start] = random_stream(&random);
  }
  progress_begin("Searching for regions", starts * areas * ROUNDS);
  parallel_for(starts, 1e4 * (double)(starts * count), run_start, &job);
  const division *best = job.found;
  for (const division *each = job.found; each < job.found + starts; each++)
    best = total_worth(each) > total_worth(best) + 1e-11 * map->total ? each : best;
  memcpy(labels, best->labels, count * sizeof(int));
}
