// Which of some features to keep, and how far to shrink each, all judged together on a quadratic
// model of the deviance. A feature stays if its statistic, given the others, passes its threshold.
// Its coefficient is then shrunk by a share `discount / statistic`, through a ridge of its own: the
// nonnegative garrote (Breiman 1995), found by the steps of Tipping and Faul (2003).
#ifndef OCCAM_CHOICE_H
#define OCCAM_CHOICE_H

#include <stddef.h>

// The first feature is the intercept, which always stays.
typedef struct {
  size_t count, most; // `most` may stay, besides the intercept
  const double *gram, *products; // the curvature, and its product with the unshrunk best
  const double *thresholds, *discounts;
  const double *signs; // that each coefficient must have, or 0
  double least_ridge;
} choice_problem;

// `ridges` is infinite for a feature that is left out. It gives the start, and gets the result.
void choose_features(choice_problem problem, double *ridges, double *coefficients);

#endif
