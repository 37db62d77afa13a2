#include "model/glm_pass.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/indicators.h"

enum { BLOCK = 512, MAX_SLICES = 16 };

// A slice has several copies of the gradient, for add_by_level().
glm_workspace new_glm_workspace(const glm_data *data) {
  const size_t rows = data->x.rows, slices = size_min(blocks_of(rows, 4096), MAX_SLICES);
  const size_t size = round_up(COPIES * data->x.width + 2, 16);
  return (glm_workspace){scratch(rows, sizeof(double)),
                         scratch(rows, sizeof(double)),
                         scratch(slices * size, sizeof(double)),
                         slices,
                         size,
                         scratch(parallel_workers() * data->x.numbers * BLOCK, sizeof(double))};
}

typedef struct {
  const glm_data *data;
  const glm_workspace *workspace;
  const int *columns;
  size_t count;
  const double *coefficients;
  bool predicts, differentiates;
} pass;

static void predict_block(const pass *job, span rows, const double *block, double *eta) {
  memcpy(eta, job->data->offset + rows.first, rows.count * sizeof *eta);
  for (size_t c = 0; c < job->count; c++) {
    const column *from = job->data->x.columns + job->columns[c];
    const double *effects = job->coefficients + from->feature;
    if (!from->levels) {
      kernels->add_scaled(*effects, block + job->columns[c] * BLOCK, rows.count, eta);
      continue;
    }
    const int *codes = from->integers + rows.first;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows.count; i++) eta[i] += effects[(size_t)codes[i] - 1];
  }
}

static void add_gradient(const pass *job, span rows, const double *block, const double *scores,
                         double *gradient) {
  const size_t width = job->data->x.width;
  for (size_t c = 0; c < job->count; c++) {
    const column *from = job->data->x.columns + job->columns[c];
    double *sums = gradient + from->feature;
    if (from->levels) {
      add_by_level(from->integers + rows.first, NULL, 0, scores, rows.count, sums, width);
    } else {
      *sums += kernels->dot(block + job->columns[c] * BLOCK, scores, rows.count);
    }
  }
}

static void pass_slice(void *context, size_t slice, int worker) {
  const pass *job = context;
  const glm_data *data = job->data;
  const glm_workspace *workspace = job->workspace;
  const span all = nth_block(slice, blocks_of(data->x.rows, workspace->slices), data->x.rows);
  double *part = memset(workspace->parts + slice * workspace->part_size, 0,
                        workspace->part_size * sizeof(double));
  double *block = workspace->blocks + worker * data->x.numbers * BLOCK,
         *totals = part + COPIES * data->x.width;
  for (size_t first = all.first; first < span_end(all); first += BLOCK) {
    const span rows = span_from(first, BLOCK, all);
    double *eta = workspace->eta + first;
    for (size_t c = 0; c < job->count && (size_t)job->columns[c] < data->x.numbers; c++) {
      table_read(&data->x, data->x.columns[job->columns[c]].feature, rows,
                 block + job->columns[c] * BLOCK);
    }
    if (job->predicts) predict_block(job, rows, block, eta);
    if (job->predicts && job->differentiates) {
      const misfit found =
          kernels->glm_terms(data->family, data->link, data->y + first, data->weights + first,
                             rows.count, eta, workspace->roots + first);
      totals[0] += found.deviance;
      totals[1] += found.pearson;
    }
    if (job->differentiates) add_gradient(job, rows, block, eta, part);
  }
}

misfit glm_pass(const glm_data *data, const glm_workspace *workspace, const int *columns,
                size_t count, const double *coefficients) {
  const size_t width = data->x.width;
  const double work = (double)(data->x.rows * (count + 8));
  pass job = {data, workspace, columns, count, coefficients, true, !data->other_family};
  parallel_for(workspace->slices, work, pass_slice, &job);
  misfit other = {0, 0};
  if (data->other_family) {
    other = data->other_family(data->context, workspace->eta, workspace->roots);
    job.predicts = false;
    job.differentiates = true;
    parallel_for(workspace->slices, work, pass_slice, &job);
  }
  for (size_t slice = 1; slice < workspace->slices; slice++)
    kernels->add_scaled(1, workspace->parts + slice * workspace->part_size, workspace->part_size,
                        workspace->parts);
  for (size_t copy = 1; copy < COPIES; copy++)
    kernels->add_scaled(1, workspace->parts + copy * width, width, workspace->parts);
  return data->other_family
             ? other
             : (misfit){workspace->parts[COPIES * width], workspace->parts[COPIES * width + 1]};
}
