#include "select/dropping.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "linalg/cholesky.h"

droppable new_droppable(size_t columns) {
  const size_t stride = round_up(columns, 8);
  return (droppable){0, stride, scratch(stride * columns, sizeof(double)),
                     scratch(stride, sizeof(double))};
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

double drop_cost(const droppable *model, span columns, double *room) {
  const size_t size = columns.count;
  const double *block = model->inverse + columns.first * (model->stride + 1),
               *own = model->coefficients + columns.first;
  if (size == 1) return *own * *own / *block;
  for (size_t j = 0; j < size; j++)
    memcpy(room + j * size, block + j * model->stride, (j + 1) * sizeof *room);
  double *scaled = memcpy(room + size * size, own, size * sizeof *room);
  cholesky(room, size, size, 0);
  solve_forward(room, size, size, scaled);
  return kernels->dot(scaled, scaled, size);
}

// Eigenvalues that average 1 and have this sum of squares lie within that of 1.
double coupling_bound(const droppable *model, double *room) {
  double squares = 0;
  for (size_t j = 0; j < model->count; j++) {
    const double *column = model->inverse + j * model->stride;
    room[j] = 1 / column[j];
    squares += room[j] * kernels->sum_deviations(column, room, j, 0, 1, true);
  }
  return 1 + sqrt(2 * squares);
}

// The dropped columns go last, and are swept out from the end.
void drop_columns(const droppable *from, span dropped, int *kept, size_t count, droppable *to) {
  size_t size = count;
  for (size_t j = dropped.first; j < span_end(dropped); j++) kept[size++] = (int)j;
  for (size_t j = 0; j < size; j++) {
    const double *column = from->inverse + kept[j] * from->stride;
    for (size_t i = 0; i < size; i++) to->inverse[i + j * to->stride] = column[kept[i]];
    to->coefficients[j] = from->coefficients[kept[j]];
  }
  while (size-- > count) {
    const double *pivot = to->inverse + size * to->stride, inverse = 1 / pivot[size];
    for (size_t j = 0; j < size; j++)
      kernels->add_scaled(-pivot[j] * inverse, pivot, size, to->inverse + j * to->stride);
    kernels->add_scaled(-to->coefficients[size] * inverse, pivot, size, to->coefficients);
  }
  to->count = count;
}
