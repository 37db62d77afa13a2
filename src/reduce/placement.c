// A new row goes where its own stress against the fixed map is least. It starts
// beside its nearest row and takes SMACOF's steps.
#include <math.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "reduce/scaling.h"

enum { MAX_STEPS = 2000 };

typedef struct {
  const double *distances, *x;
  size_t count, rank;
  points map;
  bool sammon;
  double *out;
  points *positions; // by worker: one point
  double *workspace; // by worker: two rows of `stride`
  size_t stride;
} placement;

static void place_row(void *context, size_t row, int worker) {
  const placement *job = context;
  const size_t size = job->map.count;
  const double *targets = job->distances + row * size;
  const points *position = job->positions + worker;
  double *pulls = job->workspace + 2 * job->stride * worker, *unused = pulls + job->stride;
  const size_t nearest = kernels->position_of_least(targets, NULL, size);
  double mass = 0, reach = targets[nearest];
  for (size_t i = 0; reach > 0 && i < size; i++) mass += job->sammon ? 1 / targets[i] : 1;
  copy_point(&job->map, nearest, position, 0);
  for (int step = 0; reach > 0 && step < MAX_STEPS; step++) {
    distance_tile(position, run_of((span){0, 1}), &job->map, (span){0, size}, pulls, 0);
    kernels->stress_terms(targets, size, job->sammon, pulls);
    double moved = 0;
    for (size_t j = 0; j < job->rank; j++) {
      double *coordinate = position->values + j * PANEL;
      // Steps of up to twice SMACOF's still descend.
      const double move =
          1.7 * kernels->add_pulls(pulls, *coordinate, job->x + j * size, size, unused) / mass;
      *coordinate -= move;
      moved += fabs(move);
    }
    if (moved <= 1e-8 * reach) break;
  }
  for (size_t j = 0; j < job->rank; j++)
    job->out[row + j * job->count] = position->values[j * PANEL];
  progress_advance(1);
}

void place_rows(const double *distances, size_t count, const double *x, size_t rows, size_t rank,
                bool sammon, double *out) {
  const table coordinates = table_of_matrix(x, rows, rank);
  placement job = {distances,
                   x,
                   count,
                   rank,
                   pack_points(&coordinates, (metric){.name = METRIC_EUCLIDEAN}),
                   sammon,
                   out,
                   scratch(parallel_workers(), sizeof(points)),
                   NULL,
                   round_up(rows, PANEL)};
  job.workspace = scratch_zeroed(2 * job.stride * parallel_workers(), sizeof(double));
  for (int worker = 0; worker < parallel_workers(); worker++)
    job.positions[worker] = new_points(job.map.shape, 1);
  progress_begin("Placing rows", count);
  parallel_for(count, 50 * (double)(count * rows), place_row, &job);
}
