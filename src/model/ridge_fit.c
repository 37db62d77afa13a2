#include "model/ridge_fit.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/cholesky.h"
#include "simd/kernels.h"

enum { BLOCK = 256, MAX_SLICES = 8 };

struct ridge_solver {
  size_t stride;
  double *blocks; // by worker: rows of the Jacobian, and the residuals
  double *grams; // by slice: their cross-products
  double *accepted, *system, *step, *trial;
  const ridge_data *data;
  const double *terms;
  size_t count, size, slices; // `size` counts the unknowns
};

ridge_solver *new_ridge_solver(size_t width, size_t terms, int workers) {
  const size_t columns = terms * (RIDGE_SIZE + width) + 1;
  const size_t stride = round_up(size_max(columns, BLOCK), STRIP) + 8, cells = stride * columns;
  ridge_solver *solver = scratch(1, sizeof *solver);
  *solver = (ridge_solver){.stride = stride,
                           .blocks = scratch(workers * cells, sizeof(double)),
                           .grams = scratch(MAX_SLICES * cells, sizeof(double)),
                           .accepted = scratch(cells, sizeof(double)),
                           .system = scratch(cells, sizeof(double)),
                           .step = scratch(columns, sizeof(double)),
                           .trial = scratch(columns + terms, sizeof(double))};
  return solver;
}

static void project(const ridge_data *data, const double *term, span rows, double *t) {
  memset(t, 0, rows.count * sizeof *t);
  for (size_t j = 0; j < data->width; j++) {
    kernels->add_scaled(term[RIDGE_SIZE + j], data->x + j * data->rows + rows.first, rows.count, t);
  }
}

void ridge_residuals(const ridge_data *data, const double *terms, size_t count, double *out) {
  double t[BLOCK];
  memcpy(out, data->y, data->rows * sizeof *out);
  for (size_t first = 0; first < data->rows; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, data->rows});
    for (const double *term = terms; term < terms + count * term_size(data);
         term += term_size(data)) {
      project(data, term, rows, t);
      for (size_t i = 0; i < rows.count; i++) out[first + i] -= ridge_at(term, t[i]).value;
    }
  }
}

static void fill_term(const ridge_data *data, const double *term, span rows, double *columns,
                      size_t stride, double *residuals) {
  double t[BLOCK], slopes[BLOCK];
  project(data, term, rows, t);
  for (size_t s = 0; s < RIDGE_SPLINES; s++)
    memset(columns + s * stride, 0, BLOCK * sizeof(double));
  for (size_t i = 0; i < rows.count; i++) {
    const ridge_point at = ridge_at(term, t[i]);
    const double root = data->roots[rows.first + i];
    for (size_t s = 0; s < 4; s++) columns[(at.first + s) * stride + i] = root * at.splines[s];
    columns[RIDGE_SPLINES * stride + i] = root * t[i];
    slopes[i] = root * at.slope;
    residuals[i] -= root * at.value;
  }
  for (size_t j = 0; j < data->width; j++) {
    kernels->multiply_each(slopes, data->x + j * data->rows + rows.first, rows.count,
                           columns + (RIDGE_SIZE + j) * stride);
  }
}

static void sum_slice(void *context, size_t slice, int worker) {
  const ridge_solver *solver = context;
  const ridge_data *data = solver->data;
  const size_t stride = solver->stride, columns = solver->size + 1, cells = stride * columns;
  double *block = solver->blocks + worker * cells, *residuals = block + solver->size * stride;
  double *gram = solver->grams + slice * cells;
  for (size_t j = 0; j < columns; j++) memset(gram + j * stride, 0, columns * sizeof *gram);
  for (size_t first = slice * BLOCK; first < data->rows; first += solver->slices * BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, data->rows});
    checkpoint();
    for (size_t j = 0; rows.count < BLOCK && j < columns; j++)
      memset(block + j * stride, 0, BLOCK * sizeof *block);
    kernels->multiply_each(data->roots + first, data->y + first, rows.count, residuals);
    for (size_t m = 0; m < solver->count; m++) {
      fill_term(data, solver->terms + m * term_size(data), rows,
                block + m * (term_size(data) - 1) * stride, stride, residuals);
    }
    kernels->add_cross(block, columns, block, columns, rows.count, stride, true, gram);
  }
}

// Returns the squared errors, and leaves the cross-products below the diagonal of `grams`.
static double linearize(ridge_solver *solver, const double *terms) {
  const size_t columns = solver->size + 1, cells = solver->stride * columns;
  solver->terms = terms;
  parallel_for(solver->slices, (double)(solver->data->rows * columns), sum_slice, solver);
  for (size_t slice = 1; slice < solver->slices; slice++) {
    for (size_t j = 0; j < columns; j++) {
      const size_t diagonal = j * solver->stride + j;
      kernels->add_scaled(1, solver->grams + slice * cells + diagonal, columns - j,
                          solver->grams + diagonal);
    }
  }
  return solver->grams[solver->size * (solver->stride + 1)];
}

// Adds penalty * D'D to the upper triangle, for second differences D of the splines.
// A little of the first differences and of the splines themselves leaves lines to
// the slope, and the constant shared.
static void add_penalty(double *matrix, size_t stride, double penalty) {
  static const double second[] = {1, -2, 1};
  for (size_t s = 0; s < RIDGE_SPLINES; s++) {
    matrix[s * stride + s] += 1e-7 * penalty;
    for (size_t j = 0; s + 2 < RIDGE_SPLINES && j < 3; j++) {
      for (size_t i = 0; i <= j; i++)
        matrix[(s + j) * stride + s + i] += penalty * second[i] * second[j];
    }
    if (s == 0) continue;
    matrix[(s - 1) * (stride + 1)] += 1e-3 * penalty;
    matrix[s * (stride + 1)] += 1e-3 * penalty;
    matrix[s * (stride + 1) - 1] -= 1e-3 * penalty;
  }
}

// The unit penalty times a term's coefficients. Returns its roughness.
static double roughen(const double *term, double *out) {
  double matrix[RIDGE_SIZE * RIDGE_SIZE] = {0};
  add_penalty(matrix, RIDGE_SIZE, 1);
  for (size_t j = 0; j < RIDGE_SIZE; j++) {
    out[j] = 0;
    for (size_t i = j < 2 ? 0 : j - 2; i < size_min(j + 3, RIDGE_SIZE); i++) {
      out[j] += matrix[size_max(i, j) * RIDGE_SIZE + size_min(i, j)] * term[i];
    }
  }
  return kernels->dot(term, out, RIDGE_SIZE);
}

static double total_penalty(const ridge_solver *solver, const double *terms) {
  const size_t size = term_size(solver->data);
  double total = 0, unused[RIDGE_SIZE];
  for (size_t m = 0; m < solver->count; m++)
    total += terms[(m + 1) * size - 1] * roughen(terms + m * size, unused);
  return total;
}

// A term's effective count of coefficients, apart from the others.
static double term_freedom(const ridge_solver *solver, size_t first, double penalty) {
  double factor[RIDGE_SIZE * RIDGE_SIZE], column[RIDGE_SIZE], freedom = 0;
  const double *gram = solver->accepted + first * (solver->stride + 1);
  for (size_t j = 0; j < RIDGE_SIZE; j++)
    memcpy(factor + j * RIDGE_SIZE, gram + j * solver->stride, (j + 1) * sizeof *gram);
  add_penalty(factor, RIDGE_SIZE, penalty);
  cholesky(factor, RIDGE_SIZE, RIDGE_SIZE, 1e-13);
  for (size_t j = 0; j < RIDGE_SIZE; j++) {
    for (size_t i = 0; i < RIDGE_SIZE; i++)
      column[i] = gram[size_max(i, j) * solver->stride + size_min(i, j)];
    solve_cholesky(factor, RIDGE_SIZE, RIDGE_SIZE, column);
    freedom += column[j];
  }
  return freedom;
}

// Schall's (1991) update: the penalty is the noise over the variance of the
// spline's bends. Returns the freedom of all the terms.
static double update_penalties(const ridge_solver *solver, double *terms, double errors) {
  const size_t size = term_size(solver->data);
  const double rows = (double)solver->data->rows;
  const double noise =
      errors / real_max(rows - (double)(solver->count * (solver->data->width + 4)), rows / 8);
  double total = 0, unused[RIDGE_SIZE];
  for (size_t m = 0; m < solver->count; m++) {
    double *penalty = terms + (m + 1) * size - 1;
    const double freedom = term_freedom(solver, m * (size - 1), *penalty),
                 roughness = roughen(terms + m * size, unused);
    if (roughness > 0)
      *penalty =
          real_min(real_max(noise * real_max(freedom - 2, 0.01) / roughness, 1e-6), 1e3 * rows);
    total += freedom;
  }
  return total;
}

static void accept(const ridge_solver *solver) {
  for (size_t j = 0; j <= solver->size; j++) {
    for (size_t i = 0; i <= j; i++)
      solver->accepted[j * solver->stride + i] = solver->grams[i * solver->stride + j];
  }
}

static void propose(const ridge_solver *solver, const double *terms, double damping) {
  const size_t stride = solver->stride, size = term_size(solver->data), width = solver->data->width;
  for (size_t j = 0; j < solver->size; j++)
    memcpy(solver->system + j * stride, solver->accepted + j * stride, (j + 1) * sizeof(double));
  memcpy(solver->step, solver->accepted + solver->size * stride, solver->size * sizeof(double));
  for (size_t m = 0; m < solver->count; m++) {
    const double *term = terms + m * size, *direction = term + RIDGE_SIZE;
    double *own = solver->system + m * (size - 1) * (stride + 1),
           *turning = own + RIDGE_SIZE * (stride + 1);
    double pull[RIDGE_SIZE], curvature = 1e-9;
    add_penalty(own, stride, term[size - 1]);
    roughen(term, pull);
    kernels->add_scaled(-term[size - 1], pull, RIDGE_SIZE, solver->step + m * (size - 1));
    for (size_t j = 0; j < width; j++) curvature += turning[j * (stride + 1)] / (double)width;
    for (size_t j = 0; j < width; j++) { // a direction may turn, and not stretch
      kernels->add_scaled(1e3 * curvature * direction[j], direction, j + 1, turning + j * stride);
      turning[j * (stride + 1)] += damping * curvature;
    }
  }
  cholesky(solver->system, solver->size, stride, 1e-13);
  solve_cholesky(solver->system, solver->size, stride, solver->step);
  memcpy(solver->trial, terms, solver->count * size * sizeof *terms);
  for (size_t m = 0; m < solver->count; m++) {
    double *term = solver->trial + m * size, *direction = term + RIDGE_SIZE;
    kernels->add_scaled(1, solver->step + m * (size - 1), size - 1, term);
    kernels->standardize(direction, width, 0, sqrt(kernels->dot(direction, direction, width)),
                         direction);
  }
}

double fit_ridges(ridge_solver *solver, const ridge_data *data, double *terms, size_t count,
                  int max_steps, double tolerance) {
  solver->data = data;
  solver->count = count;
  solver->size = count * (term_size(data) - 1);
  solver->slices = data->rows > 16384 ? MAX_SLICES : data->rows > 1024 ? 2 : 1;
  double errors = linearize(solver, terms), damping = 1e-3;
  accept(solver);
  double freedom = update_penalties(solver, terms, errors);
  for (int step = 0; step < max_steps && damping < 1e4; step++) {
    const double before = errors + total_penalty(solver, terms);
    propose(solver, terms, damping);
    const double reached = linearize(solver, solver->trial);
    const double gain = before - reached - total_penalty(solver, solver->trial);
    if (!(gain > -tolerance * before)) {
      damping = real_max(10 * damping, 0.03);
      continue;
    }
    memcpy(terms, solver->trial, count * term_size(data) * sizeof *terms);
    errors = reached;
    accept(solver);
    freedom = update_penalties(solver, terms, errors);
    damping /= 5;
    if (gain < tolerance * before + 1e-12 * (double)data->rows) break;
  }
  return errors /
         pow(real_max(1 - freedom / (double)data->rows, 0.1), 2); // generalised cross-validation
}
