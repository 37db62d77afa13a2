#include "linalg/minimize.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

enum { MEMORY = 10, SLOW_STEPS = 3, MAX_HALVINGS = 30 };

typedef struct {
  size_t size, count, newest;
  double *moves, *changes; // of the point and of the gradient: rings of MEMORY
  double curvatures[MEMORY];
} history;

static void find_direction(const history *past, const double *steps, const double *gradient,
                           double *direction) {
  const size_t size = past->size;
  double shares[MEMORY], stretch = 1;
  kernels->standardize(gradient, size, 0, -1, direction);
  for (size_t age = 0; age < past->count; age++) {
    const size_t slot = (past->newest + MEMORY - age) % MEMORY;
    shares[age] = kernels->dot(past->moves + slot * size, direction, size) / past->curvatures[slot];
    kernels->add_scaled(-shares[age], past->changes + slot * size, size, direction);
  }
  if (past->count > 0) {
    const double *change = past->changes + past->newest * size;
    double squares = 0;
    for (size_t i = 0; i < size; i++) squares += change[i] * change[i] * steps[i];
    stretch = past->curvatures[past->newest] / squares;
  }
  for (size_t i = 0; i < size; i++) direction[i] *= stretch * steps[i];
  for (size_t age = past->count; age-- > 0;) {
    const size_t slot = (past->newest + MEMORY - age) % MEMORY;
    const double share =
        kernels->dot(past->changes + slot * size, direction, size) / past->curvatures[slot];
    kernels->add_scaled(shares[age] - share, past->moves + slot * size, size, direction);
  }
}

// A step along which the slope did not rise says nothing about the curvature.
static void remember(history *past, const double *direction, double length, const double *before,
                     const double *after) {
  const size_t size = past->size, slot = (past->newest + 1) % MEMORY;
  const double curvature =
      length * (kernels->dot(direction, after, size) - kernels->dot(direction, before, size));
  if (!(curvature > 0)) return;
  for (size_t i = 0; i < size; i++) {
    past->moves[slot * size + i] = length * direction[i];
    past->changes[slot * size + i] = after[i] - before[i];
  }
  past->curvatures[slot] = curvature;
  past->newest = slot;
  past->count = size_min(past->count + 1, MEMORY);
}

bool minimize(objective goal, double *x, int max_iterations, double tolerance) {
  const size_t size = goal.size, bytes = size * sizeof *x;
  history past = {.size = size, .moves = scratch(MEMORY, bytes), .changes = scratch(MEMORY, bytes)};
  double *gradient = scratch(1, bytes), *direction = scratch(1, bytes);
  double *trial = scratch(1, bytes), *trial_gradient = scratch(1, bytes);
  double value = goal.evaluate(goal.context, x, gradient);
  const double negligible = 1e-14 * value;
  int slow = 0;
  for (int iteration = 0; iteration < max_iterations && slow < SLOW_STEPS; iteration++) {
    find_direction(&past, goal.steps, gradient, direction);
    const double slope = kernels->dot(gradient, direction, size);
    double length = 2, reached = INFINITY;
    for (int halvings = 0; halvings < MAX_HALVINGS && !(reached <= value + 1e-4 * length * slope);
         halvings++) {
      checkpoint();
      length /= 2;
      memcpy(trial, x, bytes);
      kernels->add_scaled(length, direction, size, trial);
      reached = goal.evaluate(goal.context, trial, trial_gradient);
    }
    if (!(reached < value)) {
      slow = past.count == 0 ? SLOW_STEPS : slow + 1;
      past.count = 0;
      continue;
    }
    progress_converging("Converging", (value - reached) / reached, tolerance);
    slow = value - reached <= tolerance * reached + negligible ? slow + 1 : 0;
    remember(&past, direction, length, gradient, trial_gradient);
    memcpy(x, trial, bytes);
    memcpy(gradient, trial_gradient, bytes);
    value = reached;
  }
  progress_release();
  return slow >= SLOW_STEPS;
}
