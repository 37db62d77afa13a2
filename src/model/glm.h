// Fits of the models that some of a design's terms make up. Linear models come
// from the cross-products alone.
#ifndef OCCAM_GLM_H
#define OCCAM_GLM_H

#include "model/basis.h"
#include "model/glm_pass.h"

enum { INTERCEPT = -1, BASE_LEVEL = -2 };

typedef struct {
  size_t width, terms;
  const int *term_of; // by feature; or INTERCEPT, which is the first; or BASE_LEVEL
  const double *gram; // under the prior weights; a linear model's outcome comes last
  const glm_data *data; // NULL for a linear model
  const double *null_coefficients; // a safe start
  const mixed_features *mixed; // NULL where each feature is a column of the table
} design;

typedef struct {
  double *coefficients; // by feature: 0 if not in the model, or aliased
  double *steps; // the last change in each; NaN where it is aliased
  misfit error;
  size_t rank;
  bool converged;
} model_fit;

typedef struct fitter fitter;

fitter *new_fitter(const design *terms);
model_fit new_model_fit(const design *terms);

// At the design's `null_coefficients`. 0 for a linear model.
double starting_deviance(const fitter *solver);

// Takes the curvature at these coefficients as a guide for the fits that follow, which must
// keep to the terms that are `in`. With no `in`, all terms.
void guide_fitter(fitter *solver, const bool *in, const double *coefficients);

// `in` is by term. Starts from the nearest that it can get to the coefficients
// `near`. Unless `precise`, only the deviance is good to many digits.
void fit_model(fitter *solver, const bool *in, const double *near, bool precise, model_fit *out);

// The inverse of the last fit's curvature, for its `rank` features that are not aliased.
void invert_curvature(const fitter *solver, double *out);

#endif
