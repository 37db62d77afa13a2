#include "model/fold_pass.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/products.h"

enum { MAX_SLICES = 16 };

typedef struct {
  size_t fold;
  span rows;
} block;

// Models come in tiles, each with a row of the kernel's width for each feature. A slice's part has
// two more rows, of its own and its held-out deviances.
struct fold_pass {
  folded_data data;
  size_t width, tiles, tile_size;
  block *blocks;
  size_t block_count, slices;
  double *tiled, *parts;
  double *numbers; // by worker
  int *columns;
  size_t column_count;
  double *point;
};

fold_pass *new_fold_pass(const folded_data *data) {
  const table *x = &data->folds->x;
  fold_pass *pass = scratch_zeroed(1, sizeof *pass);
  pass->data = *data;
  pass->width = x->width;
  pass->tiles = blocks_of(data->count + 1, kernels->model_tile);
  pass->tile_size = (x->width + 2) * kernels->model_tile;
  size_t blocks = 0;
  for (size_t f = 0; f < data->count; f++) blocks += blocks_of(data->folds[f].x.rows, MODEL_ROWS);
  pass->blocks = scratch(blocks, sizeof(block));
  for (size_t f = 0; f < data->count; f++) {
    const size_t rows = data->folds[f].x.rows;
    for (size_t b = 0; b < blocks_of(rows, MODEL_ROWS); b++)
      pass->blocks[pass->block_count++] = (block){f, nth_block(b, MODEL_ROWS, rows)};
  }
  pass->slices = size_min(blocks_of(blocks, 16), MAX_SLICES);
  pass->tiled = scratch_zeroed(pass->tiles * pass->tile_size, sizeof(double));
  pass->parts = scratch(pass->slices * pass->tiles * pass->tile_size, sizeof(double));
  pass->numbers = scratch(parallel_workers() * x->numbers * MODEL_ROWS, sizeof(double));
  pass->column_count = x->numbers + x->factors;
  pass->columns = scratch(pass->column_count, sizeof(int));
  for (size_t c = 0; c < pass->column_count; c++) pass->columns[c] = (int)c;
  pass->point = scratch_zeroed(x->width, sizeof(double));
  return pass;
}

static size_t tiled_place(const fold_pass *pass, size_t feature, size_t model) {
  const size_t tile = kernels->model_tile;
  return model / tile * pass->tile_size + feature * tile + model % tile;
}

static model_column block_column(const table *x, const column *from, span rows,
                                 const double *numbers) {
  if (from->levels) return (model_column){from->integers + rows.first, NULL, rows.count};
  return (model_column){NULL, numbers + (from - x->columns) * MODEL_ROWS, rows.count};
}

static void pass_block(const fold_pass *pass, block at, double *numbers, double *part) {
  const glm_data *data = pass->data.folds + at.fold;
  const table *x = &data->x;
  const size_t tile = kernels->model_tile, first = at.rows.first;
  for (size_t c = 0; c < x->numbers; c++)
    table_read(x, x->columns[c].feature, at.rows, numbers + c * MODEL_ROWS);
  for (size_t t = 0; t < pass->tiles; t++, part += pass->tile_size) {
    const double *coefficients = pass->tiled + t * pass->tile_size;
    _Alignas(64) double eta[MODEL_ROWS * MAX_MODEL_TILE];
    double deviances[MAX_MODEL_TILE];
    kernels->start_models(data->offset + first, at.rows.count, eta);
    for (const column *from = x->columns; from < x->columns + pass->column_count; from++) {
      kernels->predict_models(block_column(x, from, at.rows, numbers),
                              coefficients + from->feature * tile, eta);
    }
    kernels->score_models(data->family, data->link, data->y + first, data->weights + first,
                          at.rows.count, eta, deviances);
    for (size_t lane = 0; lane < tile; lane++) {
      const bool held_out = t * tile + lane == at.fold + 1;
      part[(x->width + held_out) * tile + lane] += deviances[lane];
      for (size_t i = 0; held_out && i < at.rows.count; i++) eta[i * tile + lane] = 0;
    }
    for (const column *from = x->columns; from < x->columns + pass->column_count; from++) {
      kernels->sum_scores(block_column(x, from, at.rows, numbers), eta,
                          part + from->feature * tile);
    }
  }
}

static void pass_slice(void *context, size_t slice, int worker) {
  const fold_pass *pass = context;
  const size_t size = pass->tiles * pass->tile_size;
  double *part = memset(pass->parts + slice * size, 0, size * sizeof *part);
  double *numbers = pass->numbers + worker * pass->data.folds->x.numbers * MODEL_ROWS;
  const size_t end = (slice + 1) * pass->block_count / pass->slices;
  for (size_t b = slice * pass->block_count / pass->slices; b < end; b++)
    pass_block(pass, pass->blocks[b], numbers, part);
}

static void run_side_by_side(const fold_pass *pass, const double *coefficients, fold_sums out) {
  const size_t size = pass->data.size, models = pass->data.count + 1;
  const size_t part = pass->tiles * pass->tile_size;
  for (size_t m = 0; m < models; m++) {
    for (size_t j = 0; j < size; j++)
      pass->tiled[tiled_place(pass, pass->data.features[j], m)] = coefficients[j + m * size];
  }
  const size_t work = pass->block_count * MODEL_ROWS * (pass->column_count + 8) * models;
  parallel_for(pass->slices, (double)work, pass_slice, (void *)pass);
  for (size_t slice = 1; slice < pass->slices; slice++)
    kernels->add_scaled(1, pass->parts + slice * part, part, pass->parts);
  for (size_t m = 0; m < models; m++) {
    for (size_t j = 0; j < size; j++)
      out.gradients[j + m * size] = pass->parts[tiled_place(pass, pass->data.features[j], m)];
    out.deviances[m] = pass->parts[tiled_place(pass, pass->width, m)];
    out.held_out[m] = pass->parts[tiled_place(pass, pass->width + 1, m)];
  }
}

static double pass_one(const fold_pass *pass, const glm_data *fold, const glm_workspace *workspace,
                       const double *coefficients) {
  for (size_t j = 0; j < pass->data.size; j++)
    pass->point[pass->data.features[j]] = coefficients[j];
  return glm_pass(fold, workspace, pass->columns, pass->column_count, pass->point).deviance;
}

// For a family that only R knows.
static void run_one_by_one(const fold_pass *pass, const double *coefficients, fold_sums out) {
  const size_t size = pass->data.size, models = pass->data.count + 1;
  memset(out.gradients, 0, size * models * sizeof(double));
  memset(out.deviances, 0, models * sizeof(double));
  out.held_out[0] = 0;
  for (size_t f = 0; f < pass->data.count; f++) {
    const void *mark = scratch_mark();
    const glm_workspace workspace = new_glm_workspace(pass->data.folds + f);
    for (size_t m = 0; m < models; m++) {
      const double deviance =
          pass_one(pass, pass->data.folds + f, &workspace, coefficients + m * size);
      if (m == f + 1) {
        out.held_out[m] = deviance;
        continue;
      }
      out.deviances[m] += deviance;
      for (size_t j = 0; j < size; j++)
        out.gradients[j + m * size] += workspace.parts[pass->data.features[j]];
    }
    scratch_release(mark);
  }
}

void run_fold_pass(const fold_pass *pass, const double *coefficients, fold_sums out) {
  (pass->data.folds->other_family ? run_one_by_one : run_side_by_side)(pass, coefficients, out);
}

static bool is_canonical(const glm_data *data) {
  return (data->family.variance == VARIANCE_POISSON && data->link == LINK_LOG) ||
         (data->family.variance == VARIANCE_BINOMIAL && data->link == LINK_LOGIT);
}

// Leaves the root of each row's curvature. Fisher's expected one can be far too small at a large
// claim, and steps then overshoot. So the observed one is taken, by a nudge of the intercept.
static void weigh_rows(const fold_pass *pass, const glm_data *data, const glm_workspace *workspace,
                       const double *coefficients) {
  const double deviance = pass_one(pass, data, workspace, coefficients);
  if (is_canonical(data)) return;
  const size_t rows = data->x.rows;
  double *roots = workspace->roots;
  const double nudge = 1e-6 * sqrt(deviance / kernels->dot(roots, roots, rows));
  const glm_workspace nudged = new_glm_workspace(data);
  pass->point[pass->data.features[0]] += nudge;
  glm_pass(data, &nudged, pass->columns, pass->column_count, pass->point);
  for (size_t i = 0; nudge > 0 && i < rows; i++) {
    const double observed = (workspace->eta[i] - nudged.eta[i]) / nudge;
    if (isfinite(observed)) roots[i] = sqrt(real_max(observed, 0.01 * roots[i] * roots[i]));
  }
}

void fold_products(const fold_pass *pass, size_t fold, const double *coefficients, double *out) {
  const void *mark = scratch_mark();
  const glm_data *data = pass->data.folds + fold;
  const glm_workspace workspace = new_glm_workspace(data);
  if (coefficients) {
    weigh_rows(pass, data, &workspace, coefficients);
  } else {
    for (size_t i = 0; i < data->x.rows; i++) workspace.roots[i] = sqrt(data->weights[i]);
  }
  table weighted = data->x;
  weighted.row_scale = workspace.roots;
  double *all = scratch(pass->width * pass->width, sizeof *all);
  table_cross(&weighted, &weighted, all);
  const int *features = pass->data.features;
  for (size_t j = 0; j < pass->data.size; j++) {
    for (size_t i = 0; i < pass->data.size; i++)
      *out++ = all[features[i] + features[j] * pass->width];
  }
  scratch_release(mark);
}
