#include "kmeans/seeding.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"

enum { MAX_TRIALS = 8 };

seeder new_seeder(const records *data, size_t capacity) {
  const size_t trials = capacity < 32 ? 4 : MAX_TRIALS; // the kernel takes four at a time
  return (seeder){trials, scratch(data->count, sizeof(double)),
                  scratch(trials * data->count, sizeof(double)), new_targets(data, trials),
                  new_batches(data, trials, 1)};
}

// The row at which the running cost passes `goal`; never one that costs nothing.
static size_t row_at_cost(const records *data, const double *nearest, double goal) {
  enum { BLOCK = 256 };
  size_t row = 0;
  for (; row + BLOCK < data->count; row += BLOCK) {
    const double cost = kernels->dot(data->weights + row, nearest + row, BLOCK);
    if (cost > goal) break;
    goal -= cost;
  }
  for (; row + 1 < data->count; row++) {
    goal -= data->weights[row] * nearest[row];
    if (goal < 0) break;
  }
  while (row > 0 && nearest[row] == 0) row--;
  return row;
}

static void place_at_row(const records *data, size_t row, double *center) {
  memset(center, 0, data->width * sizeof *center);
  add_record(data, row, 1, center, NULL);
}

static void measure_nearest(const partition *state, double *nearest) {
  const records *data = state->data;
  for (size_t first = 0; first < data->count; first += BATCH) {
    const span rows = span_from(first, BATCH, (span){0, data->count});
    measure_run(data, rows, &state->targets, state->k, state->batches);
    memcpy(nearest + first, state->batches->least, rows.count * sizeof *nearest);
  }
}

static void measure_candidates(const records *data, const seeder *seeding, size_t trials) {
  for (size_t first = 0; first < data->count; first += BATCH) {
    const span rows = span_from(first, BATCH, (span){0, data->count});
    measure_run(data, rows, &seeding->candidates, trials, seeding->space);
    for (size_t t = 0; t < trials; t++) {
      memcpy(seeding->squares + t * data->count + first, seeding->space->tile + t * BATCH,
             rows.count * sizeof(double));
    }
  }
}

void add_centers(partition *state, size_t k, const seeder *seeding, stream *random) {
  const records *data = state->data;
  double *nearest = seeding->nearest;
  if (state->k == 0) {
    for (size_t i = 0; i < data->count; i++) nearest[i] = 1;
    const double mass = kernels->dot(data->weights, nearest, data->count);
    place_at_row(data, row_at_cost(data, nearest, mass * random_uniform(random)), state->centers);
    set_centers(state, state->centers, 1);
  }
  measure_nearest(state, nearest);
  double loss = kernels->dot(data->weights, nearest, data->count);
  for (; state->k < k && loss > 0; state->k++) {
    checkpoint();
    double *center = center_of(state, state->k);
    size_t rows[MAX_TRIALS] = {0}, best = 0;
    for (size_t t = 0; t < seeding->trials; t++) {
      rows[t] = row_at_cost(data, nearest, loss * random_uniform(random));
      place_at_row(data, rows[t], center);
      set_target(data, &seeding->candidates, t, center);
    }
    measure_candidates(data, seeding, seeding->trials);
    loss = INFINITY;
    for (size_t t = 0; t < seeding->trials; t++) {
      const double left = kernels->capped_sum(seeding->squares + t * data->count, nearest,
                                              data->weights, data->count);
      if (left < loss) {
        loss = left;
        best = t;
      }
    }
    place_at_row(data, rows[best], center);
    const double *squares = seeding->squares + best * data->count;
    for (size_t i = 0; i < data->count; i++) nearest[i] = real_min(squares[i], nearest[i]);
  }
  set_centers(state, state->centers, state->k);
}
