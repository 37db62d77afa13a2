// Projection pursuit (Friedman and Stuetzle 1981). Terms are added one at a time,
// each the best of a few starts that the residuals suggest, and then all are
// fitted together. Each term is then sought afresh, in case it took a wrong turn.
// Large data is searched on a sample, and finished on all rows.
#include "model/pursuit.h"

#include <string.h>

#include "base/progress.h"
#include "base/random.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/eigen.h"
#include "linalg/products.h"
#include "simd/kernels.h"

enum { MIN_SAMPLE = 4096, SAMPLE_PER_UNKNOWN = 24, STARTS = 6 };

typedef struct {
  ridge_data data; // with the residuals as its outcome
  double *residuals;
  ridge_solver **solvers; // by worker
  double *starts, scores[STARTS];
} term_search;

// The leading eigenvectors of x' diag(weights) x, from both ends of the spectrum.
static void bend_directions(const ridge_data *data, const double *weights, double *lowest,
                            double *highest, double *next) {
  const size_t width = data->width;
  const table plain = table_of_matrix(data->x, data->rows, width);
  table weighted = plain;
  weighted.row_scale = weights;
  double *matrix = scratch(width * width, sizeof *matrix),
         *vectors = scratch(width * width, sizeof *vectors);
  double *values = scratch(width, sizeof *values);
  table_cross(&plain, &weighted, matrix);
  symmetric_eigen(matrix, width, width, values, vectors);
  const size_t second = size_min(1, width - 1),
               runner_up =
                   values[second] > -values[width - 1 - second] ? second : width - 1 - second;
  memcpy(highest, vectors, width * sizeof *vectors);
  if (lowest) memcpy(lowest, vectors + (width - 1) * width, width * sizeof *vectors);
  if (next) memcpy(next, vectors + runner_up * width, width * sizeof *vectors);
}

// A slope finds what rises, the principal Hessian directions (Li 1992) what bends,
// and the same of the squared residuals what only widens them.
static void suggest_starts(const term_search *job) {
  const void *mark = scratch_mark();
  const ridge_data *data = &job->data;
  const size_t size = term_size(data);
  double *first = scratch(2 * data->rows, sizeof *first), *second = first + data->rows;
  double *directions = job->starts + RIDGE_SIZE, mean = 0;
  memset(job->starts, 0, STARTS * size * sizeof(double));
  for (size_t i = 0; i < data->rows; i++)
    mean += pow(data->roots[i] * data->y[i], 2) / (double)data->rows;
  for (size_t i = 0; i < data->rows; i++) {
    first[i] = pow(data->roots[i], 2) * data->y[i];
    second[i] = pow(data->roots[i], 2) * (data->y[i] * data->y[i] - mean);
  }
  for (size_t j = 0; j < data->width; j++) {
    directions[j] = kernels->dot(first, data->x + j * data->rows, data->rows);
    directions[size + j] = kernels->dot(second, data->x + j * data->rows, data->rows);
  }
  bend_directions(data, first, directions + 2 * size, directions + 3 * size, directions + 4 * size);
  bend_directions(data, second, NULL, directions + 5 * size, NULL);
  for (double *direction = directions; direction < directions + STARTS * size; direction += size) {
    const double length = sqrt(kernels->dot(direction, direction, data->width));
    if (length > 0) kernels->standardize(direction, data->width, 0, length, direction);
    if (!(length > 0)) direction[0] = 1;
    direction[data->width] = 1;
  }
  scratch_release(mark);
}

static void try_start(void *context, size_t index, int worker) {
  term_search *job = context;
  job->scores[index] = fit_ridges(job->solvers[worker], &job->data,
                                  job->starts + index * term_size(&job->data), 1, 6, 1e-3);
}

// Finds the term that follows the first `count`.
static void add_term(term_search *job, const ridge_data *data, double *terms, size_t count) {
  const size_t size = term_size(data);
  ridge_residuals(data, terms, count, job->residuals);
  suggest_starts(job);
  parallel_for(STARTS, 1000 * (double)data->rows, try_start, job);
  size_t best = 0;
  for (size_t s = 1; s < STARTS; s++) {
    if (job->scores[s] < job->scores[best] * (1 - 1e-9)) best = s;
  }
  memcpy(terms + count * size, job->starts + best * size, size * sizeof *terms);
}

// One row from each of `size` equal stretches.
static ridge_data sample_of(const ridge_data *data, size_t size) {
  double *x = scratch(size * (data->width + 2), sizeof *x), *y = x + size * data->width,
         *roots = y + size;
  stream random = {1};
  for (size_t i = 0; i < size; i++) {
    const size_t first = i * data->rows / size,
                 row = first + random_below(&random, (i + 1) * data->rows / size - first);
    for (size_t j = 0; j < data->width; j++) x[i + j * size] = data->x[row + j * data->rows];
    y[i] = data->y[row];
    roots[i] = data->roots[row];
  }
  return (ridge_data){size, data->width, x, y, roots};
}

void pursue(const ridge_data *data, size_t count, double *terms) {
  const size_t size = term_size(data), bytes = count * size * sizeof *terms;
  const size_t enough = size_max(MIN_SAMPLE, SAMPLE_PER_UNKNOWN * count * size);
  const ridge_data sample = data->rows > 2 * enough ? sample_of(data, enough) : *data;
  ridge_solver *solver = new_ridge_solver(data->width, count, parallel_workers());
  term_search job = {sample,
                     scratch(sample.rows, sizeof(double)),
                     scratch(STARTS, sizeof(ridge_solver *)),
                     scratch(STARTS * size, sizeof(double)),
                     {0}};
  job.data.y = job.residuals;
  for (size_t worker = 0; worker < size_min(parallel_workers(), STARTS); worker++) {
    job.solvers[worker] = new_ridge_solver(data->width, 1, 1);
  }
  double score = INFINITY, *trial = scratch(1, bytes);
  for (size_t m = 0; m < count; m++) {
    progress_hold("Pursuing", (double)m / (double)(2 * count + 1));
    add_term(&job, &sample, terms, m);
    score = fit_ridges(solver, &sample, terms, m + 1, 15, 1e-3);
  }
  for (size_t m = 0; count > 1 && m < count; m++) {
    progress_hold("Pursuing", (double)(count + m) / (double)(2 * count + 1));
    memcpy(trial, terms, bytes);
    memmove(trial + m * size, terms + (count - 1) * size, size * sizeof *terms);
    add_term(&job, &sample, trial, count - 1);
    const double reached = fit_ridges(solver, &sample, trial, count, 10, 1e-3);
    if (!(reached < score * (1 - 1e-3))) continue;
    score = reached;
    memcpy(terms, trial, bytes);
  }
  if (sample.rows < data->rows) fit_ridges(solver, &sample, terms, count, 20, 1e-4);
  fit_ridges(solver, data, terms, count, 50, sample.rows < data->rows ? 3e-4 : 1e-6);
  progress_release();
}
