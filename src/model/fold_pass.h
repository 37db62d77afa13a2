// Passes over a GLM's rows for all the models of a cross-validation at once. Model 0 has every row,
// and model f + 1 leaves out fold f. They lie side by side in vectors, so that one look-up of a
// level serves them all.
#ifndef OCCAM_FOLD_PASS_H
#define OCCAM_FOLD_PASS_H

#include "model/glm_pass.h"

typedef struct {
  const glm_data *folds; // with the same columns
  size_t count;
  const int *features; // those that have coefficients: the intercept, and then the terms in turn
  size_t size;
} folded_data;

// Each has a column, or an entry, for each model.
typedef struct {
  double *gradients, *deviances; // over the model's own rows
  double *held_out; // the deviance of its fold
} fold_sums;

typedef struct fold_pass fold_pass;

fold_pass *new_fold_pass(const folded_data *data);
void run_fold_pass(const fold_pass *pass, const double *coefficients, fold_sums out);

// The cross-products of one fold's features, under the rows' curvatures at these coefficients.
// With none, under the prior weights.
void fold_products(const fold_pass *pass, size_t fold, const double *coefficients, double *out);

#endif
