// Newton's method, with a proximal step. The model of all rows and those of the folds go down the
// path in step, so that one pass over the rows serves them all. Each step minimises a quadratic
// that is exact in its gradient, and so checks every group's condition for staying out. The
// curvature is measured afresh only when steps stop shrinking fast, and a linear model needs no
// pass but the first.
#include "model/lasso.h"

#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "model/group_descent.h"

enum { MAX_STEPS = 100, LEAST_PATH = 5 };
// The first is a share of the null deviance, and the second of the step before.
static const double CONVERGED = 1e-8, SLOW = 0.02, LEAST_SHARE = 1e-6;

typedef struct {
  quadratic local;
  double mass, unit; // of its rows' weights, and of its ridge penalty
  penalty rates;
  double *anchor, *gradient, deviance, held_out; // at the last point that a pass has seen
  double *point, *before; // the solution so far, and that of the last penalty but one
  double gain, last_gain, share; // what a whole step promises, and how much of it to take
} model;

typedef struct {
  const lasso_problem *problem;
  fold_pass *pass;
  size_t size, count;
  model *models;
  double *trials, *products;
  fold_sums sums;
  double tolerance;
} path_fit;

// Every model's curvature, each as if it had these coefficients: all rows', less its own fold's.
static void measure_all(const path_fit *fit, const double *coefficients) {
  const size_t cells = fit->size * fit->size;
  double *total = memset(fit->models->local.curvature, 0, cells * sizeof *total);
  for (size_t m = 1; m < fit->count; m++) {
    fold_products(fit->pass, m - 1, coefficients, fit->models[m].local.curvature);
    kernels->add_scaled(1, fit->models[m].local.curvature, cells, total);
  }
  for (size_t m = 1; m < fit->count; m++) {
    double *own = fit->models[m].local.curvature;
    for (size_t cell = 0; cell < cells; cell++) own[cell] = total[cell] - own[cell];
  }
}

static void measure_own(const path_fit *fit, size_t index) {
  const size_t cells = fit->size * fit->size;
  const model *own = fit->models + index;
  memset(own->local.curvature, 0, cells * sizeof(double));
  for (size_t m = 1; m < fit->count; m++) {
    if (m == index) continue;
    fold_products(fit->pass, m - 1, own->anchor, fit->products);
    kernels->add_scaled(1, fit->products, cells, own->local.curvature);
  }
  align_groups(&own->local);
}

static void align_all(const path_fit *fit) {
  for (size_t m = 0; m < fit->count; m++) align_groups(&fit->models[m].local);
}

// A linear model's sum of squares at a point, from its sums at the anchor.
static double squares_at(const model *from, const double *point, double *gradient) {
  const size_t size = from->local.size;
  memcpy(gradient, from->gradient, size * sizeof *gradient);
  for (size_t j = 0; j < size; j++) {
    if (point[j] != from->anchor[j])
      kernels->add_scaled(from->anchor[j] - point[j], from->local.curvature + j * size, size,
                          gradient);
  }
  double squares = from->deviance;
  for (size_t j = 0; j < size; j++)
    squares -= (point[j] - from->anchor[j]) * (from->gradient[j] + gradient[j]);
  return squares;
}

static void evaluate_linear(const path_fit *fit) {
  for (size_t m = 0; m < fit->count; m++) {
    const double *trial = fit->trials + m * fit->size;
    const double own = squares_at(fit->models + m, trial, fit->sums.gradients + m * fit->size);
    fit->sums.deviances[m] = own;
    fit->sums.held_out[m] = real_max(squares_at(fit->models, trial, fit->products) - own, 0);
  }
}

static void take_trial(const path_fit *fit, size_t m) {
  model *own = fit->models + m;
  memcpy(own->anchor, fit->trials + m * fit->size, fit->size * sizeof(double));
  memcpy(own->gradient, fit->sums.gradients + m * fit->size, fit->size * sizeof(double));
  own->deviance = fit->sums.deviances[m];
  own->held_out = fit->sums.held_out[m];
}

// Each model takes its step if that is no worse, and otherwise will try half of it.
static void try_steps(const path_fit *fit) {
  for (size_t m = 0; m < fit->count; m++) {
    const model *own = fit->models + m;
    for (size_t j = 0; j < fit->size; j++) {
      fit->trials[j + m * fit->size] =
          own->point[j] + (1 - own->share) * (own->anchor[j] - own->point[j]);
    }
  }
  if (fit->problem->linear) {
    evaluate_linear(fit);
  } else {
    run_fold_pass(fit->pass, fit->trials, fit->sums);
  }
  for (size_t m = 0; m < fit->count; m++) {
    model *own = fit->models + m;
    const double rise = fit->sums.deviances[m] - own->deviance +
                        2 * (penalty_at(&own->local, own->rates, fit->trials + m * fit->size) -
                             penalty_at(&own->local, own->rates, own->anchor));
    const bool better = rise <= 1e-4 * fit->tolerance;
    if (better) take_trial(fit, m);
    own->share = better ? 1 : own->share / 2;
  }
}

static void propose_step(void *context, size_t index, int worker) {
  (void)worker;
  const path_fit *fit = context;
  model *own = fit->models + index;
  own->gain = descend_groups(&own->local, own->rates, own->anchor, own->gradient,
                             fit->tolerance / 10, own->point);
}

static void propose_steps(path_fit *fit) {
  parallel_for(fit->count, 20 * (double)(fit->count * fit->size * fit->size), propose_step, fit);
}

static bool is_settled(const path_fit *fit, const model *own) {
  return !(own->gain > fit->tolerance) || own->share < LEAST_SHARE;
}

static bool is_slow(const path_fit *fit, const model *own) {
  return !is_settled(fit, own) && own->gain > SLOW * own->last_gain;
}

// The first model's curvature usually serves all. A fold gets its own only if it stays slow.
static void renew_curvatures(path_fit *fit, int step) {
  bool renewed = step % 4 == 1 && is_slow(fit, fit->models);
  if (renewed) {
    measure_all(fit, fit->models->anchor);
    align_all(fit);
  }
  for (size_t m = 1; step % 4 == 3 && m < fit->count; m++) {
    if (!is_slow(fit, fit->models + m)) continue;
    measure_own(fit, m);
    renewed = true;
  }
  if (renewed) propose_steps(fit);
}

// Returns whether the model of all rows converged.
static bool solve_at(path_fit *fit, double lambda) {
  const double alpha = isinf(lambda) ? 1 : fit->problem->alpha;
  for (model *own = fit->models; own < fit->models + fit->count; own++) {
    own->rates.lasso = lambda * alpha * own->mass;
    own->rates.ridge = alpha < 1 ? lambda * (1 - alpha) * own->mass / own->unit : 0;
    own->share = 1;
  }
  for (int step = 0; step < MAX_STEPS; step++) {
    checkpoint();
    propose_steps(fit);
    if (!fit->problem->linear) renew_curvatures(fit, step);
    bool settled = true;
    for (model *own = fit->models; own < fit->models + fit->count; own++) {
      settled = settled && is_settled(fit, own);
      own->last_gain = own->gain;
    }
    if (settled) break;
    try_steps(fit);
  }
  const bool converged = fit->models->gain <= fit->tolerance;
  if (!converged) memcpy(fit->models->point, fit->models->anchor, fit->size * sizeof(double));
  return converged;
}

// Between the points where a group enters, a path is nearly straight.
static void extrapolate_path(const path_fit *fit, double reach) {
  for (const model *own = fit->models; own < fit->models + fit->count; own++) {
    for (size_t j = 0; j < fit->size; j++) {
      const double last = own->point[j];
      if (last != 0) own->point[j] += reach * (last - own->before[j]);
      own->before[j] = last;
    }
  }
}

// A term of many columns enters late, and may do so after the others have stopped gaining.
static bool awaits_group(const lasso_problem *problem, const double *point) {
  for (const span *at = problem->groups; at < problem->groups + problem->group_count; at++) {
    if (at->count > 1 && kernels->dot(point + at->first, point + at->first, at->count) == 0)
      return true;
  }
  return false;
}

static path_fit new_path_fit(const lasso_problem *problem) {
  const size_t size = problem->data.size, count = problem->data.count + 1;
  const path_fit fit = {problem,
                        new_fold_pass(&problem->data),
                        size,
                        count,
                        scratch_zeroed(count, sizeof(model)),
                        scratch_zeroed(count * size, sizeof(double)),
                        scratch(size * size, sizeof(double)),
                        {scratch(count * size, sizeof(double)), scratch(count, sizeof(double)),
                         scratch(count, sizeof(double))},
                        0};
  for (size_t m = 0; m < count; m++) {
    double *vectors = scratch_zeroed(4 * size, sizeof *vectors);
    fit.models[m] = (model){.local = new_quadratic(size, problem->groups, problem->group_count),
                            .anchor = vectors,
                            .gradient = vectors + size,
                            .point = vectors + 2 * size,
                            .before = vectors + 3 * size};
    fit.models[m].point[0] = fit.trials[m * size] = problem->intercept;
  }
  return fit;
}

// Each model standardises its own rows, so a fold's loss owes nothing to the fold.
static void fit_intercepts(path_fit *fit) {
  measure_all(fit, NULL);
  run_fold_pass(fit->pass, fit->trials, fit->sums);
  for (size_t m = 0; m < fit->count; m++) {
    fit->models[m].mass = fit->models[m].local.curvature[0];
    standardize_groups(&fit->models[m].local);
    take_trial(fit, m);
  }
  if (!fit->problem->linear) measure_all(fit, fit->models->anchor);
  align_all(fit);
  // The first penalty comes from this gradient, which needs more digits than the others.
  fit->tolerance = 1e-6 * CONVERGED * fit->models->deviance;
  solve_at(fit, INFINITY);
  fit->tolerance = CONVERGED * fit->models->deviance;
  // As glmnet does, a linear model's ridge penalty takes the outcome as standardised.
  for (model *own = fit->models; own < fit->models + fit->count; own++)
    own->unit = fit->problem->linear && own->deviance > 0 ? sqrt(own->deviance / own->mass) : 1;
}

size_t fit_lasso(const lasso_problem *problem, lasso_path out) {
  path_fit fit = new_path_fit(problem);
  const model *whole = fit.models;
  progress_hold("Following the penalty", 0);
  fit_intercepts(&fit);
  const double null = whole->deviance;
  // No penalty holds a ridge at zero, so its path starts where that of a faint lasso would.
  const double most =
      holding_rate(&whole->local, whole->gradient) / (whole->mass * real_max(problem->alpha, 1e-3));
  double *lambda = out.lambdas;
  size_t done = 0;
  for (bool improving = true; improving && done < problem->lambda_count; done++, lambda++) {
    progress_hold("Following the penalty", (double)done / (double)problem->lambda_count);
    const double before = whole->deviance;
    *lambda = problem->lambdas[done] * (problem->relative ? most : 1);
    const bool straight = done >= 2 && lambda[-2] > lambda[-1];
    extrapolate_path(
        &fit, straight ? real_min((lambda[-1] - *lambda) / (lambda[-2] - lambda[-1]), 1) : 0);
    out.converged[done] = problem->relative && done == 0 ? true : solve_at(&fit, *lambda);
    memcpy(out.coefficients + done * fit.size, whole->point, fit.size * sizeof(double));
    for (size_t m = 1; m < fit.count; m++)
      out.held_out[m - 1 + done * (fit.count - 1)] = fit.models[m].held_out;
    const bool gains = before - whole->deviance > 1e-5 * (null - whole->deviance) ||
                       awaits_group(problem, whole->point);
    improving = !problem->relative || done < LEAST_PATH || (gains && whole->deviance > 1e-3 * null);
  }
  return done;
}
