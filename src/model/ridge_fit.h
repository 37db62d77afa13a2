// A sum of ridge functions, fitted by penalised least squares: directions and
// splines together, by Levenberg and Marquardt's method.
#ifndef OCCAM_RIDGE_FIT_H
#define OCCAM_RIDGE_FIT_H

#include "model/ridge.h"

// Whitened features, column-major.
typedef struct {
  size_t rows, width;
  const double *x, *y;
  const double *roots; // of the weights
} ridge_data;

// A term is its RIDGE_SIZE coefficients, then its direction, then its penalty.
static inline size_t term_size(const ridge_data *data) { return RIDGE_SIZE + data->width + 1; }

typedef struct ridge_solver ridge_solver;

// Takes its room once, for up to `terms` terms. Its fits allocate nothing.
ridge_solver *new_ridge_solver(size_t width, size_t terms, int workers);

// Returns the sum of squared errors, with the cost of the splines' freedom.
double fit_ridges(ridge_solver *solver, const ridge_data *data, double *terms, size_t count,
                  int max_steps, double tolerance);

// y less the terms.
void ridge_residuals(const ridge_data *data, const double *terms, size_t count, double *out);

#endif
