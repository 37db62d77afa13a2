// LAPACK solves the tridiagonal problem. The two cubic steps around it,
// Householder's reduction and its undoing (Golub and Van Loan, section 8.3),
// are done here: inside LAPACK they cannot be interrupted, and on the reference
// BLAS they take ten times as long.
#include "linalg/eigen.h"

#include <R_ext/Error.h>
#include <R_ext/Lapack.h>
#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

enum { MAX_SLICES = 8, SLICE_COLUMNS = 96, GROUP = 24 };

// One pass over the trailing matrix applies the last reflection, as the update
// vw' + wv', and multiplies the result by the `next` reflection's vector.
typedef struct {
  double *matrix;
  size_t size, first, slices;
  const double *v, *w, *next;
  double *products; // one for each slice
} sweep;

static void sweep_slice(void *context, size_t slice, int worker) {
  (void)worker;
  const sweep *job = context;
  const size_t size = job->size;
  double *product = job->products + slice * size;
  memset(product + job->first, 0, (size - job->first) * sizeof *product);
  for (size_t j = job->first + (slice + job->slices - job->first % job->slices) % job->slices;
       j < size; j += job->slices) {
    kernels->update_symmetric(job->matrix + j * size + j, size - j, job->v + j, job->w + j,
                              job->next + j, product + j);
  }
}

// Replaces x by the u for which (I - uu')x lies along the first axis, and
// returns where it lies.
static double make_reflection(double *x, size_t count) {
  const double lead = x[0], rest = kernels->dot(x + 1, x + 1, count - 1);
  if (rest < 1e-200) {
    memset(x, 0, count * sizeof *x);
    return lead;
  }
  const double length = copysign(sqrt(lead * lead + rest), lead);
  x[0] += length;
  kernels->standardize(x, count, 0, sqrt(length * x[0]), x);
  return -length;
}

// Leaves each reflection's vector below the diagonal of its column.
static void tridiagonalize(double *matrix, size_t size, double *diagonal, double *beside) {
  double *w = scratch_zeroed(size, sizeof *w);
  sweep job = {.matrix = matrix, .size = size, .v = w, .w = w};
  job.products = scratch(size * MAX_SLICES, sizeof *w);
  for (size_t j = 0; j < size; j++) {
    double *column = matrix + j * size;
    const size_t below = size - j - 1;
    kernels->add_scaled(-w[j], job.v + j, below + 1, column + j);
    kernels->add_scaled(-job.v[j], w + j, below + 1, column + j);
    diagonal[j] = column[j];
    if (below == 0) break;
    beside[j] = make_reflection(column + j + 1, below);
    job.first = j + 1;
    job.next = column;
    job.slices = below < SLICE_COLUMNS ? 1 : below < 8 * (size_t)SLICE_COLUMNS ? 2 : MAX_SLICES;
    parallel_for(job.slices, (double)(below * below), sweep_slice, &job);
    memcpy(w + j + 1, job.products + j + 1, below * sizeof *w);
    for (size_t slice = 1; slice < job.slices; slice++) {
      kernels->add_scaled(1, job.products + slice * size + j + 1, below, w + j + 1);
    }
    const double overlap = kernels->dot(w + j + 1, column + j + 1, below);
    kernels->add_scaled(-overlap / 2, column + j + 1, below, w + j + 1);
    job.v = column;
    progress_advance(below * below);
  }
}

typedef struct {
  const double *reflections;
  size_t size, wanted;
  double *vectors;
} restoration;

static void restore_group(void *context, size_t index, int worker) {
  (void)worker;
  const restoration *job = context;
  const size_t size = job->size;
  const span group = nth_block(index, GROUP, job->wanted);
  for (size_t j = size - 1; j-- > 0;) {
    const double *u = job->reflections + j * size + j + 1;
    for (size_t k = group.first; k < span_end(group); k++) {
      double *tail = job->vectors + k * size + j + 1;
      kernels->add_scaled(-kernels->dot(u, tail, size - j - 1), u, size - j - 1, tail);
    }
  }
  progress_advance(group.count * size * size);
}

// The `wanted` least eigenvalues' vectors, and all the values, increasing.
static void solve_tridiagonal(double *diagonal, double *beside, int size, int wanted,
                              double *values, double *vectors) {
  int first = 1, work_size = 20 * size, integer_size = 10 * size;
  double none = 0;
  int found = 0, status = 0;
  double *work = scratch((size_t)work_size + 2 * (size_t)size, sizeof *work);
  int *integers = scratch((size_t)integer_size + 2 * (size_t)size, sizeof *integers);
  double *spare = work + work_size, *spare_values = spare + size;
  memcpy(values, diagonal, size * sizeof *values);
  memcpy(spare, beside, (size - 1) * sizeof *spare);
  if (wanted < size) F77_CALL(dsterf)(&size, values, spare, &status);
  if (wanted > 0 && status == 0) {
    F77_CALL(dstevr)
    ("V", "I", &size, diagonal, beside, &none, &none, &first, &wanted, &none, &found,
     wanted < size ? spare_values : values, vectors, &size, integers + integer_size, work,
     &work_size, integers, &integer_size, &status FCONE FCONE);
  }
  if (status != 0) Rf_error("LAPACK could not find the eigenvalues (code %d).", status);
}

void symmetric_eigen(double *matrix, size_t size, size_t wanted, double *values, double *vectors) {
  const void *mark = scratch_mark();
  // Dividing by a negative power of two keeps squares in range, and turns
  // LAPACK's increasing order into ours.
  value_range range = {0, 0};
  for (size_t j = 0; j < size; j++) kernels->extend_range(matrix + j * size + j, size - j, &range);
  const double reach = real_max(range.high, -range.low);
  const double unit = reach > 0 ? -ldexp(1, ilogb(reach)) : -1;
  for (size_t j = 0; j < size; j++) {
    kernels->standardize(matrix + j * size + j, size - j, 0, unit, matrix + j * size + j);
  }
  double *diagonal = scratch(2 * size, sizeof *diagonal), *beside = diagonal + size;
  progress_begin("Eigenvectors", size * size * (size / 3 + wanted));
  tridiagonalize(matrix, size, diagonal, beside);
  solve_tridiagonal(diagonal, beside, (int)size, (int)wanted, values, vectors);
  for (size_t j = 0; j < size; j++) values[j] *= unit;
  restoration job = {matrix, size, wanted, vectors};
  parallel_for(blocks_of(wanted, GROUP), (double)(size * size * wanted), restore_group, &job);
  scratch_release(mark);
}
