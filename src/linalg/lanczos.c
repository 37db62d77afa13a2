// Block Lanczos, with full reorthogonalisation and thick restarts (Wu and Simon
// 2000). A block of vectors costs little more than one, since reading the matrix
// is what takes the time. The start is random, from a fixed stream.
#include "linalg/lanczos.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/random.h"
#include "base/scratch.h"
#include "linalg/eigen.h"
#include "linalg/operand.h"

// Relative to the largest eigenvalue: what is only rounding.
static const double ROUNDING = 1e-13;
// A restart loses what the dropped columns knew, so this many at least come between two.
enum { LEAST_FRESH = 84 };

typedef struct {
  size_t size, block, kept, capacity;
  size_t used; // columns of the basis that have been multiplied; a block follows them
  double *basis;
  double *projected; // capacity by capacity: the matrix in that basis
  double *coupling; // block by block: the last product's part in the block that follows
  double *values, *vectors; // of the projected matrix
  double norm;
  stream random;
} krylov;

static size_t kept_columns(size_t wanted, size_t block) {
  return wanted + size_max(wanted / 4, block);
}

size_t lanczos_capacity(size_t wanted, size_t block) {
  const size_t fresh = size_max(wanted, size_max(7 * block, LEAST_FRESH));
  return kept_columns(wanted, block) + round_up(fresh, block) + 2 * block;
}

static double *next_block(const krylov *state) { return state->basis + state->used * state->size; }

// Takes the next block's part in basis columns `first` and later out of it.
// Adds the coefficients to the projected matrix if `record`.
static void project_out(const krylov *state, size_t first, bool record) {
  const size_t count = state->used - first;
  if (count == 0) return;
  const void *mark = scratch_mark();
  const operand basis = matrix_operand(state->basis + first * state->size, state->size, count);
  const double *parts = new_product(&basis, true, next_block(state), state->block);
  kernels->add_scaled(-1, new_product(&basis, false, parts, state->block),
                      state->size * state->block, next_block(state));
  for (size_t j = 0; record && j < state->block; j++) {
    for (size_t i = 0; i < count; i++) {
      state->projected[state->used - state->block + j + (first + i) * state->capacity] +=
          parts[i + j * count];
    }
  }
  scratch_release(mark);
}

static void randomize(krylov *state, double *column) {
  for (size_t i = 0; i < state->size; i++) column[i] = random_uniform(&state->random) - 0.5;
}

// Gram-Schmidt within the next block. A column with no more than `noise` left
// has run out of directions, and takes a random one. Returns the least share of
// its length that a column kept.
static double orthonormalize(krylov *state, double noise, double *coupling) {
  const size_t size = state->size;
  double *block = next_block(state), least = 1;
  memset(coupling, 0, state->block * state->block * sizeof *coupling);
  for (size_t j = 0; j < state->block; j++) {
    double *column = block + j * size;
    const double before = sqrt(kernels->dot(column, column, size));
    for (size_t i = 0; i < j; i++) {
      coupling[i + j * state->block] = kernels->dot(block + i * size, column, size);
      kernels->add_scaled(-coupling[i + j * state->block], block + i * size, size, column);
    }
    double length = sqrt(kernels->dot(column, column, size));
    if (length > noise) {
      coupling[j + j * state->block] = length;
      least = real_min(length / before, least);
    } else {
      randomize(state, column);
      length = sqrt(kernels->dot(column, column, size));
      least = 0;
    }
    kernels->standardize(column, size, 0, length, column);
  }
  return least;
}

// A product lies mostly in the last two blocks, so taking those out first leaves
// the pass over the whole basis little to cancel.
static void extend(krylov *state, symmetric_operator matrix, bool restarted) {
  const size_t block = state->block;
  double *product = next_block(state) + block * state->size;
  matrix.apply(matrix.context, next_block(state), block, product);
  state->used += block;
  state->norm = real_max(sqrt(kernels->dot(product, product, state->size)), state->norm);
  project_out(state, restarted ? 0 : state->used - 2 * block, true);
  project_out(state, 0, true);
  double least = orthonormalize(state, ROUNDING * state->norm, state->coupling);
  for (int pass = 0; least < 1e-2 && pass < 4; pass++) {
    project_out(state, 0, false);
    least = orthonormalize(state, 1e-8, state->coupling + block * block);
  }
}

static void solve_projected(krylov *state) {
  const void *mark = scratch_mark();
  const size_t used = state->used;
  double *matrix = scratch(used * used, sizeof *matrix);
  for (size_t j = 0; j < used; j++)
    memcpy(matrix + j * used, state->projected + j * state->capacity, used * sizeof *matrix);
  symmetric_eigen(matrix, used, size_min(state->kept, used), state->values, state->vectors);
  state->norm = real_max(real_max(state->values[0], -state->values[used - 1]), state->norm);
  scratch_release(mark);
}

static size_t count_converged(const krylov *state, lanczos_request request) {
  const size_t block = state->block;
  size_t converged = 0;
  for (size_t k = 0; k < size_min(request.wanted, state->used); k++) {
    const double *tail = state->vectors + (k + 1) * state->used - block;
    double squares = 0;
    for (size_t i = 0; i < block; i++) {
      double part = 0;
      for (size_t j = i; j < block; j++) part += state->coupling[i + j * block] * tail[j];
      squares += part * part;
    }
    converged +=
        sqrt(squares) <= request.tolerance * fabs(state->values[k]) + ROUNDING * state->norm;
  }
  return converged;
}

static void ritz_vectors(const krylov *state, size_t count, double *out) {
  const operand basis = matrix_operand(state->basis, state->size, state->used);
  multiply(&basis, false, state->vectors, count, out);
}

static void restart(krylov *state) {
  const void *mark = scratch_mark();
  const size_t size = state->size, kept = state->kept;
  double *vectors = scratch(size * kept, sizeof *vectors);
  ritz_vectors(state, kept, vectors);
  memcpy(state->basis, vectors, size * kept * sizeof *vectors);
  memmove(state->basis + kept * size, next_block(state), size * state->block * sizeof *vectors);
  state->used = kept;
  memset(state->projected, 0, state->capacity * state->capacity * sizeof *state->projected);
  for (size_t k = 0; k < kept; k++) state->projected[k + k * state->capacity] = state->values[k];
  scratch_release(mark);
}

static bool iterate(symmetric_operator matrix, lanczos_request request, double *values,
                    double *vectors) {
  const size_t block = request.block, capacity = lanczos_capacity(request.wanted, block);
  krylov state = {.size = matrix.size,
                  .block = block,
                  .kept = kept_columns(request.wanted, block),
                  .capacity = capacity,
                  .basis = scratch(matrix.size * capacity, sizeof(double)),
                  .projected = scratch_zeroed(capacity * capacity, sizeof(double)),
                  .coupling = scratch(2 * block * block, sizeof(double)),
                  .values = scratch(capacity, sizeof(double)),
                  .vectors = scratch(capacity * capacity, sizeof(double)),
                  .random = {1}};
  for (size_t j = 0; j < block; j++) randomize(&state, state.basis + j * state.size);
  orthonormalize(&state, 0, state.coupling);
  size_t converged = 0, columns = 0;
  for (bool restarted = true;;) {
    extend(&state, matrix, restarted);
    columns += block;
    restarted = false;
    if (state.used < request.wanted) continue;
    solve_projected(&state);
    converged = count_converged(&state, request);
    progress_hold("Converging", (double)converged / (double)request.wanted);
    if (converged == request.wanted || columns >= request.max_columns) break;
    restarted = state.used + 2 * block > capacity;
    if (restarted) restart(&state);
  }
  memcpy(values, state.values, request.wanted * sizeof *values);
  ritz_vectors(&state, request.wanted, vectors);
  progress_release();
  return converged == request.wanted;
}

// A block finds at most its own width of equal eigenvalues. So a full set of them,
// with lower ones after it, may hide more.
static bool may_hide_copies(const double *values, size_t wanted, size_t block) {
  for (size_t k = 0; k + block < wanted; k++) {
    const double near = values[k] - 1e-6 * fabs(values[k]) - ROUNDING * fabs(values[0]);
    if (values[k + block - 1] >= near && values[wanted - 1] < near) return true;
  }
  return false;
}

bool lanczos(symmetric_operator matrix, lanczos_request request, double *values, double *vectors) {
  for (;; request.block *= 2) {
    if (lanczos_capacity(request.wanted, request.block) > matrix.size) return false;
    const void *mark = scratch_mark();
    progress_hold("Converging", 0);
    const bool converged = iterate(matrix, request, values, vectors);
    scratch_release(mark);
    if (!converged || !may_hide_copies(values, request.wanted, request.block)) return converged;
  }
}
