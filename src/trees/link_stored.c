// Agglomeration on a stored triangle (Lance and Williams 1967; the "generic"
// algorithm of Müllner 2011). Each cluster keeps a lower bound on its distance
// to the later ones, and is searched again only if that bound reaches the front
// of the queue and proves stale.
#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "base/tournament.h"
#include "trees/links.h"

enum { CHUNK = 1024, AHEAD = 24 };

typedef struct {
  linkage method;
  size_t size, live;
  double *cells, *masses;
  double *closed; // 0, or infinity for a cluster that has been absorbed
  int *alive; // increasing
  tournament queue; // a key's tie names the pair
  bool *improved, *chunk_improved; // keys that an update has lowered
  _Atomic bool finite;
  size_t a, b; // the merge under way, a < b
} forest;

static size_t partner(const forest *state, size_t i) {
  return state->queue.keys[i].tie & UINT32_MAX;
}

static void search_row(const forest *state, size_t i) {
  const size_t later = state->size - i - 1;
  const double *row = state->cells + triangle_row(state->size, i), *closed = state->closed + i + 1;
  priority key = {INFINITY, UINT64_MAX};
  if (later > 0) {
    const size_t j = kernels->position_of_least(row, closed, later);
    key = (priority){row[j] + closed[j], pair_rank(i, i + 1 + j)};
  }
  state->queue.keys[i] = key;
}

static void prepare_row(forest *state, size_t i) {
  double *row = state->cells + triangle_row(state->size, i);
  const size_t later = state->size - i - 1;
  const double *masses = state->masses + i;
  if (state->method == LINKAGE_WARD) {
    for (size_t j = 0; j < later; j++) row[j] *= row[j] * ward_factor(masses[0], masses[j + 1]);
  } else if (is_geometric(state->method)) {
    for (size_t j = 0; j < later; j++) row[j] *= row[j];
  }
  if (kernels->dot(row, state->closed, later) != 0) state->finite = false; // 0 * x is NaN
  search_row(state, i);
}

static void prepare_rows(void *context, size_t index, int worker) {
  (void)worker;
  forest *state = context;
  const span rows = nth_block(index, PANEL, state->size);
  for (size_t i = rows.first; i < span_end(rows); i++) prepare_row(state, i);
}

typedef struct {
  double a, b, between; // the two masses, and the distance of the merging pair
} merging;

static inline __attribute__((always_inline)) double combine(linkage method, merging pair,
                                                            double to_a, double to_b, double mass) {
  const double total = pair.a + pair.b;
  switch (method) {
  case LINKAGE_SINGLE: return real_min(to_a, to_b);
  case LINKAGE_COMPLETE: return real_max(to_a, to_b);
  case LINKAGE_AVERAGE: return (pair.a * to_a + pair.b * to_b) / total;
  case LINKAGE_MCQUITTY: return (to_a + to_b) / 2;
  case LINKAGE_MEDIAN: return (to_a + to_b - pair.between / 2) / 2;
  case LINKAGE_CENTROID:
    return (pair.a * to_a + pair.b * to_b - pair.a * pair.b * pair.between / total) / total;
  default:
    return ((pair.a + mass) * to_a + (pair.b + mass) * to_b - mass * pair.between) / (total + mass);
  }
}

// Clusters before a hold both distances in their own rows, those before b one
// of them. Each is a cache miss, so they are fetched ahead.
static inline __attribute__((always_inline)) void update_run(linkage method, const forest *state,
                                                             size_t chunk) {
  const size_t size = state->size, a = state->a, b = state->b;
  const span run = nth_block(chunk, CHUNK, state->live);
  const int *alive = state->alive + run.first, *end = alive + run.count;
  double *cells = state->cells;
  const double *masses = state->masses;
  const merging pair = {masses[a], masses[b], cells[triangle_cell(size, a, b)]};
  for (; alive < end && (size_t)*alive < a; alive++) {
    const size_t k = *alive, coming = triangle_cell(size, size_min(alive[AHEAD], a - 1), a);
    __builtin_prefetch(cells + coming, 1);
    __builtin_prefetch(cells + coming + (b - a));
    double *to_a = cells + triangle_cell(size, k, a);
    *to_a = combine(method, pair, *to_a, to_a[b - a], masses[k]);
    const priority key = {*to_a, pair_rank(k, a)};
    if (comes_before(key, state->queue.keys[k])) {
      state->queue.keys[k] = key;
      state->improved[k] = state->chunk_improved[chunk] = true;
    }
  }
  if (alive < end && (size_t)*alive == a) alive++;
  for (; alive < end && (size_t)*alive < b; alive++) {
    __builtin_prefetch(cells + triangle_cell(size, size_min(alive[AHEAD], b - 1), b));
    double *to_a = cells + triangle_cell(size, a, *alive);
    *to_a = combine(method, pair, *to_a, cells[triangle_cell(size, *alive, b)], masses[*alive]);
  }
  for (; alive < end; alive++) {
    double *to_a = cells + triangle_cell(size, a, *alive);
    *to_a = combine(method, pair, *to_a, cells[triangle_cell(size, b, *alive)], masses[*alive]);
  }
}

// A constant linkage lets the compiler make one tight loop for each.
static void update_chunk(void *context, size_t chunk, int worker) {
  (void)worker;
  const forest *state = context;
  switch (state->method) {
  case LINKAGE_COMPLETE: update_run(LINKAGE_COMPLETE, state, chunk); break;
  case LINKAGE_AVERAGE: update_run(LINKAGE_AVERAGE, state, chunk); break;
  case LINKAGE_WARD: update_run(LINKAGE_WARD, state, chunk); break;
  default: update_run(state->method, state, chunk);
  }
}

static void retire(forest *state, size_t cluster) {
  size_t low = 0;
  for (size_t high = state->live - 1; low < high;) {
    const size_t middle = (low + high) / 2;
    if ((size_t)state->alive[middle] < cluster) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  state->live--;
  memmove(state->alive + low, state->alive + low + 1, (state->live - low) * sizeof(int));
  state->closed[cluster] = INFINITY;
  state->queue.keys[cluster] = (priority){INFINITY, UINT64_MAX};
  tournament_replay(&state->queue, cluster);
}

static void merge_pair(forest *state, size_t a, size_t b) {
  state->a = a;
  state->b = b;
  retire(state, b);
  const size_t chunks = blocks_of(state->live, CHUNK);
  parallel_for(chunks, 20 * (double)state->live, update_chunk, state);
  state->masses[a] += state->masses[b];
  search_row(state, a);
  tournament_replay(&state->queue, a);
  for (size_t chunk = 0; chunk < chunks; chunk++) {
    if (!state->chunk_improved[chunk]) continue;
    state->chunk_improved[chunk] = false;
    const span run = nth_block(chunk, CHUNK, state->live);
    for (size_t i = run.first; i < span_end(run); i++) {
      if (state->improved[state->alive[i]]) tournament_replay(&state->queue, state->alive[i]);
      state->improved[state->alive[i]] = false;
    }
  }
}

static size_t closest_cluster(const forest *state) {
  for (size_t searches = 1;; searches++) {
    const size_t i = tournament_winner(&state->queue), j = partner(state, i);
    const double distance = state->cells[triangle_cell(state->size, i, j)] + state->closed[j];
    if (distance == state->queue.keys[i].value) return i;
    search_row(state, i);
    tournament_replay(&state->queue, i);
    if (searches % 256 == 0) checkpoint();
  }
}

bool link_stored(double *cells, size_t size, linkage method, double *masses, merges out) {
  forest state = {.method = method,
                  .size = size,
                  .live = size,
                  .cells = cells,
                  .masses = masses,
                  .closed = scratch_zeroed(size, sizeof(double)),
                  .alive = scratch(size + AHEAD, sizeof(int)),
                  .queue = new_tournament(size),
                  .improved = scratch_zeroed(size, sizeof(bool)),
                  .chunk_improved = scratch_zeroed(blocks_of(size, CHUNK), sizeof(bool)),
                  .finite = true};
  for (size_t i = 0; i < size + AHEAD; i++) state.alive[i] = (int)i;
  parallel_for(blocks_of(size, PANEL), (double)triangle_row(size, size), prepare_rows, &state);
  if (!state.finite) return false;
  tournament_start(&state.queue);
  progress_begin("Merging", triangle_row(size, size));
  for (size_t step = 0; step + 1 < size; step++) {
    const size_t a = closest_cluster(&state), b = partner(&state, a);
    const double distance = state.queue.keys[a].value;
    if (!(distance < INFINITY)) return false;
    out.low[step] = (int)a;
    out.high[step] = (int)b;
    out.height[step] = is_geometric(method) ? sqrt(distance) : distance;
    merge_pair(&state, a, b);
    progress_advance(state.live);
  }
  return true;
}
