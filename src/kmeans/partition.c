#include "kmeans/partition.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"

enum { SLICE_ROWS = 4096, MAX_SLICES = 32 };

partition new_partition(const records *data, size_t capacity, int workers) {
  const size_t width = data->width, rows = data->count;
  partition state = {.data = data,
                     .capacity = capacity,
                     .centers = scratch(capacity * width, sizeof(double)),
                     .labels = scratch(rows, sizeof(int)),
                     .costs = scratch(capacity, sizeof(double)),
                     .utilities = scratch(capacity, sizeof(double)),
                     .spread = kernels->dot(data->weights, data->squares, rows),
                     .least_masses = scratch(capacity, sizeof(double)),
                     .means = scratch(capacity * width, sizeof(double)),
                     .drift = scratch(capacity, sizeof(double)),
                     .expiry = scratch(rows, sizeof(double)),
                     .shifts = scratch(capacity, sizeof(double)),
                     .moved_center = scratch(width, sizeof(double)),
                     .targets = new_targets(data, capacity),
                     .batches = new_batches(data, capacity, workers)};
  state.totals = scratch(capacity * totals_size(&state), sizeof(double));
  state.slice_size = round_up(capacity * totals_size(&state) + 2, 8);
  state.slices = size_min(rows / size_max(SLICE_ROWS, 4 * capacity), MAX_SLICES);
  state.slices = size_max(state.slices, 1);
  state.slice_results = scratch(state.slices * state.slice_size, sizeof(double));
  return state;
}

double squared_gap(const double *a, const double *b, size_t width) {
  double sum = 0;
  for (size_t j = 0; j < width; j++) sum += (a[j] - b[j]) * (a[j] - b[j]);
  return sum;
}

void set_centers(partition *state, const double *centers, size_t k) {
  state->k = k;
  state->iterations = 0;
  memmove(state->centers, centers, k * state->data->width * sizeof *centers);
  memset(state->totals, 0, k * totals_size(state) * sizeof *state->totals);
  memset(state->drift, 0, k * sizeof *state->drift);
  for (size_t c = 0; c < k; c++) set_target(state->data, &state->targets, c, center_of(state, c));
}

void sum_slices(partition *state, size_t results, task visit, void *context) {
  for (size_t slice = 0; slice < state->slices; slice++) {
    memset(slice_result(state, slice), 0, results * sizeof(double));
  }
  parallel_for(state->slices, 8 * (double)state->data->count, visit, context);
  for (size_t slice = 1; slice < state->slices; slice++) {
    kernels->add_scaled(1, slice_result(state, slice), results, slice_result(state, 0));
  }
}

// Returns how far the centre moved.
static double move_to_mean(partition *state, size_t cluster) {
  const size_t width = state->data->width;
  double *mean = state->moved_center;
  for (size_t j = 0; j < width; j++)
    mean[j] = observed_mean(state->data, totals_of(state, cluster), j);
  const double shift = sqrt(squared_gap(mean, center_of(state, cluster), width));
  memcpy(center_of(state, cluster), mean, width * sizeof *mean);
  set_target(state->data, &state->targets, cluster, mean);
  return shift;
}

void transfer(partition *state, size_t row, size_t to) {
  const size_t from = state->labels[row];
  if (rows_of(state, to) == 0) memset(totals_of(state, to), 0, totals_size(state) * sizeof(double));
  tally(state->data, row, -1, totals_of(state, from));
  tally(state->data, row, 1, totals_of(state, to));
  state->labels[row] = (int)to;
  state->expiry[row] = -INFINITY;
  const double shift = move_to_mean(state, from) + move_to_mean(state, to);
  for (size_t c = 0; c < state->k; c++) state->drift[c] += shift;
}

typedef struct {
  partition *state;
  double least_mass;
} surveying;

static void survey_slice(void *context, size_t slice, int worker) {
  const surveying *job = context;
  const partition *state = job->state;
  const span all = slice_rows(state, slice);
  batch *space = state->batches + worker;
  double *costs = slice_result(state, slice), *utilities = costs + state->k;
  for (size_t first = all.first; first < span_end(all); first += BATCH) {
    const span rows = span_from(first, BATCH, all);
    measure_run(state->data, rows, &state->targets, state->k, space);
    for (size_t i = 0; i < rows.count; i++) {
      const size_t label = state->labels[first + i];
      const double weight = state->data->weights[first + i], mass = state->least_masses[label];
      const double own = space->tile[label * BATCH + i];
      const double other = (size_t)space->nearest[i] == label ? space->second[i] : space->least[i];
      costs[label] += weight * own;
      utilities[label] += weight * (other - own);
      if (other * job->least_mass * (mass - weight) < own * mass * (job->least_mass + weight)) {
        state->expiry[first + i] = -INFINITY;
      }
    }
  }
}

void survey(partition *state) {
  surveying job = {state, INFINITY};
  for (size_t c = 0; c < state->k; c++) {
    double least = mass_of(state, c);
    for (size_t j = 0; state->data->gapped && j < state->data->numbers; j++) {
      least = real_min(observed_mass(state->data, totals_of(state, c), j), least);
    }
    state->least_masses[c] = least;
    job.least_mass = real_min(least, job.least_mass);
  }
  sum_slices(state, 2 * state->k, survey_slice, &job);
  memcpy(state->costs, slice_result(state, 0), state->k * sizeof(double));
  memcpy(state->utilities, slice_result(state, 0) + state->k, state->k * sizeof(double));
  state->loss = 0;
  for (size_t c = 0; c < state->k; c++) state->loss += state->costs[c];
}

static void tally_slice(void *context, size_t slice, int worker) {
  (void)worker;
  const partition *state = context;
  const span rows = slice_rows(state, slice);
  double *totals = slice_result(state, slice);
  for (size_t i = rows.first; i < span_end(rows); i++) {
    tally(state->data, i, 1, totals + state->labels[i] * totals_size(state));
  }
}

void settle(partition *state) {
  const size_t results = state->k * totals_size(state);
  sum_slices(state, results, tally_slice, state);
  memcpy(state->totals, slice_result(state, 0), results * sizeof(double));
  for (size_t c = 0; c < state->k; c++) move_to_mean(state, c);
  survey(state);
}
