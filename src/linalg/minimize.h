// Limited-memory BFGS (Nocedal and Wright 2006, chapter 7).
#ifndef OCCAM_MINIMIZE_H
#define OCCAM_MINIMIZE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  size_t size;
  // Returns the value, which is never negative, and fills in the gradient.
  double (*evaluate)(void *context, const double *x, double *gradient);
  void *context;
  const double *steps; // by coordinate: a safe step for a gradient of one
} objective;

// Stops once a few steps in a row gain less than `tolerance` of the value.
// Returns whether that happened.
bool minimize(objective goal, double *x, int max_iterations, double tolerance);

#endif
