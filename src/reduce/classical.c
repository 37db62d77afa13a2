// Torgerson's scaling: the leading eigenvectors of -1/2 the squared distances,
// centred by row and by column. A large problem never forms that matrix.
#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/eigen.h"
#include "linalg/lanczos.h"
#include "linalg/moments.h"
#include "reduce/scaling.h"

enum { MAX_FULL = 600, BLOCK = 6, PROBING_STEPS = 12 };

static bool solves_fully(size_t rows, size_t rank) {
  return rows <= size_max(MAX_FULL, 2 * lanczos_capacity(rank, size_max(rank, BLOCK)));
}

size_t classical_value_count(size_t rows, size_t rank) {
  return solves_fully(rows, rank) ? rows : rank + 1;
}

static void center_columns(double *values, size_t rows, size_t columns, double factor) {
  for (double *column = values; column < values + rows * columns; column += rows) {
    const double mean = kernels->sum_deviations(column, NULL, rows, 0, 1, false) / (double)rows;
    kernels->standardize(column, rows, mean, 1 / factor, column);
  }
}

typedef struct {
  const pairwise *source;
  const double *by;
  size_t columns;
  double *out;
} square_product;

static void square_tile(const pairwise *source, span rows, span columns, double *tile) {
  pairwise_tile(source, run_of(rows), columns, tile, TILE_WIDTH);
  kernels->take_squares(tile, rows.count * TILE_WIDTH);
}

static void multiply_block(void *context, size_t index, int worker) {
  (void)worker;
  enum { HEIGHT = 32, WIDE = 12 };
  const square_product *job = context;
  const size_t size = job->source->count;
  const span own = nth_block(index, TILE_WIDTH, size);
  _Alignas(64) double tile[HEIGHT * TILE_WIDTH] = {0}, sums[WIDE * TILE_WIDTH];
  for (size_t column = 0; column < job->columns; column += WIDE) {
    const size_t wide = size_min(WIDE, job->columns - column);
    memset(sums, 0, sizeof sums);
    for (size_t first = 0; first < size; first += HEIGHT) {
      const span others = span_from(first, HEIGHT, (span){0, size});
      if (first % 1024 == 0) checkpoint();
      square_tile(job->source, others, own, tile);
      kernels->add_product(tile, own.count, others.count,
                           (strided){job->by + first + column * size, 1, size}, wide, TILE_WIDTH,
                           false, sums);
    }
    for (size_t j = 0; j < wide; j++) {
      memcpy(job->out + own.first + (column + j) * size, sums + j * TILE_WIDTH,
             own.count * sizeof *sums);
    }
  }
}

static void multiply_squares(const pairwise *source, const double *by, size_t columns,
                             double *out) {
  square_product job = {source, by, columns, out};
  parallel_for(blocks_of(source->count, TILE_WIDTH), pow((double)source->count, 2), multiply_block,
               &job);
}

typedef struct {
  const pairwise *source;
  double factor; // -1/2, or 1/2 to reach the other end of the spectrum
} centered_squares;

static void apply_centered(const void *context, const double *by, size_t columns, double *out) {
  const centered_squares *matrix = context;
  const size_t size = matrix->source->count;
  const void *mark = scratch_mark();
  double *centered = memcpy(scratch(size * columns, sizeof *by), by, size * columns * sizeof *by);
  center_columns(centered, size, columns, 1);
  multiply_squares(matrix->source, centered, columns, out);
  center_columns(out, size, columns, matrix->factor);
  scratch_release(mark);
}

static void solve_fully(const pairwise *source, size_t rank, const double *mean_squares,
                        double *values, double *vectors) {
  const size_t size = source->count;
  double *matrix = scratch(size * size + PANEL, sizeof *matrix);
  for (size_t j = 0; j < size; j++) {
    double *column = matrix + j * size;
    checkpoint();
    pairwise_tile(source, run_of((span){j, 1}), (span){0, size}, column, 0);
    kernels->take_squares(column, size);
    kernels->add_scaled(-1, mean_squares, size, column);
  }
  center_columns(matrix, size, size, -0.5);
  symmetric_eigen(matrix, size, rank, values, vectors);
}

bool classical_scaling(const pairwise *source, size_t rank, double *values, double *vectors,
                       double *mean_squares) {
  const size_t size = source->count;
  double *spare = scratch(size, sizeof *spare);
  for (size_t i = 0; i < size; i++) spare[i] = 1 / (double)size;
  multiply_squares(source, spare, 1, mean_squares);
  if (isnan(finite_range(mean_squares, size).low)) return false;
  if (solves_fully(size, rank)) {
    solve_fully(source, rank, mean_squares, values, vectors);
    return true;
  }
  const centered_squares matrix = {source, -0.5}, negated = {source, 0.5};
  lanczos((symmetric_operator){size, apply_centered, &matrix},
          (lanczos_request){rank, BLOCK, 1e-10, 100 * size}, values, vectors);
  lanczos((symmetric_operator){size, apply_centered, &negated},
          (lanczos_request){1, BLOCK, 1e-3, PROBING_STEPS * BLOCK}, values + rank, spare);
  values[rank] = -values[rank];
  return true;
}
