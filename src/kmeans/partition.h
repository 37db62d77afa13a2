// A k-means solution being improved by local moves.
#ifndef OCCAM_PARTITION_H
#define OCCAM_PARTITION_H

#include "base/threads.h"
#include "kmeans/records.h"

// What a cluster's entry in `totals` holds after its `width` weighted sums. With gaps, there
// follows for each number the mass of the rows that lack it.
enum { TOTAL_MASS, TOTAL_ROWS, TOTAL_EXTRAS };

typedef struct {
  const records *data;
  size_t k, capacity;
  double *centers; // k by width
  int *labels;

  // Set by survey(), for the labels and centres as they stand.
  double loss; // converge() estimates it too
  double *costs; // by cluster: the sum of squares
  double *utilities; // by cluster: the rise in the loss without it

  // Set by converge().
  double iterations; // 0 while no row is assigned
  bool converged;

  double spread; // the weighted sum of the rows' squared lengths
  double *totals; // k by totals_size()
  double *means; // of the step before
  double *drift, *expiry; // see lloyd.c
  double *shifts, *moved_center;
  double *least_masses; // by cluster: the least observed mass of a coordinate
  targets targets;
  batch *batches;
  size_t slices, slice_size; // rows are cut into slices, whatever the thread count
  double *slice_results;
} partition;

typedef struct {
  int max_iterations; // unless `plain`, a step counts as the share of rows it measures
  double tolerance; // stop once a step gains less than this share of the loss
  bool plain; // Lloyd's very steps, with no momentum
  bool reports; // advances the progress bar, by a thousand an iteration
} stopping;

// `workers` is 1 for a partition that will be used inside a parallel loop.
partition new_partition(const records *data, size_t capacity, int workers);

static inline double *center_of(const partition *state, size_t cluster) {
  return state->centers + cluster * state->data->width;
}
static inline size_t totals_size(const partition *state) {
  return state->data->width + TOTAL_EXTRAS + (state->data->gapped ? state->data->numbers : 0);
}
static inline double *totals_of(const partition *state, size_t cluster) {
  return state->totals + cluster * totals_size(state);
}
static inline double mass_of(const partition *state, size_t cluster) {
  return totals_of(state, cluster)[state->data->width + TOTAL_MASS];
}
static inline double rows_of(const partition *state, size_t cluster) {
  return totals_of(state, cluster)[state->data->width + TOTAL_ROWS];
}
// The mass of those rows of some `totals` that have a coordinate. What is only rounding is 0.
static inline double observed_mass(const records *data, const double *totals, size_t coordinate) {
  const double mass = totals[data->width + TOTAL_MASS];
  if (!data->gapped || coordinate >= data->numbers) return mass;
  const double observed = mass - totals[data->width + TOTAL_EXTRAS + coordinate];
  return observed > 1e-10 * mass ? observed : 0;
}
// Where no row has the coordinate, this is the origin: the overall mean.
static inline double observed_mean(const records *data, const double *totals, size_t coordinate) {
  const double mass = observed_mass(data, totals, coordinate);
  return mass > 0 ? totals[coordinate] / mass : 0;
}
static inline span slice_rows(const partition *state, size_t slice) {
  return nth_block(slice, blocks_of(state->data->count, state->slices), state->data->count);
}

// Adds a row to one cluster's totals, or with a sign of -1 takes it out.
static inline void tally(const records *data, size_t row, double sign, double *totals) {
  add_record(data, row, sign * data->weights[row], totals, totals + data->width + TOTAL_EXTRAS);
  totals[data->width + TOTAL_MASS] += sign * data->weights[row];
  totals[data->width + TOTAL_ROWS] += sign;
}

double squared_gap(const double *a, const double *b, size_t width);

// Starts again from these centres, with no row assigned.
void set_centers(partition *state, const double *centers, size_t k);

// Runs `visit` on each slice, which finds its zeroed results in slice_result().
// They are then added up, in order, into those of slice 0.
void sum_slices(partition *state, size_t results, task visit, void *context);
static inline double *slice_result(const partition *state, size_t slice) {
  return state->slice_results + slice * state->slice_size;
}

// Moves one row, and both its clusters' centres with it.
void transfer(partition *state, size_t row, size_t to);

// Also marks the rows that Hartigan's rule might move: their expiry is -INFINITY.
void survey(partition *state);

// Sums the totals afresh, which sheds their rounding, and surveys the result.
void settle(partition *state);

// lloyd.c
void converge(partition *state, stopping rule);
// Converges, and moves single rows while that lowers the loss. Ends surveyed.
void polish(partition *state, stopping rule);

#endif
