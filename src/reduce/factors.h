// A low-rank model of a table with gaps. A row is the loadings times its own standard normal
// factors, plus noise of a different size in each feature. The loadings have a normal prior, and
// the fit is variational (Ilin and Raiko 2010). R/pca-gaps.R alternates these passes with the
// choice of that prior.
#ifndef OCCAM_FACTORS_H
#define OCCAM_FACTORS_H

#include "linalg/table.h"

typedef struct {
  size_t rank; // up to MAX_SOLVED
  const double *loadings, *doubts; // features by rank: each loading, and its variance
  const double *noise; // by feature: a variance
} factor_model;

// The table is centred and scaled as the model is. Only the `gapped` features, which are numbers,
// may have gaps.
typedef struct {
  const table *x;
  const double *weights; // or NULL
  const int *gapped;
  size_t gapped_count;
} gapped_table;

typedef struct {
  double *coefficients; // features by rank + 1: the loadings, then a shift of the centre
  double *residuals, *masses; // by feature, over its observed cells: the squared error, the weight
  double *moments; // rank + 1 squared: the sums of products of the factors and a constant
} factor_step;

// Infers each row's factors, and regresses each feature on them. `priors` are the variances of
// each factor's loadings.
void improve_factors(gapped_table data, factor_model model, const double *priors, factor_step out);

// Copies each gapped feature to its one of `columns`, in original units, with each gap at its
// expected value.
void complete_gaps(gapped_table data, factor_model model, double *const *columns);

// The weighted sum over rows of the covariance of their gaps, given their other cells. It has a row
// and a column for each gapped feature. `masses` gets the weight of each one's gaps.
void gap_scatter(gapped_table data, factor_model model, double *scatter, double *masses);

#endif
