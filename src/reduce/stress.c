// Stress and its gradient in one pass over the pairs. The first step is SMACOF's
// (de Leeuw 1977), and quasi-Newton steps then take far fewer passes than it would.
#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/minimize.h"
#include "reduce/monotone.h"
#include "reduce/scaling.h"

enum { MAX_SLICES = 16, RUN = 512 };

typedef struct {
  pairwise targets;
  scaling_method method;
  size_t rank, slices, slice_size;
  const double *x;
  points map; // x, packed for a non-metric fit
  double *results; // by slice: a gradient, the sums below, and 9 spare to an axis
  monotone_fit ranking;
  double *disparities;
} stress_problem;

enum { SUM_ERRORS, SUM_TARGETS, SUM_COUNT };

static void stress_slice(void *context, size_t slice, int worker) {
  (void)worker;
  const stress_problem *job = context;
  const size_t size = job->targets.count;
  double *gradient =
      memset(job->results + slice * job->slice_size, 0, job->slice_size * sizeof(double));
  double *sums = gradient + size * job->rank;
  double *pulls = sums + SUM_COUNT, *own = pulls + 8 * job->rank;
  _Alignas(64) double computed[RUN];
  for (size_t i = slice; i + 1 < size; i += job->slices) {
    if (i / job->slices % 64 == 63) checkpoint();
    for (size_t j = 0; j < job->rank; j++) own[j] = job->x[i + j * size];
    // Stored targets need no buffer, so a row is one run.
    const size_t run = job->targets.stored ? size : RUN;
    for (size_t first = (i + 1) / PANEL * PANEL; first < size; first += run) {
      const span columns = span_from(first, run, (span){0, size});
      const size_t start = size_max(first, i + 1), count = span_end(columns) - start;
      const double *targets = computed + (start - first);
      if (job->targets.stored) {
        targets = job->targets.stored + triangle_cell(size, i, start);
      } else {
        pairwise_tile(&job->targets, run_of((span){i, 1}), columns, computed, 0);
      }
      const pulled_point point = {own,   targets,   job->x + start, gradient + start,
                                  count, job->rank, size,           job->method == SCALING_SAMMON};
      sums[SUM_ERRORS] += kernels->pull_point(&point, pulls);
      if (point.sammon)
        sums[SUM_TARGETS] += kernels->sum_deviations(targets, NULL, count, 0, 1, false);
      for (size_t j = 0; j < job->rank; j++) gradient[i + j * size] += pulls[j];
    }
  }
}

// The sum of squared distances between points, and half its gradient.
static double spread_of(const stress_problem *job, double *half_gradient) {
  const size_t size = job->targets.count;
  double spread = 0;
  for (size_t j = 0; j < job->rank * size; j += size) {
    const double mean = kernels->sum_deviations(job->x + j, NULL, size, 0, 1, false) / (double)size;
    spread += (double)size * kernels->sum_deviations(job->x + j, NULL, size, mean, 1, true);
    if (half_gradient)
      kernels->standardize(job->x + j, size, mean, 1 / (double)size, half_gradient + j);
  }
  return spread;
}

// Returns the sums, which follow half the gradient of the errors.
static const double *sum_pairs(stress_problem *job, const double *x) {
  const size_t size = job->targets.count;
  job->x = x;
  if (job->disparities) {
    for (size_t j = 0; j < job->rank; j++) {
      for (size_t i = 0; i < size; i++) point_at(&job->map, i)[j * PANEL] = x[i + j * size];
    }
    store_triangle(&(pairwise){.count = size, .set = job->map}, job->disparities);
    fit_monotone(&job->ranking, job->disparities);
  }
  parallel_for(job->slices, (double)(size * size), stress_slice, job);
  for (size_t slice = 1; slice < job->slices; slice++) {
    kernels->add_scaled(1, job->results + slice * job->slice_size, job->slice_size, job->results);
  }
  return job->results + size * job->rank;
}

// Half the squared errors. Non-metric errors shrink with the map, so they are
// taken relative to its spread.
static double evaluate(void *context, const double *x, double *gradient) {
  stress_problem *job = context;
  const size_t count = job->targets.count * job->rank;
  const double errors = sum_pairs(job, x)[SUM_ERRORS];
  if (job->method != SCALING_NONMETRIC) {
    memcpy(gradient, job->results, count * sizeof *gradient);
    return errors / 2;
  }
  const double spread = spread_of(job, gradient);
  for (size_t i = 0; i < count; i++)
    gradient[i] = (job->results[i] - errors / spread * gradient[i]) / spread;
  return errors / spread / 2;
}

static stress_problem new_problem(const pairwise *source, scaling_method method, size_t rank) {
  const size_t size = source->count;
  const geometry plane = {.form = FORM_EUCLIDEAN, .numbers = rank, .depth = rank, .unit = 1};
  stress_problem job = {.targets = *source,
                        .method = method,
                        .rank = rank,
                        .slices = size_min(1 + size / 128, MAX_SLICES),
                        .slice_size = round_up((size + 9) * rank + SUM_COUNT, 8),
                        .map = new_points(plane, size)};
  job.results = scratch(job.slices * job.slice_size, sizeof(double));
  return job;
}

static double stress_at(stress_problem *job, const double *x) {
  const double *sums = sum_pairs(job, x);
  if (sums[SUM_ERRORS] == 0) return 0;
  if (job->method == SCALING_SAMMON) return sums[SUM_ERRORS] / sums[SUM_TARGETS];
  return sqrt(sums[SUM_ERRORS] / spread_of(job, NULL));
}

double measure_stress(const pairwise *source, scaling_method method, const double *points,
                      size_t rank) {
  stress_problem job = new_problem(source, method, rank);
  return stress_at(&job, points);
}

// One over each point's total weight.
static double *safe_steps(const stress_problem *job) {
  const size_t size = job->targets.count;
  double *steps = scratch_zeroed(size * job->rank, sizeof *steps);
  const double *target = job->targets.stored;
  for (size_t i = 0; job->method == SCALING_SAMMON && i < size; i++) {
    for (size_t j = i + 1; j < size; j++, target++) {
      const double weight = *target > 0 ? 1 / *target : 0;
      steps[i] += weight;
      steps[j] += weight;
    }
    checkpoint();
  }
  const double unit = job->method == SCALING_NONMETRIC ? spread_of(job, NULL) : 1;
  for (size_t i = 0; i < size; i++) steps[i] = unit / (steps[i] > 0 ? steps[i] : (double)size);
  for (size_t i = size; i < size * job->rank; i++) steps[i] = steps[i - size];
  return steps;
}

bool minimize_stress(const pairwise *source, scaling_method method, double *points, size_t rank,
                     int max_iterations, double *stress) {
  const size_t size = source->count, pairs = triangle_row(size, size);
  stress_problem job = new_problem(source, method, rank);
  double *cells = NULL;
  if (!source->stored || method == SCALING_NONMETRIC) {
    job.targets.stored = cells = scratch(pairs, sizeof *cells);
    store_triangle(source, cells);
  }
  const double wanted_spread = kernels->dot(job.targets.stored, job.targets.stored, pairs);
  if (wanted_spread == 0) {
    *stress = 0;
    return true;
  }
  if (method == SCALING_NONMETRIC) {
    job.ranking = new_monotone_fit(cells, pairs);
    job.disparities = cells;
  }
  job.x = points;
  // Small maps are cheap to finish to the last digit.
  const double tolerance = size <= 500 ? 1e-13 : 1e-7;
  const bool converged = minimize((objective){size * rank, evaluate, &job, safe_steps(&job)},
                                  points, max_iterations, tolerance);
  *stress = stress_at(&job, points);
  if (method == SCALING_NONMETRIC) {
    kernels->standardize(points, size * rank, 0, sqrt(spread_of(&job, NULL) / wanted_spread),
                         points);
  }
  return converged;
}
