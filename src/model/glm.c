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

struct fitter {
  const design *terms;
  glm_room room;
  double *guide, *curvature; // width by width
  double null_deviance;
  int *features, *columns; // of the model
  size_t count, column_count;
  double *factor, *step, *trial;
};

model_fit new_model_fit(const design *terms) {
  return (model_fit){.coefficients = scratch_zeroed(terms->width, sizeof(double)),
                     .steps = scratch(terms->width, sizeof(double))};
}

// With no `in`, all terms.
static void list_model(fitter *room, const bool *in) {
  const design *terms = room->terms;
  room->count = room->column_count = 0;
  for (size_t j = 0; j < terms->width; j++) {
    const int term = terms->term_of[j];
    if (term == INTERCEPT || (term >= 0 && (!in || in[term])))
      room->features[room->count++] = (int)j;
  }
  const table *x = terms->data ? &terms->data->x : &(table){0};
  for (size_t c = 0; c < x->numbers + x->factors; c++) {
    // A factor's last level is never its base.
    const int term = terms->term_of[x->columns[c].feature + larger(x->columns[c].levels, 1) - 1];
    if (term == INTERCEPT || (term >= 0 && (!in || in[term])))
      room->columns[room->column_count++] = (int)c;
  }
}

static misfit evaluate(const fitter *room, const double *coefficients) {
  return glm_pass(room->terms->data, &room->room, room->columns, room->column_count, coefficients);
}

fitter *new_fitter(const design *terms) {
  const size_t width = terms->width;
  fitter *room = scratch(1, sizeof *room);
  *room = (fitter){.terms = terms,
                   .features = scratch(width, sizeof(int)),
                   .columns = scratch(width, sizeof(int)),
                   .factor = scratch(width * width, sizeof(double)),
                   .step = scratch(width, sizeof(double)),
                   .trial = scratch(width, sizeof(double))};
  if (!terms->data) return room;
  room->room = new_glm_room(terms->data);
  room->guide = scratch(width * width, sizeof(double));
  room->curvature = scratch(width * width, sizeof(double));
  list_model(room, scratch_zeroed(terms->terms, sizeof(bool)));
  room->null_deviance = evaluate(room, terms->null_coefficients).deviance;
  return room;
}

// The cross-products of the model's columns, under the last pass's weights.
static void measure_curvature(const fitter *room, double *out) {
  const void *mark = scratch_mark();
  const table *all = &room->terms->data->x;
  column *columns = scratch(room->column_count, sizeof *columns);
  size_t *features = scratch(all->width, sizeof *features), width = 0;
  double *center = scratch(2 * all->width, sizeof *center), *scale = center + all->width;
  for (size_t c = 0; c < room->column_count; c++) {
    columns[c] = all->columns[room->columns[c]];
    for (size_t level = 0; level < larger(columns[c].levels, 1); level++, width++) {
      features[width] = columns[c].feature + level;
      center[width] = table_center(all, features[width]);
      scale[width] = table_scale(all, features[width]);
    }
  }
  table own = table_of_columns(columns, room->column_count, all->rows);
  own.center = center;
  own.scale = scale;
  own.row_scale = room->room.roots;
  double *gram = scratch(width * width, sizeof *gram);
  table_cross(&own, &own, gram);
  for (size_t j = 0; j < width; j++) {
    for (size_t i = 0; i < width; i++)
      out[features[i] + features[j] * all->width] = gram[i + j * width];
  }
  scratch_release(mark);
}

void guide_fitter(fitter *room, const double *coefficients) {
  if (!room->terms->data) return;
  list_model(room, NULL);
  evaluate(room, coefficients);
  measure_curvature(room, room->guide);
}

static size_t factorize(const fitter *room, const double *matrix, size_t stride, double tolerance) {
  for (size_t j = 0; j < room->count; j++) {
    const double *from = matrix + room->features[j] * stride;
    for (size_t i = 0; i <= j; i++) room->factor[i + j * room->count] = from[room->features[i]];
  }
  return cholesky(room->factor, room->count, room->count, tolerance);
}

// Leaves the solution in `step`, and returns its product with the right-hand side.
static double solve(const fitter *room, const double *by_feature) {
  for (size_t j = 0; j < room->count; j++) room->step[j] = by_feature[room->features[j]];
  solve_forward(room->factor, room->count, room->count, room->step);
  const double gain = kernels->dot(room->step, room->step, room->count);
  solve_backward(room->factor, room->count, room->count, room->step);
  return gain;
}

static void take_step(const fitter *room, double share, const double *from, double *to) {
  memmove(to, from, room->terms->width * sizeof *to);
  for (size_t j = 0; j < room->count; j++) to[room->features[j]] += share * room->step[j];
}

// Returns whether some part of the step was no worse.
static bool descend(const fitter *room, model_fit *fit) {
  for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
    take_step(room, ldexp(1, -halvings), fit->coefficients, room->trial);
    const misfit reached = evaluate(room, room->trial);
    if (!(reached.deviance <= fit->error.deviance * (1 + 1e-13))) continue;
    memcpy(fit->coefficients, room->trial, room->terms->width * sizeof(double));
    fit->error = reached;
    return true;
  }
  return false;
}

static void start_near(const fitter *room, const double *near, model_fit *fit) {
  const size_t width = room->terms->width;
  factorize(room, room->guide, width, 1e-15);
  for (size_t j = 0; j < room->count; j++) {
    room->trial[room->features[j]] =
        kernels->dot(room->guide + room->features[j] * width, near, width);
  }
  solve(room, room->trial);
  take_step(room, 1, fit->coefficients, fit->coefficients);
  fit->error = evaluate(room, fit->coefficients);
  if (fit->error.deviance <= room->null_deviance) return;
  memcpy(fit->coefficients, room->terms->null_coefficients, width * sizeof(double));
  fit->error = evaluate(room, fit->coefficients);
}

static void score(const fitter *room, bool precise, model_fit *fit) {
  const double *gradient = room->room.parts;
  double last_gain = INFINITY;
  fit->converged = false;
  for (int step = 0; step < MAX_STEPS && !fit->converged; step++) {
    checkpoint();
    double gain = solve(room, gradient);
    const double enough = CONVERGED * (fit->error.deviance + 1e-3 * room->null_deviance);
    if (precise || (gain > SLOW * last_gain && gain > enough)) {
      measure_curvature(room, room->curvature);
      factorize(room, room->curvature, room->terms->width, 1e-15);
      gain = solve(room, gradient);
    }
    last_gain = gain;
    fit->converged = gain <= enough;
    if ((precise || !fit->converged) && !descend(room, fit)) break;
  }
  for (size_t j = 0; j < room->count; j++) fit->steps[room->features[j]] = room->step[j];
}

void fit_model(fitter *room, const bool *in, const double *near, bool precise, model_fit *out) {
  const design *terms = room->terms;
  const size_t stride = terms->width + !terms->data;
  list_model(room, in);
  out->rank = factorize(room, terms->gram, stride, ALIASED);
  out->converged = true;
  memset(out->coefficients, 0, terms->width * sizeof(double));
  memset(out->steps, 0, terms->width * sizeof(double));
  if (!terms->data) {
    const double *outcome = terms->gram + terms->width * stride, total = outcome[terms->width];
    const double errors = greater(total - solve(room, outcome), 1e-14 * total);
    out->error = (misfit){errors, errors};
    take_step(room, 1, out->coefficients, out->coefficients);
  }
  size_t kept = 0;
  for (size_t j = 0; j < room->count; j++) {
    const int feature = room->features[j];
    if (room->factor[j * (room->count + 1)] > 0) {
      room->features[kept++] = feature;
    } else {
      out->steps[feature] = NAN;
    }
  }
  room->count = kept;
  if (!terms->data) return;
  start_near(room, near, out);
  score(room, precise, out);
}
