#include "model/lasso.h"

#include "base/scratch.h"
#include "r/bridge.h"
#include "r/routines.h"

static const glm_data *as_folds(SEXP folds) {
  const size_t count = Rf_xlength(folds);
  require(TYPEOF(folds) == VECSXP && count > 1, "folds");
  glm_data *data = scratch(count, sizeof *data);
  for (size_t f = 0; f < count; f++) {
    SEXP fold = VECTOR_ELT(folds, (R_xlen_t)f);
    data[f] = as_glm_data(fold, field(fold, "table"));
    require(data[f].x.width == data->x.width && data[f].x.numbers == data->x.numbers, "folds");
  }
  return data;
}

// Each of the `folds` has its rows' table and family, as a problem does. The request's `widths`
// divide its `features`, after the intercept, into groups.
SEXP call_lasso(SEXP folds, SEXP request, SEXP job) {
  begin_job(job);
  const glm_data *data = as_folds(folds);
  const size_t size = Rf_xlength(field(request, "features")),
               count = Rf_xlength(field(request, "widths")),
               lambdas = Rf_xlength(field(request, "lambda"));
  const int *widths = integers_field(request, "widths", count);
  span *groups = scratch(count, sizeof *groups);
  for (size_t g = 0, first = 1; g < count; first += widths[g++]) {
    require(widths[g] > 0 && first + widths[g] <= size, "widths");
    groups[g] = (span){first, widths[g]};
  }
  const lasso_problem problem = {
      .data = {data, Rf_xlength(folds),
               as_indices(field(request, "features"), "features", size, data->x.width), size},
      .groups = groups,
      .group_count = count,
      .linear = Rf_asLogical(field(request, "linear")),
      .intercept = Rf_asReal(field(request, "intercept")),
      .alpha = Rf_asReal(field(request, "alpha")),
      .lambdas = doubles_field(request, "lambda", lambdas),
      .lambda_count = lambdas,
      .relative = Rf_asLogical(field(request, "relative"))};
  SEXP result = PROTECT(
      new_result((const char *[]){"lambda", "coefficients", "held_out", "converged", "count", ""}));
  const lasso_path path = {put_doubles(result, "lambda", lambdas),
                           put_matrix(result, "coefficients", size, lambdas),
                           put_matrix(result, "held_out", problem.data.count, lambdas),
                           put_integers(result, "converged", lambdas)};
  put_number(result, "count", (double)fit_lasso(&problem, path));
  UNPROTECT(1);
  return result;
}
