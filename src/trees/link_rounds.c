// Under a reducible linkage, two clusters that are each other's nearest will
// merge, whatever happens elsewhere. Each round finds all such pairs without
// storing a distance. Computing a distance again is far cheaper than updating a
// stored one, so only the clusters that several rounds leave are stored.
// In few columns, pairing.c first does the work of most rounds from bounds.
#include <math.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "trees/bundles.h"
#include "trees/pairing.h"

// What a stored pair of clusters costs in all, in units of pair_work().
static const double STORED_WORK = 80;

// By slot in the bundles, as far as one worker has seen.
typedef struct {
  double *distance;
  int *cluster;
} nearest;

typedef struct {
  bundles all;
  nearest *found; // by worker
  double *cells; // or else, the triangle to fill
} pass;

static void offer(nearest found, size_t slot, double distance, int cluster) {
  if (distance < found.distance[slot] ||
      (distance == found.distance[slot] && cluster < found.cluster[slot])) {
    found.distance[slot] = distance;
    found.cluster[slot] = cluster;
  }
}

static void search_tile(const bundles *all, size_t a, size_t b, const double *tile, nearest found) {
  unsigned marks[PANEL];
  const size_t rows = bundle_lanes(all, a);
  if (!kernels->mark_within(tile, rows, found.distance + a * PANEL, found.distance + b * PANEL,
                            marks))
    return;
  for (size_t i = 0; i < rows; i++) {
    for (unsigned bits = marks[i] & ((1U << bundle_lanes(all, b)) - 1); bits; bits &= bits - 1) {
      const size_t j = __builtin_ctz(bits), from = a * PANEL + i, to = b * PANEL + j;
      if (from >= to) continue;
      offer(found, from, tile[i * PANEL + j], all->cluster[to]);
      offer(found, to, tile[i * PANEL + j], all->cluster[from]);
    }
  }
}

static void store_tile(const bundles *all, size_t a, size_t b, const double *tile, double *cells) {
  for (size_t i = 0; i < bundle_lanes(all, a); i++) {
    const size_t from = all->cluster[a * PANEL + i];
    for (size_t j = a == b ? i + 1 : 0; j < bundle_lanes(all, b); j++) {
      const size_t to = all->cluster[b * PANEL + j];
      cells[triangle_cell(all->clusters, size_min(from, to), size_max(from, to))] =
          tile[i * PANEL + j];
    }
  }
}

// A task takes several bundles of small clusters, so that each later one is read once for all.
static size_t task_bundles(const bundles *all) {
  return blocks_of(8 * all->count, all->first_panel[all->count]);
}

static void visit_bundles(void *context, size_t index, int worker) {
  const pass *job = context;
  const span own = nth_block(index, task_bundles(&job->all), job->all.count);
  _Alignas(64) double tile[PANEL * PANEL];
  for (size_t b = own.first; b < job->all.count; b++) {
    if (b % 16 == 0) checkpoint();
    for (size_t a = own.first; a < span_end(own) && a <= b; a++) {
      bundle_tile(&job->all, a, b, tile);
      if (job->cells) {
        store_tile(&job->all, a, b, tile, job->cells);
      } else {
        search_tile(&job->all, a, b, tile, job->found[worker]);
      }
    }
  }
  const size_t *first = job->all.first_panel, panels = first[span_end(own)] - first[own.first];
  progress_advance(panels * (2 * (first[job->all.count] - first[own.first]) - panels));
}

static void run_pass(pass *job, const char *stage) {
  const size_t panels = job->all.first_panel[job->all.count];
  progress_begin(stage, panels * panels);
  parallel_for(blocks_of(job->all.count, task_bundles(&job->all)),
               pow((double)job->all.members.count, 2), visit_bundles, job);
}

// Both by cluster. One with nothing in reach is its own nearest.
static void find_nearest_clusters(const points *set, const clustering *groups, nearest out) {
  const void *mark = scratch_mark();
  pass job = {.all = make_bundles(set, groups),
              .found = scratch(parallel_workers(), sizeof(nearest))};
  const size_t slots = job.all.count * PANEL;
  for (int worker = 0; worker < parallel_workers(); worker++) {
    job.found[worker] =
        (nearest){scratch(slots, sizeof(double)), scratch_zeroed(slots, sizeof(int))};
    for (size_t slot = 0; slot < slots; slot++) {
      job.found[worker].distance[slot] = slot < groups->count ? INFINITY : 0;
    }
  }
  run_pass(&job, "Pairing");
  for (size_t slot = 0; slot < groups->count; slot++) {
    for (int worker = 1; worker < parallel_workers(); worker++) {
      offer(job.found[0], slot, job.found[worker].distance[slot], job.found[worker].cluster[slot]);
    }
    const int own = job.all.cluster[slot];
    out.distance[own] = job.found[0].distance[slot];
    out.cluster[own] = out.distance[own] < INFINITY ? job.found[0].cluster[slot] : own;
  }
  scratch_release(mark);
}

static void merge_mutual(clustering *groups, nearest closest, merges out) {
  size_t kept = 0;
  for (size_t c = 0, step = 0; c < groups->count; c++) {
    const size_t other = closest.cluster[c];
    const bool mutual = other != c && (size_t)closest.cluster[other] == c;
    if (mutual && other < c) continue;
    if (mutual) {
      out.low[step] = groups->names[c];
      out.high[step] = groups->names[other];
      out.height[step++] = closest.distance[c];
      join_clusters(groups, groups->names[c], groups->names[other]);
    }
    groups->names[kept++] = groups->names[c];
  }
  groups->count = kept;
}

static bool finish_stored(const points *set, const clustering *groups, merges out) {
  const size_t count = groups->count;
  double *masses = groups->masses;
  pass job = {.all = make_bundles(set, groups),
              .cells = scratch(triangle_row(count, count), sizeof(double))};
  run_pass(&job, "Distances");
  for (size_t c = 0; c < count; c++) masses[c] = masses[groups->names[c]];
  if (!link_stored(job.cells, count, groups->method, masses, out)) return false;
  for (size_t step = 0; step + 1 < count; step++) {
    out.low[step] = groups->names[out.low[step]];
    out.high[step] = groups->names[out.high[step]];
  }
  return true;
}

bool link_in_rounds(const points *set, linkage method, double *masses, size_t room, merges out) {
  const size_t rows = set->count;
  clustering groups = singletons(rows, method, masses);
  if (room > 0) {
    pair_by_bounds(set, &groups, room, out);
    if (groups.count > room) return false;
  }
  const nearest closest = {scratch(rows, sizeof(double)), scratch(rows, sizeof(int))};
  const double round_work = pow((double)rows, 2) * pair_work(&(pairwise){.set = *set});
  // The share of pairs that a round removes: a guess, and then the last round's.
  for (double removed = 0.3; STORED_WORK * removed * pow((double)groups.count, 2) > round_work;) {
    const size_t before = groups.count;
    find_nearest_clusters(set, &groups, closest);
    merge_mutual(&groups, closest, merges_from(out, rows - before));
    removed = 1 - pow((double)groups.count / (double)before, 2);
  }
  if (!finish_stored(set, &groups, merges_from(out, rows - groups.count))) return false;
  sort_merges(out, rows);
  return true;
}
