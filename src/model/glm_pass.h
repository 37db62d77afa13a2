// One pass over a GLM's rows. Factors stay codes: their part in the linear
// predictor is a look-up, and their part in the gradient a sum by level.
#ifndef OCCAM_GLM_PASS_H
#define OCCAM_GLM_PASS_H

#include "linalg/table.h"
#include "simd/kernels.h"

typedef struct {
  table x; // its numbers may be centred and scaled, and its indicators are plain
  const double *y, *weights, *offset;
  glm_family family;
  glm_link link;
  // In place of the two above: does what the glm_terms() kernel does, for all rows.
  misfit (*other_family)(void *context, double *eta, double *roots);
  void *context;
} glm_data;

typedef struct {
  double *eta, *roots; // by row
  double *parts; // by slice: a gradient and a misfit
  size_t slices, part_size;
  double *blocks; // by worker
} glm_workspace;

glm_workspace new_glm_workspace(const glm_data *data);

// `columns` lists those of the table that are in the model. Leaves the gradient,
// by feature, at the start of `parts`.
misfit glm_pass(const glm_data *data, const glm_workspace *workspace, const int *columns,
                size_t count, const double *coefficients);

#endif
