#include "reduce/factors.h"

#include "base/scratch.h"
#include "r/bridge.h"
#include "r/routines.h"

static factor_model as_factor_model(SEXP model, size_t width) {
  SEXP loadings = field(model, "loadings");
  require(Rf_isMatrix(loadings), "loadings");
  const size_t rank = Rf_ncols(loadings);
  require(rank > 0 && rank <= MAX_SOLVED, "loadings");
  return (factor_model){rank, as_doubles(loadings, "loadings", width * rank),
                        doubles_field(model, "doubts", width * rank),
                        doubles_field(model, "noise", width)};
}

static gapped_table as_gapped_table(const table *x, SEXP weights, SEXP gapped) {
  const size_t count = Rf_xlength(gapped);
  require(x->rows > 0, "rows");
  return (gapped_table){x, as_optional_doubles(weights, "weights", x->rows),
                        as_indices(gapped, "gapped", count, x->width), count};
}

SEXP call_improve_factors(SEXP encoded, SEXP weights, SEXP gapped, SEXP model, SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded);
  const factor_model now = as_factor_model(model, x.width);
  const size_t size = now.rank + 1;
  SEXP result =
      PROTECT(new_result((const char *[]){"coefficients", "residuals", "masses", "moments", ""}));
  improve_factors(as_gapped_table(&x, weights, gapped), now,
                  doubles_field(model, "priors", now.rank),
                  (factor_step){put_matrix(result, "coefficients", x.width, size),
                                put_doubles(result, "residuals", x.width),
                                put_doubles(result, "masses", x.width),
                                put_matrix(result, "moments", size, size)});
  UNPROTECT(1);
  return result;
}

// A list with a column for each gapped feature.
SEXP call_complete_gaps(SEXP encoded, SEXP gapped, SEXP model, SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded);
  const gapped_table data = as_gapped_table(&x, R_NilValue, gapped);
  SEXP result = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)data.gapped_count));
  double **columns = scratch(data.gapped_count, sizeof(double *));
  for (size_t g = 0; g < data.gapped_count; g++) {
    columns[g] = REAL(SET_VECTOR_ELT(result, (R_xlen_t)g, new_doubles(x.rows)));
  }
  complete_gaps(data, as_factor_model(model, x.width), columns);
  UNPROTECT(1);
  return result;
}

SEXP call_gap_scatter(SEXP encoded, SEXP weights, SEXP gapped, SEXP model, SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded);
  const gapped_table data = as_gapped_table(&x, weights, gapped);
  const size_t size = data.gapped_count;
  SEXP result = PROTECT(new_result((const char *[]){"scatter", "masses", ""}));
  gap_scatter(data, as_factor_model(model, x.width), put_matrix(result, "scatter", size, size),
              put_doubles(result, "masses", size));
  UNPROTECT(1);
  return result;
}
