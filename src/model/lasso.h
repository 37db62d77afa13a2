// The path of a group lasso, or elastic net, with its cross-validation. With a single column in
// each group, its objective and its penalties are glmnet's (Friedman, Hastie and Tibshirani 2010).
#ifndef OCCAM_LASSO_H
#define OCCAM_LASSO_H

#include "model/fold_pass.h"

typedef struct {
  folded_data data;
  const span *groups; // of the coefficients
  size_t group_count;
  bool linear;
  double intercept; // a safe start
  double alpha;
  // If `relative`, the penalties are shares of the least that keeps every group out, and the path
  // ends once the fit stops improving.
  const double *lambdas;
  size_t lambda_count;
  bool relative;
} lasso_problem;

// Each has a column, or an entry, for each penalty.
typedef struct {
  double *lambdas, *coefficients;
  double *held_out; // each fold's deviance
  int *converged;
} lasso_path;

// Returns how many penalties the path has.
size_t fit_lasso(const lasso_problem *problem, lasso_path out);

#endif
