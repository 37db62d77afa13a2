// What dropping each term would cost a linear model of full rank, from the inverse
// of its cross-products. Dropping one updates that inverse in place of a new fit.
#ifndef OCCAM_DROPPING_H
#define OCCAM_DROPPING_H

#include "model/glm.h"

// Only the columns of terms that may still be dropped are held, term by term.
typedef struct {
  size_t count, stride;
  double *inverse, *coefficients; // the second has as much room again
} droppable;

droppable new_droppable(size_t columns);

// All the design's columns but the intercept.
void invert_design(const design *terms, const model_fit *full, droppable *out);

// The rise in the squared errors without these columns. `workspace` holds their square.
double block_drop_cost(const droppable *model, span columns, double *workspace);
static inline double drop_cost(const droppable *model, span columns, double *workspace) {
  if (columns.count != 1) return block_drop_cost(model, columns, workspace);
  const double coefficient = model->coefficients[columns.first];
  return coefficient * coefficient / model->inverse[columns.first * (model->stride + 1)];
}

// By column. Dropping several costs at least the sum of theirs. `costs` has room for the `stride`.
void least_costs(const droppable *model, double *costs, double *workspace);

// Drops the columns `dropped`, and holds on to those listed in `kept`.
void drop_columns(const droppable *from, span dropped, int *kept, size_t count, droppable *to);

#endif
