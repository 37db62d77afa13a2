#include "kmeans/kmeans.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"

// Up to this many distinct rows are collapsed. Besides saving time, that lets
// Hartigan's rule move equal rows together.
enum { MAX_COLLAPSED = 1 << 15 };

static double total_squares(const partition *state) {
  const records *data = state->data;
  double *all = scratch_zeroed(totals_size(state), sizeof *all), between = 0;
  for (size_t c = 0; c < state->k; c++) {
    kernels->add_scaled(1, totals_of(state, c), totals_size(state), all);
  }
  for (size_t c = 0; c < state->k; c++) {
    for (size_t j = 0; j < data->width; j++) {
      const double gap = center_of(state, c)[j] - observed_mean(data, all, j);
      between += observed_mass(data, totals_of(state, c), j) * gap * gap;
    }
  }
  return state->loss + between;
}

// Running sums cannot resolve clusters this much tighter than the whole, so the
// search gets to improve on what they give.
static const double UNRESOLVED = 1e-9;

static void solve_line(partition *state, kmeans_request request) {
  set_centers(state, state->centers, split_line(state->data, request.k, state->centers));
  if (state->k < request.k) return;
  polish(state, request.rule);
  if (state->loss == 0 || state->loss > UNRESOLVED * state->spread) return;
  request.centers = state->centers;
  search_partitions(state, request);
}

size_t kmeans(const table *x, const double *weights, kmeans_request request, kmeans_result *out) {
  const records all = pack_records(x, weights);
  records data = all;
  const bool collapsed =
      collapse_records(&all, size_max(MAX_COLLAPSED, request.k), &data, out->labels);
  if (data.count < request.k) return data.count;

  partition state = new_partition(&data, request.k, parallel_workers());
  if (request.centers) {
    centers_from_features(&data, request.centers, request.given, state.centers);
    set_centers(&state, state.centers, request.given);
  }
  if (request.starts > 0) {
    (data.width == 1 && data.numbers == 1 && !data.gapped ? solve_line
                                                          : search_partitions)(&state, request);
    if (state.k < request.k) return state.k;
  } else {
    progress_begin("Moving centres", 1000 * (size_t)request.rule.max_iterations);
    converge(&state, request.rule);
  }
  settle(&state);

  for (size_t i = 0; i < all.count; i++) {
    out->labels[i] = state.labels[collapsed ? (size_t)out->labels[i] : i];
  }
  centers_to_features(&data, state.centers, state.k, out->centers);
  memcpy(out->costs, state.costs, state.k * sizeof *out->costs);
  out->total = total_squares(&state);
  out->iterations = (int)ceil(state.iterations);
  out->converged = state.converged;
  return state.k;
}

typedef struct {
  const records *data;
  targets centers;
  batch *batches;
  int *labels;
  double *distances;
} assignment;

enum { ASSIGN_ROWS = 16 * BATCH };

static void assign_block(void *context, size_t index, int worker) {
  const assignment *job = context;
  const size_t count = job->data->count, k = job->centers.capacity;
  const span all = nth_block(index, ASSIGN_ROWS, count);
  batch *space = job->batches + worker;
  for (size_t first = all.first; first < span_end(all); first += BATCH) {
    const span rows = span_from(first, BATCH, all);
    measure_run(job->data, rows, &job->centers, k, space);
    if (job->labels) memcpy(job->labels + first, space->nearest, rows.count * sizeof(int));
    for (size_t c = 0; job->distances && c < k; c++) {
      kernels->take_roots(space->tile + c * BATCH, rows.count);
      memcpy(job->distances + c * count + first, space->tile + c * BATCH,
             rows.count * sizeof(double));
    }
  }
  progress_advance(all.count);
}

void kmeans_assign(const table *x, const double *centers, size_t k, int *labels,
                   double *distances) {
  const records data = pack_records(x, NULL);
  assignment job = {&data, new_targets(&data, k), new_batches(&data, k, parallel_workers()), labels,
                    distances};
  double *coordinates = scratch(k * data.width, sizeof *coordinates);
  centers_from_features(&data, centers, k, coordinates);
  for (size_t c = 0; c < k; c++) set_target(&data, &job.centers, c, coordinates + c * data.width);
  progress_begin("Assigning rows", data.count);
  parallel_for(blocks_of(data.count, ASSIGN_ROWS), (double)(data.count * k), assign_block, &job);
}
