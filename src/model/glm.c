// Fisher scoring, with step halving. Models in a search lie close together, so a
// neighbour's curvature usually serves, and a step costs one cheap pass. The
// curvature is computed afresh when steps stop shrinking fast.
#include "model/glm.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/cholesky.h"
#include "linalg/products.h"

enum { MAX_STEPS = 100, MAX_HALVINGS = 40 };
static const double ALIASED = 1e-11, CONVERGED = 1e-11, SLOW = 0.01;

// The pass that the workspace holds. A fit often starts where its guide was taken.
typedef struct {
  double *point;
  int *columns;
  size_t column_count;
  misfit error;
} last_pass;

// A point has a coefficient for each of the table's columns. A model moves it along
// `count` directions: those of its basis, or else its own features.
struct fitter {
  const design *terms;
  glm_workspace workspace;
  last_pass *last;
  size_t size; // of a point
  double *guide, *curvature; // size by size
  double null_deviance;
  int *features, *columns; // of the model
  int *places; // of its features, among those that were listed
  size_t count, column_count;
  basis span;
  double *factor, *step, *point, *trial;
};

model_fit new_model_fit(const design *terms) {
  return (model_fit){.coefficients = scratch_zeroed(terms->width, sizeof(double)),
                     .steps = scratch(terms->width, sizeof(double))};
}

// With no `in`, all terms.
static bool is_in(const design *terms, const bool *in, size_t feature) {
  const int term = terms->term_of[feature];
  return term == INTERCEPT || (term >= 0 && (!in || in[term]));
}

static void list_model(fitter *solver, const bool *in) {
  const design *terms = solver->terms;
  solver->count = solver->column_count = 0;
  for (size_t j = 0; j < terms->width; j++) {
    if (is_in(terms, in, j)) solver->features[solver->count++] = (int)j;
  }
  const table *x = terms->data ? &terms->data->x : &(table){0};
  for (size_t c = 0; c < x->numbers + x->factors; c++) {
    bool used = terms->mixed;
    for (size_t level = 0; !used && level < size_max(x->columns[c].levels, 1); level++)
      used = is_in(terms, in, x->columns[c].feature + level);
    if (used) solver->columns[solver->column_count++] = (int)c;
  }
}

static misfit evaluate(const fitter *solver, const double *point) {
  last_pass *last = solver->last;
  const size_t count = solver->column_count, listed = count * sizeof(int),
               bytes = solver->size * sizeof *point;
  if (count != last->column_count || memcmp(last->columns, solver->columns, listed) != 0 ||
      memcmp(last->point, point, bytes) != 0) {
    *last = (last_pass){
        memcpy(last->point, point, bytes), memcpy(last->columns, solver->columns, listed), count,
        glm_pass(solver->terms->data, &solver->workspace, solver->columns, count, point)};
  }
  return last->error;
}

// Puts the point where the features have these coefficients.
static void place_point(const fitter *solver, const double *coefficients) {
  const design *terms = solver->terms;
  if (!terms->mixed) {
    memcpy(solver->point, coefficients, solver->size * sizeof(double));
    return;
  }
  memset(solver->point, 0, solver->size * sizeof(double));
  for (size_t j = 0; j < terms->width; j++) {
    kernels->add_scaled(coefficients[j], terms->mixed->mixing + j * solver->size, solver->size,
                        solver->point);
  }
}

fitter *new_fitter(const design *terms) {
  const size_t width = terms->width, size = terms->mixed ? terms->mixed->size : width;
  fitter *solver = scratch(1, sizeof *solver);
  *solver = (fitter){.terms = terms,
                     .size = size,
                     .features = scratch(width, sizeof(int)),
                     .places = scratch(width, sizeof(int)),
                     .columns = scratch(size, sizeof(int)),
                     .factor = scratch(width * width, sizeof(double)),
                     .step = scratch(width, sizeof(double)),
                     .point = scratch(size, sizeof(double)),
                     .trial = scratch(size, sizeof(double))};
  if (terms->mixed) solver->span = new_basis(terms->mixed, width);
  if (!terms->data) return solver;
  solver->workspace = new_glm_workspace(terms->data);
  solver->last = scratch(1, sizeof(last_pass));
  *solver->last =
      (last_pass){scratch(size, sizeof(double)), scratch(size, sizeof(int)), SIZE_MAX, {0, 0}};
  solver->guide = scratch_zeroed(size * size, sizeof(double));
  solver->curvature = scratch(size * size, sizeof(double));
  // With no intercept, the start needs other columns.
  list_model(solver, terms->term_of[0] == INTERCEPT ? scratch_zeroed(terms->terms + 1, sizeof(bool))
                                                    : NULL);
  place_point(solver, terms->null_coefficients);
  solver->null_deviance = evaluate(solver, solver->point).deviance;
  return solver;
}

double starting_deviance(const fitter *solver) { return solver->null_deviance; }

// The cross-products of the model's columns, under the last pass's weights.
static void measure_curvature(const fitter *solver, double *out) {
  const void *mark = scratch_mark();
  const table *all = &solver->terms->data->x;
  column *columns = scratch(solver->column_count, sizeof *columns);
  size_t *features = scratch(all->width, sizeof *features), width = 0;
  double *center = scratch(2 * all->width, sizeof *center), *scale = center + all->width;
  for (size_t c = 0; c < solver->column_count; c++) {
    columns[c] = all->columns[solver->columns[c]];
    for (size_t level = 0; level < size_max(columns[c].levels, 1); level++, width++) {
      features[width] = columns[c].feature + level;
      center[width] = table_center(all, features[width]);
      scale[width] = table_scale(all, features[width]);
    }
  }
  table own = table_of_columns(columns, solver->column_count, all->rows);
  own.center = center;
  own.scale = scale;
  own.row_scale = solver->workspace.roots;
  double *gram = scratch(width * width, sizeof *gram);
  table_cross(&own, &own, gram);
  for (size_t j = 0; j < width; j++) {
    for (size_t i = 0; i < width; i++)
      out[features[i] + features[j] * all->width] = gram[i + j * width];
  }
  scratch_release(mark);
}

void guide_fitter(fitter *solver, const bool *in, const double *coefficients) {
  if (!solver->terms->data) return;
  list_model(solver, in);
  place_point(solver, coefficients);
  evaluate(solver, solver->point);
  measure_curvature(solver, solver->guide);
}

// The products of a vector with the model's first `count` directions.
static void gather(const fitter *solver, const double *by_column, size_t count, double *out) {
  for (size_t j = 0; j < count; j++) {
    out[j] = solver->terms->mixed
                 ? kernels->dot(solver->span.directions + j * solver->size, by_column, solver->size)
                 : by_column[solver->features[j]];
  }
}

// The matrix times one of the model's directions. It may use `trial`.
static const double *along(const fitter *solver, const double *matrix, size_t stride,
                           size_t index) {
  if (!solver->terms->mixed) return matrix + solver->features[index] * stride;
  for (size_t i = 0; i < solver->size; i++) {
    solver->trial[i] = kernels->dot(matrix + i * stride,
                                    solver->span.directions + index * solver->size, solver->size);
  }
  return solver->trial;
}

static size_t factorize(const fitter *solver, const double *matrix, size_t stride,
                        double tolerance) {
  for (size_t j = 0; j < solver->count; j++)
    gather(solver, along(solver, matrix, stride, j), j + 1, solver->factor + j * solver->count);
  return cholesky(solver->factor, solver->count, solver->count, tolerance);
}

// Replaces the right-hand side in `step` by the solution, and returns their product.
static double solve_step(const fitter *solver) {
  solve_forward(solver->factor, solver->count, solver->count, solver->step);
  const double gain = kernels->dot(solver->step, solver->step, solver->count);
  solve_backward(solver->factor, solver->count, solver->count, solver->step);
  return gain;
}

static double solve(const fitter *solver, const double *by_column) {
  gather(solver, by_column, solver->count, solver->step);
  return solve_step(solver);
}

// With no `from`, from the origin.
static void take_step(const fitter *solver, double share, const double *from, double *to) {
  for (size_t i = 0; i < solver->size; i++) to[i] = from ? from[i] : 0;
  for (size_t j = 0; j < solver->count; j++) {
    if (solver->terms->mixed) {
      kernels->add_scaled(share * solver->step[j], solver->span.directions + j * solver->size,
                          solver->size, to);
    } else {
      to[solver->features[j]] += share * solver->step[j];
    }
  }
}

// Returns whether some part of the step was no worse.
static bool descend(const fitter *solver, model_fit *fit) {
  for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
    take_step(solver, ldexp(1, -halvings), solver->point, solver->trial);
    const misfit reached = evaluate(solver, solver->trial);
    if (!(reached.deviance <= fit->error.deviance * (1 + 1e-13))) continue;
    memcpy(solver->point, solver->trial, solver->size * sizeof(double));
    fit->error = reached;
    return true;
  }
  return false;
}

// Whether the coefficients use no feature but the model's.
static bool lies_in_model(const fitter *solver, const double *coefficients) {
  size_t outside = 0;
  for (size_t j = 0; j < solver->terms->width; j++) outside += coefficients[j] != 0;
  for (size_t j = 0; j < solver->count; j++) outside -= coefficients[solver->features[j]] != 0;
  return outside == 0;
}

// Moves the point to the model's nearest, as the guide measures it.
static void project_point(const fitter *solver) {
  for (size_t j = 0; j < solver->count; j++)
    solver->step[j] =
        kernels->dot(along(solver, solver->guide, solver->size, j), solver->point, solver->size);
  solve_step(solver);
  take_step(solver, 1, NULL, solver->point);
}

static void start_near(const fitter *solver, const double *near, model_fit *fit) {
  factorize(solver, solver->guide, solver->size, 1e-15);
  place_point(solver, near);
  if (solver->terms->mixed || !lies_in_model(solver, near)) project_point(solver);
  fit->error = evaluate(solver, solver->point);
  if (fit->error.deviance <= solver->null_deviance) return;
  place_point(solver, solver->terms->null_coefficients);
  fit->error = evaluate(solver, solver->point);
}

static void score(const fitter *solver, bool precise, model_fit *fit) {
  const double *gradient = solver->workspace.parts;
  // With many columns, a curvature costs as much as several passes.
  const double slow = solver->column_count > 40 || solver->count > 200 ? 5 * SLOW : SLOW;
  double last_gain = INFINITY;
  fit->converged = false;
  for (int step = 0; step < MAX_STEPS && !fit->converged; step++) {
    checkpoint();
    double gain = solve(solver, gradient);
    const double enough = CONVERGED * (fit->error.deviance + 1e-3 * solver->null_deviance);
    // A precise fit ends on its own curvature, which gives its standard errors.
    const bool afresh = gain > enough ? gain > slow * last_gain : precise;
    if (afresh) {
      measure_curvature(solver, solver->curvature);
      factorize(solver, solver->curvature, solver->size, 1e-15);
      gain = solve(solver, gradient);
    }
    last_gain = gain;
    fit->converged = gain <= enough;
    if ((!precise && fit->converged) || descend(solver, fit)) continue;
    if (afresh) break;
    // The last pass was of a step that failed.
    evaluate(solver, solver->point);
    last_gain = 0;
  }
  take_step(solver, 1, NULL, solver->trial);
  for (size_t j = 0; j < solver->count; j++)
    fit->steps[solver->features[j]] = solver->trial[solver->features[j]];
}

// Leaves the features that repeat earlier ones out of the model, and out of the factor.
static void drop_aliased(fitter *solver, model_fit *fit) {
  const design *terms = solver->terms;
  const size_t listed = solver->count;
  if (!terms->mixed) factorize(solver, terms->gram, terms->width + !terms->data, ALIASED);
  int *places = solver->places;
  solver->count = solver->span.count = 0;
  for (size_t j = 0; j < listed; j++) {
    const int feature = solver->features[j];
    if (terms->mixed ? add_feature(&solver->span, feature) : solver->factor[j * (listed + 1)] > 0) {
      places[solver->count] = (int)j;
      solver->features[solver->count++] = feature;
    } else {
      fit->steps[feature] = NAN;
    }
  }
  for (size_t j = 0; !terms->mixed && solver->count < listed && j < solver->count; j++) {
    for (size_t i = 0; i <= j; i++)
      solver->factor[i + j * solver->count] = solver->factor[places[i] + places[j] * listed];
  }
}

// Leaves the move along each direction in `step`, and returns the sum of squares left.
static double least_squares(const fitter *solver) {
  const design *terms = solver->terms;
  if (terms->mixed) {
    return real_max(measure_feature(&solver->span, terms->width, solver->step),
                    terms->mixed->floors[terms->width]);
  }
  const double *outcome = terms->gram + terms->width * (terms->width + 1),
               total = outcome[terms->width];
  return real_max(total - solve(solver, outcome), 1e-14 * total);
}

void fit_model(fitter *solver, const bool *in, const double *near, bool precise, model_fit *out) {
  const design *terms = solver->terms;
  const basis *span = &solver->span;
  memset(out->coefficients, 0, terms->width * sizeof(double));
  memset(out->steps, 0, terms->width * sizeof(double));
  list_model(solver, in);
  drop_aliased(solver, out);
  out->rank = solver->count;
  out->converged = true;
  if (terms->data) {
    start_near(solver, near, out);
    score(solver, precise, out);
    for (size_t j = 0; j < solver->count; j++) {
      solver->step[j] =
          terms->mixed ? kernels->dot(span->images + j * solver->size, solver->point, solver->size)
                       : solver->point[solver->features[j]];
    }
  } else {
    out->error.deviance = out->error.pearson = least_squares(solver);
  }
  if (terms->mixed) solve_backward(span->triangle, span->count, span->capacity, solver->step);
  for (size_t j = 0; j < solver->count; j++)
    out->coefficients[solver->features[j]] = solver->step[j];
}

void invert_curvature(const fitter *solver, double *out) {
  const design *terms = solver->terms;
  const basis *span = &solver->span;
  const size_t count = solver->count;
  memset(out, 0, count * count * sizeof *out);
  for (size_t j = 0; j < count; j++, out += count) {
    out[j] = 1;
    if (terms->mixed) solve_forward(span->triangle, count, span->capacity, out);
    // A linear model's curvature along orthonormal directions is the identity.
    if (terms->data || !terms->mixed) solve_cholesky(solver->factor, count, count, out);
    if (terms->mixed) solve_backward(span->triangle, count, span->capacity, out);
    checkpoint();
  }
}
