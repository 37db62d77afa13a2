#include "neighbors/nearest.h"

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "neighbors/box_tree.h"
#include "neighbors/filter.h"

// Past this k, writing the results matters more than the order of the queries.
enum { MAX_ORDERED_K = 64, PROBES = 24 };
// Sorting the points costs about as much as this many scans of them.
enum { FEW_QUERIES = 64 };
// The filter is faster than a tree that must scan this share of the points.
static const double FILTERED_SHARE = 0.12;

typedef struct {
  box_tree tree;
  const points *queries;
  const int *order; // of the queries, or NULL
  bool own; // the queries are the tree's points
  size_t k, batch;
  double stretch;
  filter coarse; // if it has values
  keyed *workspaces; // by worker: each query's candidates, then twice all the points
  size_t workspace_size;
  neighbor_reducer reducer;
} neighbor_job;

// Candidates keep the tree's own values, so Euclidean roots are taken only at the end.
static void offer(search *self, size_t query, hits leaf) {
  candidates *found = (candidates *)self->context + query;
  for (unsigned lanes = leaf.lanes; lanes; lanes &= lanes - 1) {
    add_candidate(found, leaf.values[__builtin_ctz(lanes)], leaf.first + __builtin_ctz(lanes));
  }
  review_candidates(found);
  self->limits[query] = found->reach * (1 + 1e-14);
}

// Returns the leaves scanned.
static size_t search_tree(const neighbor_job *job, const int *rows, size_t count,
                          candidates *found) {
  search query = {.tree = &job->tree,
                  .queries = job->queries,
                  .count = count,
                  .found = offer,
                  .context = found};
  for (size_t i = 0; i < count; i++) {
    query.rows[i] = rows[i];
    query.limits[i] = found[i].reach * (1 + 1e-14);
  }
  run_search(&query);
  return query.scanned;
}

// Replaces the filter's rough distances by exact ones.
static void settle(const neighbor_job *job, int row, candidates *found) {
  const points *set = &job->tree.set;
  _Alignas(64) double tile[PANEL * PANEL];
  int panels[PANEL];
  for (size_t first = 0; first < found->count; first += PANEL) {
    keyed *entries = found->entries + first;
    const size_t count = size_min(PANEL, found->count - first);
    for (size_t i = 0; i < count; i++) panels[i] = entries[i].row / PANEL;
    kernels->distances(&set->shape, job->queries->values, run_of((span){row, 1}), set->values,
                       list_of(panels, count), (destination){tile, PANEL, false});
    for (size_t i = 0; i < count; i++) entries[i].key = tile[i * PANEL + entries[i].row % PANEL];
  }
  found->stretch = job->stretch;
  found->margin = 0;
  found->reach = INFINITY; // it was in the filter's units
}

static void finish(const neighbor_job *job, int row, candidates found, keyed *spare, int worker) {
  found.capacity = SIZE_MAX / 4; // no tie may be dropped now
  if (found.overflowed) {
    found = no_candidates(spare + job->tree.set.count, job->k, candidate_capacity(job->k),
                          job->stretch, 0);
    search_tree(job, &row, 1, &found); // for the reach alone
    thin_candidates(&found);
    found.count = 0;
    found.capacity = SIZE_MAX / 4;
    search_tree(job, &row, 1, &found);
  } else if (job->coarse.values) {
    thin_candidates(&found);
    settle(job, row, &found);
  }
  if (found.count > job->k) thin_candidates(&found);
  sort_keyed(found.entries, spare, found.count);
  for (size_t i = 0; i < found.count; i++) {
    if (job->tree.squared) found.entries[i].key = sqrt(found.entries[i].key);
    found.entries[i].row = job->tree.rows[found.entries[i].row];
  }
  job->reducer.reduce(job->reducer.context, job->own ? job->tree.rows[row] : row, found.entries,
                      found.count, worker);
}

static candidates start_candidates(const neighbor_job *job, keyed *workspace, size_t query) {
  return no_candidates(workspace + query * candidate_capacity(job->k), job->k,
                       candidate_capacity(job->k), job->stretch, 0);
}

static void answer_batch(void *context, size_t index, int worker) {
  const neighbor_job *job = context;
  const span run = nth_block(index, job->batch, job->queries->count);
  keyed *workspace = job->workspaces + worker * job->workspace_size;
  int rows[FILTER_QUERIES] = {0};
  candidates found[FILTER_QUERIES];
  for (size_t i = 0; i < run.count; i++) {
    rows[i] = job->order ? job->order[run.first + i] : (int)(run.first + i);
    found[i] = start_candidates(job, workspace, i);
  }
  if (job->coarse.values) {
    filter_scan(&job->coarse, job->queries, rows, run.count, job->own ? rows[0] : 0, found, worker);
  }
  for (size_t first = 0; !job->coarse.values && first < run.count; first += PANEL) {
    search_tree(job, rows + first, size_min(PANEL, run.count - first), found + first);
  }
  for (size_t i = 0; i < run.count; i++)
    finish(job, rows[i], found[i], workspace + job->batch * candidate_capacity(job->k), worker);
  progress_advance(run.count);
}

static bool filter_pays(const neighbor_job *job) {
  const size_t targets = job->tree.set.count, queries = job->queries->count;
  if (!can_filter(&job->tree.set.shape) || queries < FILTER_QUERIES || 32 * job->k > targets ||
      job->k > 256)
    return false;
  size_t scanned = 0;
  for (size_t probe = 0; probe < PROBES; probe++) {
    const int row = (int)(probe * queries / PROBES);
    candidates found = start_candidates(job, job->workspaces, 0);
    scanned += search_tree(job, &row, 1, &found) * PANEL;
    checkpoint();
  }
  return (double)scanned > FILTERED_SHARE * (double)(PROBES * targets) + 2000 * PROBES;
}

static const int *query_order(const neighbor_job *job) {
  const size_t count = job->queries->count;
  if (job->k <= MAX_ORDERED_K) {
    return job->own || job->coarse.values || job->tree.set.count < 1024
               ? NULL
               : leaf_order(job->queries, NULL, count);
  }
  if (!job->own) return NULL;
  int *positions = scratch(count, sizeof *positions);
  for (size_t i = 0; i < count; i++) positions[job->tree.rows[i]] = (int)i;
  return positions;
}

void find_neighbors(points targets, const points *queries, size_t k, double tolerance,
                    neighbor_reducer reducer) {
  const bool few = queries && queries->count <= FEW_QUERIES;
  neighbor_job job = {.tree = few ? unsorted_box_tree(targets)
                                  : build_box_tree(targets, NULL, targets.count),
                      .own = !queries,
                      .k = size_min(k, targets.count),
                      .stretch = pow(1 + tolerance, 2) +
                                 1e-15, // enough for squares, and equal roots of unequal ones
                      .reducer = reducer};
  job.queries = queries ? queries : &job.tree.set;
  job.batch = job.k > 256 ? PANEL : FILTER_QUERIES;
  job.workspace_size =
      (job.batch + 1) * candidate_capacity(job.k) + 2 * (targets.count + MAX_RANKED);
  job.workspaces = scratch(job.workspace_size * parallel_workers(), sizeof(keyed));
  if (filter_pays(&job)) job.coarse = new_filter(&job.tree.set);
  job.order = query_order(&job);
  progress_begin("Neighbours", job.queries->count);
  parallel_for(blocks_of(job.queries->count, job.batch), 300 * (double)job.queries->count,
               answer_batch, &job);
}
