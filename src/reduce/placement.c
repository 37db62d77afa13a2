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
  size_t count, rows, rank;
  bool sammon;
  double *out;
  double *workspace; // by worker, `stride` apart: a position, its pulls, and the map's gradient
  size_t stride;
} placement;

static void place_row(void *context, size_t row, int worker) {
  const placement *job = context;
  const size_t size = job->rows, rank = job->rank;
  const double *targets = job->distances + row * size;
  double *position = job->workspace + job->stride * worker, *pulls = position + rank;
  const pulled_point point = {position, targets, job->x, pulls + 8 * rank,
                              size,     rank,    size,   job->sammon};
  const size_t nearest = kernels->position_of_least(targets, NULL, size);
  double mass = 0, reach = targets[nearest];
  for (size_t i = 0; reach > 0 && i < size; i++) mass += job->sammon ? 1 / targets[i] : 1;
  for (size_t j = 0; j < rank; j++) position[j] = job->x[nearest + j * size];
  for (int step = 0; reach > 0 && step < MAX_STEPS; step++) {
    kernels->pull_point(&point, pulls);
    double moved = 0;
    for (size_t j = 0; j < rank; j++) {
      // Steps of up to twice SMACOF's still descend.
      const double move = 1.7 * pulls[j] / mass;
      position[j] -= move;
      moved += fabs(move);
    }
    if (moved <= 1e-8 * reach) break;
  }
  for (size_t j = 0; j < rank; j++) job->out[row + j * job->count] = position[j];
  progress_advance(1);
}

void place_rows(const double *distances, size_t count, const double *x, size_t rows, size_t rank,
                bool sammon, double *out) {
  placement job = {
      distances, x, count, rows, rank, sammon, out, NULL, round_up((rows + 9) * rank, PANEL)};
  job.workspace = scratch_zeroed(job.stride * parallel_workers(), sizeof(double));
  progress_begin("Placing rows", count);
  parallel_for(count, 50 * (double)(count * rows), place_row, &job);
}
