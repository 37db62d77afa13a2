#include "linalg/nonnegative.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/cholesky.h"
#include "simd/kernels.h"

enum { TASK_ROWS = 8 * STRIP, GUESSING_SWEEPS = 20 };

typedef struct {
  const double *gram, *products;
  size_t rank, rows;
  int sweeps;
  double *x;
  double *workspace; // by worker
  size_t workspace_size;
} problems;

static void sweep_rows(void *context, size_t index, int worker) {
  const problems *job = context;
  const span all = nth_block(index, TASK_ROWS, job->rows);
  double *x = job->workspace + worker * job->workspace_size, *products = x + job->rank * STRIP;
  for (size_t first = all.first; first < span_end(all); first += STRIP) {
    const size_t bytes = span_from(first, STRIP, all).count * sizeof *x;
    for (size_t k = 0; k < job->rank; k++) {
      memcpy(x + k * STRIP, job->x + first + k * job->rows, bytes);
      memcpy(products + k * STRIP, job->products + first + k * job->rows, bytes);
    }
    for (int sweep = 0; sweep < job->sweeps; sweep++)
      kernels->sweep_nonnegative(job->gram, job->rank, products, x);
    for (size_t k = 0; k < job->rank; k++)
      memcpy(job->x + first + k * job->rows, x + k * STRIP, bytes);
  }
}

static void run_tasks(problems job, task run) {
  const void *mark = scratch_mark();
  job.workspace = scratch_zeroed(job.workspace_size * parallel_workers(), sizeof(double));
  parallel_for(blocks_of(job.rows, TASK_ROWS), (double)(job.rows * job.rank * job.rank), run, &job);
  scratch_release(mark);
}

void improve_nonnegative(const double *gram, size_t rank, const double *products, size_t rows,
                         int sweeps, double *x) {
  run_tasks((problems){gram, products, rank, rows, sweeps, x, NULL, 2 * rank * STRIP}, sweep_rows);
}

// One row's problem. `loose` is 1 for a coefficient that may be positive.
typedef struct {
  const double *gram;
  size_t rank;
  double *products, *x, *loose, *trial, *factor;
} row_problem;

static void solve_loose(row_problem row) {
  for (size_t j = 0; j < row.rank; j++) {
    for (size_t i = 0; i <= j; i++)
      row.factor[i + j * row.rank] = row.loose[j] * row.gram[i + j * row.rank];
  }
  cholesky(row.factor, row.rank, row.rank, 1e-13);
  memcpy(row.trial, row.products, row.rank * sizeof *row.trial);
  solve_cholesky(row.factor, row.rank, row.rank, row.trial);
}

// Moves towards the trial as far as no coefficient turns negative. Returns
// whether it got there.
static bool step_to_trial(row_problem row) {
  size_t blocking = row.rank;
  double share = 1;
  for (size_t k = 0; k < row.rank; k++) {
    if (row.trial[k] < 0 && row.x[k] / (row.x[k] - row.trial[k]) < share) {
      share = row.x[k] / (row.x[k] - row.trial[k]);
      blocking = k;
    }
  }
  for (size_t k = 0; k < row.rank; k++)
    row.x[k] = real_max(row.x[k] + share * (row.trial[k] - row.x[k]), 0);
  if (blocking == row.rank) return true;
  row.x[blocking] = row.loose[blocking] = 0;
  return false;
}

// Lawson and Hanson's (1974) active-set method, from a good guess.
static void solve_row(row_problem row) {
  for (size_t k = 0; k < row.rank; k++) row.loose[k] = row.x[k] > 0;
  const double noise = 1e-13 * sqrt(kernels->dot(row.products, row.products, row.rank));
  for (size_t round = 0; round < 5 * row.rank; round++) {
    solve_loose(row);
    if (!step_to_trial(row)) continue;
    size_t keenest = row.rank;
    double most = noise;
    for (size_t k = 0; k < row.rank; k++) {
      const double slope =
          row.loose[k] ? 0
                       : row.products[k] - kernels->dot(row.gram + k * row.rank, row.x, row.rank);
      if (slope > most) {
        most = slope;
        keenest = k;
      }
    }
    if (keenest == row.rank) return;
    row.loose[keenest] = 1;
  }
}

static void solve_rows(void *context, size_t index, int worker) {
  const problems *job = context;
  const size_t rank = job->rank;
  const span rows = nth_block(index, TASK_ROWS, job->rows);
  double *workspace = job->workspace + worker * job->workspace_size;
  const row_problem row = {job->gram,
                           rank,
                           workspace,
                           workspace + rank,
                           workspace + 2 * rank,
                           workspace + 3 * rank,
                           workspace + 4 * rank};
  for (size_t i = rows.first; i < span_end(rows); i++) {
    for (size_t k = 0; k < rank; k++) {
      row.products[k] = job->products[i + k * job->rows];
      row.x[k] = job->x[i + k * job->rows];
    }
    solve_row(row);
    for (size_t k = 0; k < rank; k++) job->x[i + k * job->rows] = row.x[k];
    if (rank > STRIP) checkpoint();
  }
}

void solve_nonnegative(const double *gram, size_t rank, const double *products, size_t rows,
                       double *x) {
  memset(x, 0, rows * rank * sizeof *x);
  improve_nonnegative(gram, rank, products, rows, GUESSING_SWEEPS, x);
  run_tasks((problems){gram, products, rank, rows, 0, x, NULL, round_up(rank * (rank + 4), 16)},
            solve_rows);
}
