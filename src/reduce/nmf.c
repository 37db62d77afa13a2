// Alternating coordinate descent (HALS) with Ang and Gillis's (2019)
// extrapolation, from the positive parts of the singular vectors (NNDSVD:
// Boutsidis and Gallopoulos 2008). A large matrix is first stood in for by its
// leading singular vectors, on which an iteration costs next to nothing.
#include "reduce/nmf.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/random.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/nonnegative.h"
#include "linalg/products.h"
#include "reduce/svd.h"

enum { SWEEPS = 4, SLOW_STEPS = 3 };

// One of the two factors.
typedef struct {
  size_t rows;
  bool transposed; // whether x' times the other factor gives its products
  double *now, *before, *ahead;
  double *products;
  operand singular; // the two factors' multiply to the stand-in for x
} factor;

static factor new_factor(size_t rows, size_t rank, bool transposed) {
  const size_t size = rows * rank;
  double *workspace = scratch_zeroed(4 * size, sizeof *workspace);
  return (factor){rows,
                  transposed,
                  workspace,
                  workspace + size,
                  workspace + 2 * size,
                  workspace + 3 * size,
                  {.is_sparse = false}};
}

static double part_length(const double *values, size_t count, double sign) {
  double squares = 0;
  for (size_t i = 0; i < count; i++) squares += pow(real_max(sign * values[i], 0), 2);
  return sqrt(squares);
}

static void keep_part(const double *values, size_t count, double sign, double length, double *out) {
  const double stretch = length / part_length(values, count, sign);
  for (size_t i = 0; i < count; i++) out[i] = real_max(sign * values[i], 0) * stretch;
}

// Past the rank of x, a factor starts as faint noise from a fixed stream.
static void start_factors(const operand *x, size_t rank, factor *w, factor *h) {
  const singular_system system = decompose(x, (svd_request){rank, short_side(x), 1e-3, true});
  const size_t found = size_min(system.count, rank);
  factor *near = system.wide ? w : h, *far = system.wide ? h : w;
  const double *projected = new_product(x, system.wide, system.vectors, found);
  near->singular = matrix_operand(system.vectors, near->rows, found);
  far->singular = matrix_operand(projected, far->rows, found);
  stream random = {1};
  for (size_t k = 0; k < rank; k++) {
    const double *a = system.vectors + k * near->rows, *b = projected + k * far->rows;
    double sizes[2] = {0, 0};
    for (int s = 0; k < found && s < 2; s++) {
      sizes[s] = part_length(a, near->rows, 1 - 2 * s) * part_length(b, far->rows, 1 - 2 * s);
    }
    const double sign = sizes[0] >= sizes[1] ? 1 : -1, length = sqrt(real_max(sizes[0], sizes[1]));
    if (length > 0) {
      keep_part(a, near->rows, sign, length, near->now + k * near->rows);
      keep_part(b, far->rows, sign, length, far->now + k * far->rows);
    }
    for (size_t i = 0; length == 0 && i < w->rows; i++)
      w->now[i + k * w->rows] = 1e-3 * random_uniform(&random);
  }
}

static void cross_columns(const double *values, size_t rows, size_t rank, double *gram) {
  const void *mark = scratch_mark();
  const table columns = table_of_matrix(values, rows, rank);
  table_cross(&columns, &columns, gram);
  scratch_release(mark);
}

// Improves `own` against the other factor's extrapolation, whose cross-products
// it leaves in `gram`. With no x, it uses the stand-in.
static void update(const operand *x, const factor *own, const factor *other, size_t rank,
                   double momentum, double *gram) {
  const size_t size = own->rows * rank;
  const void *mark = scratch_mark();
  cross_columns(other->ahead, other->rows, rank, gram);
  if (x) {
    multiply(x, own->transposed, other->ahead, rank, own->products);
  } else {
    multiply(&own->singular, false, new_product(&other->singular, true, other->ahead, rank), rank,
             own->products);
  }
  memcpy(own->before, own->now, size * sizeof(double));
  memcpy(own->now, own->ahead, size * sizeof(double));
  improve_nonnegative(gram, rank, own->products, own->rows, SWEEPS, own->now);
  kernels->extrapolate(own->now, own->before, momentum, size, own->ahead);
  scratch_release(mark);
}

static double explained_squares(const double *w, const double *products, size_t rows, size_t rank,
                                const double *gram) {
  const void *mark = scratch_mark();
  double *own = scratch(rank * rank, sizeof *own);
  cross_columns(w, rows, rank, own);
  const double explained =
      2 * kernels->dot(w, products, rows * rank) - kernels->dot(own, gram, rank * rank);
  scratch_release(mark);
  return explained;
}

// Leaves the best h that it meets in `best`.
static bool descend(const operand *x, factor w, factor h, nmf_request request, double *best,
                    int *iterations) {
  const size_t rank = request.rank;
  const size_t w_bytes = w.rows * rank * sizeof(double), h_bytes = h.rows * rank * sizeof(double);
  double *gram = scratch(rank * rank, sizeof *gram);
  memcpy(w.ahead, w.now, w_bytes);
  memcpy(h.ahead, h.now, h_bytes);
  double loss = INFINITY, least = INFINITY, momentum = 0.5, ceiling = 1;
  int slow = 0;
  progress_hold("Converging", 0);
  for (*iterations = 0; *iterations < request.max_iterations && slow < SLOW_STEPS; ++*iterations) {
    checkpoint();
    update(x, &h, &w, rank, momentum, gram);
    update(x, &w, &h, rank, momentum, gram);
    const double reached = request.total - explained_squares(w.now, w.products, w.rows, rank, gram);
    const double noticeable = request.tolerance * reached + 1e-13 * request.total;
    slow = fabs(loss - reached) <= noticeable ? slow + 1 : 0;
    progress_converging("Converging", fabs(loss - reached) / reached, request.tolerance);
    if (reached < least) memcpy(best, h.ahead, h_bytes);
    least = real_min(reached, least);
    if (reached <= loss) {
      momentum = real_min(1.05 * momentum, ceiling);
      ceiling = real_min(1.01 * ceiling, 1);
    } else {
      ceiling = momentum;
      momentum /= 1.5;
      memcpy(w.ahead, w.now, w_bytes);
      memcpy(h.ahead, h.now, h_bytes);
    }
    loss = reached;
  }
  progress_release();
  return slow >= SLOW_STEPS;
}

bool factorize(const operand *x, nmf_request request, double *best, int *iterations) {
  const size_t rank = request.rank;
  factor w = new_factor(x->x.rows, rank, false), h = new_factor(x->x.width, rank, true);
  start_factors(x, rank, &w, &h);
  const size_t entries = x->is_sparse ? (size_t)x->columns.starts[x->x.width] : w.rows * h.rows;
  if (entries > 16 * rank * (w.rows + h.rows)) descend(NULL, w, h, request, best, iterations);
  const bool converged = descend(x, w, h, request, best, iterations);
  for (double *column = best; column < best + h.rows * rank; column += h.rows) {
    const double length = sqrt(kernels->dot(column, column, h.rows));
    if (length > 0) kernels->standardize(column, h.rows, 0, length, column);
  }
  return converged;
}

double fit_rows(const operand *x, const double *h, size_t rank, double *w) {
  double *gram = scratch(rank * rank, sizeof *gram);
  cross_columns(h, x->x.width, rank, gram);
  const double *products = new_product(x, false, h, rank);
  solve_nonnegative(gram, rank, products, x->x.rows, w);
  return explained_squares(w, products, x->x.rows, rank, gram);
}
