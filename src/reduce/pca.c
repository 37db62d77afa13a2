#include "reduce/pca.h"

#include <math.h>
#include <string.h>

#include "base/threads.h"
#include "simd/kernels.h"

static const double NEAR_TIE = 1e-6;

double orient_component(double *loadings, size_t count) {
  value_range range = {0, 0};
  kernels->extend_range(loadings, count, &range);
  const double large = (1 - NEAR_TIE) * real_max(range.high, -range.low);
  size_t lead = 0;
  while (lead + 1 < count && fabs(loadings[lead]) < large) lead++;
  if (loadings[lead] >= 0) return 1;
  kernels->standardize(loadings, count, 0, -1, loadings);
  return -1;
}

typedef struct {
  const table *x;
  singular_system system;
  double *loadings, *scores; // no scores, if they have to be projected
} finishing;

static void finish_component(void *context, size_t index, int worker) {
  (void)worker;
  const finishing *job = context;
  const size_t rows = job->x->rows, width = job->x->width;
  double *loadings = job->loadings + index * width;
  if (job->system.wide) {
    kernels->standardize(loadings, width, 0, sqrt(kernels->dot(loadings, loadings, width)),
                         loadings);
  }
  const double length = orient_component(loadings, width) * job->system.values[index];
  for (size_t i = index * rows; job->scores && i < (index + 1) * rows; i++) {
    job->scores[i] = job->system.vectors[i] * length;
  }
}

void principal_components(const operand *x, const operand *weighted, singular_system system,
                          size_t rank, double *loadings, double *scores) {
  if (system.wide) {
    multiply(weighted, true, system.vectors, rank, loadings);
  } else {
    memcpy(loadings, system.vectors, x->x.width * rank * sizeof *loadings);
  }
  const bool scores_known = system.wide && system.complete && !weighted->x.row_scale;
  finishing job = {&x->x, system, loadings, scores_known ? scores : NULL};
  parallel_for(rank, (double)(rank * x->x.width), finish_component, &job);
  if (!scores_known) multiply(x, false, loadings, rank, scores);
}
