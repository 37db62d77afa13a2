// Block coordinate descent on a quadratic with a group penalty (Yuan and Lin 2006). A group's size
// is the standard deviation of what it adds to the predictor (Simon and Tibshirani 2012), so no
// unit, contrast or base level matters. Coefficient 0 is the intercept, which is free.
#ifndef OCCAM_GROUP_DESCENT_H
#define OCCAM_GROUP_DESCENT_H

#include "base/sizes.h"

// Along a group's axes its features are standardised, and its curvature is diagonal.
typedef struct {
  span at;
  double cost; // the root of its rank
  double *root; // the Cholesky factor of its covariance
  double *into, *back; // from coefficients to axes, and from axes to coefficients
  double *bends; // the curvature along each axis
} term_group;

typedef struct {
  size_t size, group_count;
  term_group *groups;
  double *curvature; // size by size
  double *slopes, *work;
} quadratic;

// Each group pays `lasso` times its cost and size, and half of `ridge` times its squared size.
typedef struct {
  double lasso, ridge;
} penalty;

quadratic new_quadratic(size_t size, const span *groups, size_t count);

// These read the `curvature`: the first as the features' cross-products under the prior weights,
// and the second whenever it has changed. Main thread only.
void standardize_groups(const quadratic *model);
void align_groups(const quadratic *model);

double penalty_at(const quadratic *model, penalty rates, const double *point);

// The least `lasso` rate that holds every group at zero, against this gradient.
double holding_rate(const quadratic *model, const double *gradient);

// Moves `point` to the minimum of the penalised quadratic that falls along `gradient` at `anchor`,
// until a sweep gains under `tolerance`. Returns the fall from the anchor, as a deviance.
double descend_groups(const quadratic *model, penalty rates, const double *anchor,
                      const double *gradient, double tolerance, double *point);

#endif
