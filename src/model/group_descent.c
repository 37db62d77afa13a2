#include "model/group_descent.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/cholesky.h"
#include "linalg/eigen.h"
#include "simd/kernels.h"

enum { MAX_SWEEPS = 1000, MAX_NEWTON_STEPS = 50 };
// Shares of a feature's squares, and of the intercept's curvature, that are only rounding.
static const double CONSTANT = 1e-10, FLAT = 1e-12;

quadratic new_quadratic(size_t size, const span *groups, size_t count) {
  size_t room = size * size + 4 * size;
  for (size_t g = 0; g < count; g++) room += groups[g].count * (3 * groups[g].count + 1);
  double *next = scratch(room, sizeof *next);
  const quadratic model = {size, count,      scratch(count, sizeof(term_group)), next + 4 * size,
                           next, next + size};
  next += size * size + 4 * size;
  for (size_t g = 0; g < count; g++) {
    const size_t cells = groups[g].count * groups[g].count;
    model.groups[g] =
        (term_group){groups[g], 0, next, next + cells, next + 2 * cells, next + 3 * cells};
    next += 3 * cells + groups[g].count;
  }
  return model;
}

// A group's block of the curvature, less what the intercept takes up, and divided by `unit`.
static void centred_block(const quadratic *model, span at, double unit, double *out) {
  const double *first = model->curvature;
  for (size_t j = at.first; j < span_end(at); j++) {
    for (size_t i = at.first; i < span_end(at); i++)
      *out++ = (first[i + j * model->size] - first[i] * first[j] / first[0]) / unit;
  }
}

void standardize_groups(const quadratic *model) {
  const double mass = model->curvature[0];
  for (term_group *group = model->groups; group < model->groups + model->group_count; group++) {
    const size_t count = group->at.count;
    centred_block(model, group->at, mass, group->root);
    for (size_t j = 0; j < count; j++) {
      const double squares = model->curvature[(group->at.first + j) * (model->size + 1)] / mass;
      if (group->root[j * (count + 1)] <= CONSTANT * squares) group->root[j * (count + 1)] = 0;
    }
    group->cost = sqrt((double)cholesky(group->root, count, count, CONSTANT));
  }
}

static void align_group(const quadratic *model, const term_group *group) {
  const size_t count = group->at.count;
  double *block = group->into, *axes = group->back;
  centred_block(model, group->at, 1, axes);
  for (size_t j = 0; j < count; j++) {
    solve_forward(group->root, count, count, axes + j * count);
    for (size_t i = 0; i < count; i++) block[j + i * count] = axes[i + j * count];
  }
  for (size_t j = 0; j < count; j++) solve_forward(group->root, count, count, block + j * count);
  if (count > 1) {
    symmetric_eigen(block, count, count, group->bends, axes);
  } else {
    group->bends[0] = block[0];
    axes[0] = 1;
  }
  for (size_t a = 0; a < count; a++) {
    group->bends[a] = real_max(group->bends[a], FLAT * model->curvature[0]);
    for (size_t j = 0; j < count; j++)
      group->into[j + a * count] = kernels->dot(axes + a * count, group->root + j * count, j + 1);
    solve_backward(group->root, count, count, axes + a * count);
  }
}

void align_groups(const quadratic *model) {
  for (size_t g = 0; g < model->group_count; g++) align_group(model, model->groups + g);
}

// Multiplies by the transpose of a group's matrix, and returns the result's squared length.
static double along_axes(const double *matrix, size_t count, const double *x, double *out) {
  if (count == 1) {
    out[0] = matrix[0] * x[0];
    return out[0] * out[0];
  }
  bool any = false;
  for (size_t j = 0; j < count; j++) any |= x[j] != 0;
  if (!any) {
    memset(out, 0, count * sizeof *out);
    return 0;
  }
  for (size_t a = 0; a < count; a++) out[a] = kernels->dot(matrix + a * count, x, count);
  return kernels->dot(out, out, count);
}

double penalty_at(const quadratic *model, penalty rates, const double *point) {
  double total = 0;
  for (const term_group *group = model->groups; group < model->groups + model->group_count;
       group++) {
    const double squares =
        along_axes(group->into, group->at.count, point + group->at.first, model->work);
    if (squares > 0) total += rates.lasso * group->cost * sqrt(squares) + rates.ridge * squares / 2;
  }
  return total;
}

double holding_rate(const quadratic *model, const double *gradient) {
  double most = 0;
  for (const term_group *group = model->groups; group < model->groups + model->group_count;
       group++) {
    const double squares =
        along_axes(group->back, group->at.count, gradient + group->at.first, model->work);
    if (group->cost > 0) most = real_max(most, sqrt(squares) / group->cost);
  }
  return most;
}

// The size t of a group that its `pulls` free from a `toll`: the root of
// sum (pull / ((bend + ridge) t + toll))^2 = 1. The inverse root of that sum is concave and nearly
// straight in t, so Newton's steps rise to it.
static double freed_size(const term_group *group, const double *pulls, double toll, double ridge) {

  double size = 0;
  for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
    double sum = 0, slope = 0;
    for (size_t a = 0; a < group->at.count; a++) {
      const double bend = group->bends[a] + ridge, inverse = 1 / (bend * size + toll);
      const double square = pulls[a] * pulls[a] * inverse * inverse;
      sum += square;
      slope += square * bend * inverse;
    }
    const double rise = sum * (sqrt(sum) - 1) / slope;
    size += rise;
    if (!(rise > 1e-9 * size)) break;
  }
  return size;
}

static void move_coefficient(const quadratic *model, size_t j, double to, double *point) {
  if (to != point[j])
    kernels->add_scaled(point[j] - to, model->curvature + j * model->size, model->size,
                        model->slopes);
  point[j] = to;
}

// The path starts where the first group is held exactly, which rounding must not undo.
static bool breaks_free(double pull, double toll) { return pull > toll * (1 + 1e-9); }

// As move_group(), for a group of one, where the answer is a soft threshold.
static double move_single(const quadratic *model, const term_group *group, penalty rates,
                          double *point) {
  const size_t j = group->at.first;
  const double slope =
      model->slopes[j] - model->slopes[0] * (model->curvature[j] / model->curvature[0]);
  const double now = group->into[0] * point[j], bend = group->bends[0];
  const double pull = group->back[0] * slope + bend * now;
  const double place = breaks_free(fabs(pull), rates.lasso)
                           ? (pull - copysign(rates.lasso, pull)) * (1 / (bend + rates.ridge))
                           : 0;
  move_coefficient(model, j, group->back[0] * place, point);
  return bend * (place - now) * (place - now);
}

// The exact minimum over one group and the intercept. Returns the squared move, by curvature.
static double move_group(const quadratic *model, const term_group *group, penalty rates,
                         double *point) {
  const size_t count = group->at.count, first = group->at.first;
  double *now = model->work, *pulls = now + model->size, *next = pulls + model->size;
  const double *mean = model->curvature + first, shift = model->slopes[0] / model->curvature[0];
  for (size_t j = 0; j < count; j++) next[j] = model->slopes[first + j] - shift * mean[j];
  along_axes(group->back, count, next, pulls);
  const bool was_zero = along_axes(group->into, count, point + first, now) == 0;
  double squares = 0, moved = 0;
  for (size_t a = 0; a < count; a++) {
    pulls[a] += group->bends[a] * now[a];
    squares += pulls[a] * pulls[a];
  }
  const double toll = rates.lasso * group->cost;
  const bool is_free = breaks_free(sqrt(squares), toll);
  if (was_zero && !is_free) return 0;
  const double drag = is_free && toll > 0 ? toll / freed_size(group, pulls, toll, rates.ridge) : 0;
  memset(next, 0, count * sizeof *next);
  for (size_t a = 0; a < count; a++) {
    const double place = is_free ? pulls[a] / (group->bends[a] + rates.ridge + drag) : 0;
    moved += group->bends[a] * (place - now[a]) * (place - now[a]);
    kernels->add_scaled(place, group->back + a * count, count, next);
  }
  for (size_t j = 0; j < count; j++) move_coefficient(model, first + j, next[j], point);
  return moved;
}

double descend_groups(const quadratic *model, penalty rates, const double *anchor,
                      const double *gradient, double tolerance, double *point) {
  const size_t size = model->size;
  memcpy(model->slopes, gradient, size * sizeof *gradient);
  for (size_t j = 0; j < size; j++) {
    const double start = point[j];
    point[j] = anchor[j];
    move_coefficient(model, j, start, point);
  }
  double moved = INFINITY;
  for (int sweep = 0; sweep < MAX_SWEEPS && moved > tolerance; sweep++) {
    if (size > 256) checkpoint();
    moved = 0;
    for (const term_group *group = model->groups; group < model->groups + model->group_count;
         group++) {
      moved += group->at.count == 1 ? move_single(model, group, rates, point)
                                    : move_group(model, group, rates, point);
    }
  }
  move_coefficient(model, 0, point[0] + model->slopes[0] / model->curvature[0], point);
  double fall = 2 * (penalty_at(model, rates, anchor) - penalty_at(model, rates, point));
  for (size_t j = 0; j < size; j++)
    fall += (point[j] - anchor[j]) * (gradient[j] + model->slopes[j]);
  return fall;
}
