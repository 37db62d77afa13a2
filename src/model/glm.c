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

// A point has a coefficient for each of the table's columns. A model moves it along
// `count` directions: those of its basis, or else its own features.
struct fitter {
  const design *terms;
  glm_room room;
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

static void list_model(fitter *room, const bool *in) {
  const design *terms = room->terms;
  room->count = room->column_count = 0;
  for (size_t j = 0; j < terms->width; j++) {
    if (is_in(terms, in, j)) room->features[room->count++] = (int)j;
  }
  const table *x = terms->data ? &terms->data->x : &(table){0};
  for (size_t c = 0; c < x->numbers + x->factors; c++) {
    bool used = terms->mixed;
    for (size_t level = 0; !used && level < larger(x->columns[c].levels, 1); level++)
      used = is_in(terms, in, x->columns[c].feature + level);
    if (used) room->columns[room->column_count++] = (int)c;
  }
}

static misfit evaluate(const fitter *room, const double *point) {
  return glm_pass(room->terms->data, &room->room, room->columns, room->column_count, point);
}

// Puts the point where the features have these coefficients.
static void place_point(const fitter *room, const double *coefficients) {
  const design *terms = room->terms;
  if (!terms->mixed) {
    memcpy(room->point, coefficients, room->size * sizeof(double));
    return;
  }
  memset(room->point, 0, room->size * sizeof(double));
  for (size_t j = 0; j < terms->width; j++) {
    kernels->add_scaled(coefficients[j], terms->mixed->mixing + j * room->size, room->size,
                        room->point);
  }
}

fitter *new_fitter(const design *terms) {
  const size_t width = terms->width, size = terms->mixed ? terms->mixed->size : width;
  fitter *room = scratch(1, sizeof *room);
  *room = (fitter){.terms = terms,
                   .size = size,
                   .features = scratch(width, sizeof(int)),
                   .places = scratch(width, sizeof(int)),
                   .columns = scratch(size, sizeof(int)),
                   .factor = scratch(width * width, sizeof(double)),
                   .step = scratch(width, sizeof(double)),
                   .point = scratch(size, sizeof(double)),
                   .trial = scratch(size, sizeof(double))};
  if (terms->mixed) room->span = new_basis(terms->mixed, width);
  if (!terms->data) return room;
  room->room = new_glm_room(terms->data);
  room->guide = scratch_zeroed(size * size, sizeof(double));
  room->curvature = scratch(size * size, sizeof(double));
  // With no intercept, the start needs other columns.
  list_model(room, terms->term_of[0] == INTERCEPT ? scratch_zeroed(terms->terms + 1, sizeof(bool))
                                                  : NULL);
  place_point(room, terms->null_coefficients);
  room->null_deviance = evaluate(room, room->point).deviance;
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

void guide_fitter(fitter *room, const bool *in, const double *coefficients) {
  if (!room->terms->data) return;
  list_model(room, in);
  place_point(room, coefficients);
  evaluate(room, room->point);
  measure_curvature(room, room->guide);
}

// The products of a vector with the model's first `count` directions.
static void gather(const fitter *room, const double *by_column, size_t count, double *out) {
  for (size_t j = 0; j < count; j++) {
    out[j] = room->terms->mixed
                 ? kernels->dot(room->span.directions + j * room->size, by_column, room->size)
                 : by_column[room->features[j]];
  }
}

// The matrix times one of the model's directions. It may use `trial`.
static const double *along(const fitter *room, const double *matrix, size_t stride, size_t index) {
  if (!room->terms->mixed) return matrix + room->features[index] * stride;
  for (size_t i = 0; i < room->size; i++) {
    room->trial[i] =
        kernels->dot(matrix + i * stride, room->span.directions + index * room->size, room->size);
  }
  return room->trial;
}

static size_t factorize(const fitter *room, const double *matrix, size_t stride, double tolerance) {
  for (size_t j = 0; j < room->count; j++)
    gather(room, along(room, matrix, stride, j), j + 1, room->factor + j * room->count);
  return cholesky(room->factor, room->count, room->count, tolerance);
}

// Replaces the right-hand side in `step` by the solution, and returns their product.
static double solve_step(const fitter *room) {
  solve_forward(room->factor, room->count, room->count, room->step);
  const double gain = kernels->dot(room->step, room->step, room->count);
  solve_backward(room->factor, room->count, room->count, room->step);
  return gain;
}

static double solve(const fitter *room, const double *by_column) {
  gather(room, by_column, room->count, room->step);
  return solve_step(room);
}

// With no `from`, from the origin.
static void take_step(const fitter *room, double share, const double *from, double *to) {
  for (size_t i = 0; i < room->size; i++) to[i] = from ? from[i] : 0;
  for (size_t j = 0; j < room->count; j++) {
    if (room->terms->mixed) {
      kernels->add_scaled(share * room->step[j], room->span.directions + j * room->size, room->size,
                          to);
    } else {
      to[room->features[j]] += share * room->step[j];
    }
  }
}

// Returns whether some part of the step was no worse.
static bool descend(const fitter *room, model_fit *fit) {
  for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
    take_step(room, ldexp(1, -halvings), room->point, room->trial);
    const misfit reached = evaluate(room, room->trial);
    if (!(reached.deviance <= fit->error.deviance * (1 + 1e-13))) continue;
    memcpy(room->point, room->trial, room->size * sizeof(double));
    fit->error = reached;
    return true;
  }
  return false;
}

static void start_near(const fitter *room, const double *near, model_fit *fit) {
  factorize(room, room->guide, room->size, 1e-15);
  place_point(room, near);
  for (size_t j = 0; j < room->count; j++)
    room->step[j] = kernels->dot(along(room, room->guide, room->size, j), room->point, room->size);
  solve_step(room);
  take_step(room, 1, NULL, room->point);
  fit->error = evaluate(room, room->point);
  if (fit->error.deviance <= room->null_deviance) return;
  place_point(room, room->terms->null_coefficients);
  fit->error = evaluate(room, room->point);
}

static void score(const fitter *room, bool precise, model_fit *fit) {
  const double *gradient = room->room.parts;
  // With many columns, a curvature costs as much as several passes.
  const double slow = room->count > 40 ? 5 * SLOW : SLOW;
  double last_gain = INFINITY;
  fit->converged = false;
  for (int step = 0; step < MAX_STEPS && !fit->converged; step++) {
    checkpoint();
    double gain = solve(room, gradient);
    const double enough = CONVERGED * (fit->error.deviance + 1e-3 * room->null_deviance);
    // A precise fit ends on its own curvature, which gives its standard errors.
    const bool afresh = gain > enough ? gain > slow * last_gain : precise;
    if (afresh) {
      measure_curvature(room, room->curvature);
      factorize(room, room->curvature, room->size, 1e-15);
      gain = solve(room, gradient);
    }
    last_gain = gain;
    fit->converged = gain <= enough;
    if ((!precise && fit->converged) || descend(room, fit)) continue;
    if (afresh) break;
    // The last pass was of a step that failed.
    evaluate(room, room->point);
    last_gain = 0;
  }
  take_step(room, 1, NULL, room->trial);
  for (size_t j = 0; j < room->count; j++)
    fit->steps[room->features[j]] = room->trial[room->features[j]];
}

// Leaves the features that repeat earlier ones out of the model, and out of the factor.
static void drop_aliased(fitter *room, model_fit *fit) {
  const design *terms = room->terms;
  const size_t listed = room->count;
  if (!terms->mixed) factorize(room, terms->gram, terms->width + !terms->data, ALIASED);
  int *places = room->places;
  room->count = room->span.count = 0;
  for (size_t j = 0; j < listed; j++) {
    const int feature = room->features[j];
    if (terms->mixed ? add_feature(&room->span, feature) : room->factor[j * (listed + 1)] > 0) {
      places[room->count] = (int)j;
      room->features[room->count++] = feature;
    } else {
      fit->steps[feature] = NAN;
    }
  }
  for (size_t j = 0; !terms->mixed && room->count < listed && j < room->count; j++) {
    for (size_t i = 0; i <= j; i++)
      room->factor[i + j * room->count] = room->factor[places[i] + places[j] * listed];
  }
}

// Leaves the move along each direction in `step`, and returns the sum of squares left.
static double least_squares(const fitter *room) {
  const design *terms = room->terms;
  if (terms->mixed) {
    return greater(measure_feature(&room->span, terms->width, room->step),
                   terms->mixed->floors[terms->width]);
  }
  const double *outcome = terms->gram + terms->width * (terms->width + 1),
               total = outcome[terms->width];
  return greater(total - solve(room, outcome), 1e-14 * total);
}

void fit_model(fitter *room, const bool *in, const double *near, bool precise, model_fit *out) {
  const design *terms = room->terms;
  const basis *span = &room->span;
  memset(out->coefficients, 0, terms->width * sizeof(double));
  memset(out->steps, 0, terms->width * sizeof(double));
  list_model(room, in);
  drop_aliased(room, out);
  out->rank = room->count;
  out->converged = true;
  if (terms->data) {
    start_near(room, near, out);
    score(room, precise, out);
    for (size_t j = 0; j < room->count; j++) {
      room->step[j] = terms->mixed
                          ? kernels->dot(span->images + j * room->size, room->point, room->size)
                          : room->point[room->features[j]];
    }
  } else {
    out->error.deviance = out->error.pearson = least_squares(room);
  }
  if (terms->mixed) solve_backward(span->triangle, span->count, span->capacity, room->step);
  for (size_t j = 0; j < room->count; j++) out->coefficients[room->features[j]] = room->step[j];
}

void invert_curvature(const fitter *room, double *out) {
  const design *terms = room->terms;
  const basis *span = &room->span;
  const size_t count = room->count;
  memset(out, 0, count * count * sizeof *out);
  for (size_t j = 0; j < count; j++, out += count) {
    out[j] = 1;
    if (terms->mixed) solve_forward(span->triangle, count, span->capacity, out);
    // A linear model's curvature along orthonormal directions is the identity.
    if (terms->data || !terms->mixed) solve_cholesky(room->factor, count, count, out);
    if (terms->mixed) solve_backward(span->triangle, count, span->capacity, out);
    checkpoint();
  }
}
