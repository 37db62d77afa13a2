// A row's factors solve a small linear system, whose matrix is a sum over its observed features.
// For a block of rows those sums are one matrix product, with the 0 and 1 of what is present. The
// features without gaps share one such pattern, the first.
#include "reduce/factors.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/cholesky.h"
#include "simd/kernels.h"

// An odd multiple of STRIP keeps the columns of a block in different sets of the cache.
enum { BLOCK = 5 * STRIP, MAX_SLICES = 8 };

// One worker's block of rows. Each is a matrix with BLOCK rows.
typedef struct {
  double *values; // by feature, with 0 in a gap
  double *present; // by pattern
  double *covariances; // of the factors, packed
  double *factors, *right;
  double weights[BLOCK]; // 0 past the last row
} row_block;

typedef struct {
  gapped_table data;
  factor_model model;
  size_t patterns;
  size_t *pattern; // by feature
  double *precisions; // by pattern, packed: what its features tell of the factors
  double *slopes; // the loadings over the noise
  row_block *blocks; // by worker
} inference;

static double loading(const inference *job, size_t feature, size_t factor) {
  return job->model.loadings[feature + factor * job->data.x->width];
}

static void add_precision(const inference *job, size_t feature) {
  const size_t rank = job->model.rank, width = job->data.x->width;
  double *cell = job->precisions + job->pattern[feature] * packed_size(rank);
  for (size_t a = 0; a < rank; a++) {
    const double slope = loading(job, feature, a) / job->model.noise[feature];
    job->slopes[feature + a * width] = slope;
    for (size_t b = 0; b <= a; b++) *cell++ += slope * loading(job, feature, b);
    cell[-1] += job->model.doubts[feature + a * width] / job->model.noise[feature];
  }
}

static inference new_inference(gapped_table data, factor_model model) {
  const size_t width = data.x->width, rank = model.rank, patterns = data.gapped_count + 1;
  const inference job = {data,
                         model,
                         patterns,
                         scratch_zeroed(width, sizeof(size_t)),
                         scratch_zeroed(patterns * packed_size(rank), sizeof(double)),
                         scratch(width * rank, sizeof(double)),
                         scratch(parallel_workers(), sizeof(row_block))};
  for (size_t g = 0; g < data.gapped_count; g++) job.pattern[data.gapped[g]] = g + 1;
  for (size_t a = 0; a < rank; a++) job.precisions[packed_cell(a, a)] = 1;
  for (size_t j = 0; j < width; j++) add_precision(&job, j);

  for (row_block *block = job.blocks; block < job.blocks + parallel_workers(); block++) {

    block->values = scratch(BLOCK * width, sizeof(double));
    block->present = scratch(BLOCK * patterns, sizeof(double));
    block->covariances = scratch(BLOCK * packed_size(rank + 1), sizeof(double));
    block->factors = scratch(BLOCK * (rank + 1), sizeof(double));
    block->right = scratch(BLOCK * rank, sizeof(double));
  }
  return job;
}

static void read_block(const inference *job, span rows, row_block *block) {
  const double *weights = job->data.weights;
  for (size_t i = 0; i < BLOCK; i++) {
    block->present[i] = block->factors[job->model.rank * BLOCK + i] = 1;
    block->weights[i] = i >= rows.count ? 0 : weights ? weights[rows.first + i] : 1;
  }
  for (size_t j = 0; j < job->data.x->width; j++) {
    double *values = block->values + j * BLOCK;
    table_read(job->data.x, j, rows, values);
    memset(values + rows.count, 0, (BLOCK - rows.count) * sizeof *values);
    if (job->pattern[j])
      kernels->split_gaps(values, BLOCK, block->present + job->pattern[j] * BLOCK);
  }
}

// Sets each row's expected factors, which a constant 1 follows, and their covariance.
static row_block *infer_block(const inference *job, span rows, int worker) {
  row_block *block = job->blocks + worker;
  const size_t rank = job->model.rank, width = job->data.x->width, cells = packed_size(rank);
  read_block(job, rows, block);
  memset(block->covariances, 0, BLOCK * packed_size(rank + 1) * sizeof(double));
  memset(block->right, 0, BLOCK * rank * sizeof(double));
  kernels->add_product(block->present, BLOCK, job->patterns, (strided){job->precisions, cells, 1},
                       cells, BLOCK, false, block->covariances);
  kernels->add_product(block->values, BLOCK, width, (strided){job->slopes, 1, width}, rank, BLOCK,
                       false, block->right);
  kernels->solve_each(block->covariances, rank, block->right, BLOCK, block->factors);
  return block;
}

static double pass_work(const inference *job) {
  return (double)(job->data.x->rows * job->data.x->width * packed_size(job->model.rank + 1)) / 4;
}

// A slice's sums are matrices with BLOCK rows. For each feature: its products with the factors and
// the constant, and then with itself. For each pattern: the packed moments of the factors and the
// constant, BLOCK of them to a matrix.
typedef struct {
  inference rows;
  size_t slices, slice_size;
  double *sums;
  const double *priors;
  double *systems; // by worker
  factor_step out;
} regression;

static void sum_slice(void *context, size_t slice, int worker) {
  const regression *job = context;
  const table *x = job->rows.data.x;
  const size_t size = job->rows.model.rank + 1, cells = packed_size(size);
  double *products =
      memset(job->sums + slice * job->slice_size, 0, job->slice_size * sizeof(double));
  for (size_t index = slice; index * BLOCK < x->rows; index += job->slices) {
    row_block *block = infer_block(&job->rows, nth_block(index, BLOCK, x->rows), worker);
    double *moments = block->covariances;
    kernels->add_outer_each(block->factors, size, BLOCK, moments);
    for (double *cell = moments; cell < moments + cells * BLOCK; cell += BLOCK) {
      kernels->multiply_each(cell, block->weights, BLOCK, cell);
    }
    kernels->add_cross(moments + (cells - size) * BLOCK, size, block->values, x->width, BLOCK,
                       BLOCK, false, products);
    for (size_t j = 0; j < x->width; j++) {
      products[j * BLOCK + size] +=
          kernels->sum_deviations(block->values + j * BLOCK, block->weights, BLOCK, 0, 1, true);
    }
    for (size_t first = 0; first < cells; first += BLOCK) {
      kernels->add_cross(moments + first * BLOCK, size_min(BLOCK, cells - first), block->present,
                         job->rows.patterns, BLOCK, BLOCK, false,
                         products + x->width * BLOCK + first * job->rows.patterns);
    }
    checkpoint();
  }
}

static void unpack_moments(const regression *job, size_t pattern, double *matrix) {
  const size_t size = job->rows.model.rank + 1;
  const double *sums = job->sums + (job->rows.data.x->width + pattern) * BLOCK;
  for (size_t a = 0; a < size; a++) {
    for (size_t b = 0, cell = packed_size(a); b <= a; b++, cell++) {
      matrix[a * size + b] = matrix[b * size + a] =
          sums[cell / BLOCK * BLOCK * job->rows.patterns + cell % BLOCK];
    }
  }
}

// A ridge regression. Its squared error allows for the doubt in its own coefficients.
static void regress_feature(void *context, size_t feature, int worker) {
  const regression *job = context;
  const size_t rank = job->rows.model.rank, size = rank + 1, width = job->rows.data.x->width;
  const double *products = job->sums + feature * BLOCK, noise = job->rows.model.noise[feature];
  double *system = job->systems + worker * size * (size + 1), *solution = system + size * size;
  double residual = products[size];
  unpack_moments(job, job->rows.pattern[feature], system);
  job->out.masses[feature] = system[size * size - 1];
  for (size_t a = 0; a < rank; a++) {
    const double moment = system[a * size + a];
    system[a * size + a] += noise / job->priors[a];
    residual += noise * moment / system[a * size + a];
  }
  cholesky(system, size, size, 1e-12);
  solve_cholesky(system, size, size, memcpy(solution, products, size * sizeof *solution));
  for (size_t a = 0; a < size; a++) {
    residual -= solution[a] * (products[a] + (a < rank ? solution[a] * noise / job->priors[a] : 0));
    job->out.coefficients[feature + a * width] = solution[a];
  }
  job->out.residuals[feature] = real_max(residual, 0);
}

void improve_factors(gapped_table data, factor_model model, const double *priors, factor_step out) {
  const size_t width = data.x->width, size = model.rank + 1;
  regression job = {.rows = new_inference(data, model),
                    .slices = size_min(blocks_of(data.x->rows, (size_t)4 * BLOCK), MAX_SLICES),
                    .priors = priors,
                    .systems = scratch(parallel_workers() * size * (size + 1), sizeof(double)),
                    .out = out};
  job.slice_size = BLOCK * width + round_up(packed_size(size), BLOCK) * job.rows.patterns;
  job.sums = scratch(job.slices * job.slice_size, sizeof(double));
  parallel_for(job.slices, pass_work(&job.rows), sum_slice, &job);
  for (size_t slice = 1; slice < job.slices; slice++) {
    kernels->add_scaled(1, job.sums + slice * job.slice_size, job.slice_size, job.sums);
  }
  parallel_for(width, (double)(width * size * size * size), regress_feature, &job);
  unpack_moments(&job, 0, out.moments);
}

typedef struct {
  inference rows;
  double *const *columns;
} completion;

static void complete_block(void *context, size_t index, int worker) {
  const completion *job = context;
  const gapped_table data = job->rows.data;
  const size_t width = data.x->width;
  const span rows = nth_block(index, BLOCK, data.x->rows);
  const row_block *block = infer_block(&job->rows, rows, worker);
  double *expected = memset(block->values, 0, BLOCK * width * sizeof(double)), buffer[BLOCK];
  kernels->add_product(block->factors, BLOCK, job->rows.model.rank,
                       (strided){job->rows.model.loadings, width, 1}, width, BLOCK, false,
                       expected);
  for (size_t g = 0; g < data.gapped_count; g++) {
    const size_t j = data.gapped[g];
    const double scale = table_scale(data.x, j);
    kernels->fill_gaps(column_values(data.x->source[j], rows, buffer), expected + j * BLOCK,
                       rows.count, table_center(data.x, j), isfinite(scale) ? scale : 0,
                       job->columns[g] + rows.first);
  }
}

void complete_gaps(gapped_table data, factor_model model, double *const *columns) {
  completion job = {new_inference(data, model), columns};
  parallel_for(blocks_of(data.x->rows, BLOCK), pass_work(&job.rows), complete_block, &job);
}

// Adds one row's part to the lower triangle. `spread` has room for the loadings of its `gaps`.
static void add_gap_covariance(const inference *job, const row_block *block, size_t row,
                               const size_t *gaps, size_t count, double *spread, double *scatter) {
  const size_t rank = job->model.rank, size = job->data.gapped_count;
  double *mixed = spread + rank * count, *sums = mixed + rank * count;
  memset(mixed, 0, rank * count * sizeof *mixed);
  for (size_t a = 0; a < rank; a++) {
    for (size_t m = 0; m < count; m++)
      spread[a * count + m] = loading(job, job->data.gapped[gaps[m]], a);
    for (size_t b = 0; b < rank; b++) {
      kernels->add_scaled(block->covariances[packed_cell(a, b) * BLOCK + row], spread + a * count,
                          count, mixed + b * count);
    }
  }
  for (size_t m = 0; m < count; m++) {
    memset(sums, 0, (m + 1) * sizeof *sums);
    sums[m] = job->model.noise[job->data.gapped[gaps[m]]];
    for (size_t a = 0; a < rank; a++) {
      for (size_t n = 0; n <= m; n++) sums[n] += mixed[a * count + m] * spread[a * count + n];
    }
    for (size_t n = 0; n <= m; n++)
      scatter[gaps[m] * size + gaps[n]] += block->weights[row] * sums[n];
  }
}

void gap_scatter(gapped_table data, factor_model model, double *scatter, double *masses) {
  const inference job = new_inference(data, model);
  const size_t size = data.gapped_count;
  size_t *gaps = scratch(size + 1, sizeof *gaps);
  double *spread = scratch((2 * model.rank + 1) * size, sizeof *spread);
  memset(scatter, 0, size * size * sizeof *scatter);
  memset(masses, 0, size * sizeof *masses);
  for (size_t index = 0; index * BLOCK < data.x->rows; index++) {
    const span rows = nth_block(index, BLOCK, data.x->rows);
    const row_block *block = infer_block(&job, rows, 0);
    for (size_t row = 0; row < rows.count; row++) {
      size_t count = 0;
      for (size_t g = 0; g < size; g++) {
        gaps[count] = g;
        count += block->present[(g + 1) * BLOCK + row] == 0;
      }
      for (size_t m = 0; m < count; m++) masses[gaps[m]] += block->weights[row];
      if (count) add_gap_covariance(&job, block, row, gaps, count, spread, scatter);
    }
    checkpoint();
  }
  for (size_t m = 0; m < size; m++) {
    for (size_t n = 0; n < m; n++) scatter[n * size + m] = scatter[m * size + n];
  }
}
