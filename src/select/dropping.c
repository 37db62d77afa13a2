#include "select/dropping.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "linalg/cholesky.h"

droppable new_droppable(size_t columns) {
  const size_t stride = round_up(columns, 8);
  return (droppable){0, stride, scratch_zeroed(stride * columns, sizeof(double)),
                     scratch(2 * stride, sizeof(double))};
}

void invert_design(const design *terms, const model_fit *full, droppable *out) {
  int *features = scratch(terms->width, sizeof *features);
  size_t size = 0;
  for (size_t j = 0; j < terms->width; j++) {
    if (terms->term_of[j] != BASE_LEVEL) features[size++] = (int)j;
  }
  double *factor = scratch(size * (size + 1), sizeof *factor), *column = factor + size * size;
  for (size_t j = 0; j < size; j++) {
    for (size_t i = 0; i <= j; i++)
      factor[i + j * size] = terms->gram[features[i] + features[j] * (terms->width + 1)];
  }
  cholesky(factor, size, size, 0);
  out->count = size - 1;
  for (size_t j = 1; j < size; j++) {
    memset(column, 0, size * sizeof *column);
    column[j] = 1;
    solve_cholesky(factor, size, size, column);
    memcpy(out->inverse + (j - 1) * out->stride, column + 1, out->count * sizeof *column);
    out->coefficients[j - 1] = full->coefficients[features[j]];
  }
}

double block_drop_cost(const droppable *model, span columns, double *workspace) {
  const size_t size = columns.count;
  const double *block = model->inverse + columns.first * (model->stride + 1),
               *own = model->coefficients + columns.first;
  for (size_t j = 0; j < size; j++)
    memcpy(workspace + j * size, block + j * model->stride, (j + 1) * sizeof *workspace);
  double *scaled = memcpy(workspace + size * size, own, size * sizeof *workspace);
  cholesky(workspace, size, size, 0);
  solve_forward(workspace, size, size, scaled);
  return kernels->dot(scaled, scaled, size);
}

// A symmetric matrix is at most the diagonal of its rows' absolute sums (Gershgorin). It is scaled
// to a unit diagonal first.
void least_costs(const droppable *model, double *costs, double *workspace) {
  const size_t count = model->count;
  for (size_t j = 0; j < count; j++) workspace[j] = 1 / model->inverse[j * (model->stride + 1)];
  kernels->take_roots(workspace, count);
  kernels->sum_magnitudes(model->inverse, model->stride, count, workspace, costs);
  for (size_t j = 0; j < count; j++)
    costs[j] = model->coefficients[j] * model->coefficients[j] * workspace[j] / costs[j];
}

// Copies the rows and columns `kept`, less what column `pivot` explains of them.
static void sweep_out(const droppable *from, size_t pivot, const int *kept, size_t count,
                      droppable *to) {
  const double *column = from->inverse + pivot * from->stride, inverse = 1 / column[pivot];
  const double coefficient = from->coefficients[pivot] * inverse;
  double *links = to->coefficients + to->stride;
  for (size_t i = 0; i < count; i++) links[i] = column[kept[i]];
  for (size_t j = 0; j < count; j++) {
    const double *source = from->inverse + kept[j] * from->stride;
    const double share = links[j] * inverse;
    for (size_t i = 0; i <= j; i++) {
      to->inverse[i + j * to->stride] = to->inverse[j + i * to->stride] =
          source[kept[i]] - share * links[i];
    }
    to->coefficients[j] = from->coefficients[kept[j]] - coefficient * links[j];
  }
  to->count = count;
}

// The dropped columns go last, and are swept out from the end.
void drop_columns(const droppable *from, span dropped, int *kept, size_t count, droppable *to) {
  size_t size = count;
  for (size_t j = dropped.first; j + 1 < span_end(dropped); j++) kept[size++] = (int)j;
  sweep_out(from, span_end(dropped) - 1, kept, size, to);
  for (size_t j = 0; size > count && j < size; j++) kept[j] = (int)j;
  while (size-- > count) sweep_out(to, size, kept, size, to);
}
