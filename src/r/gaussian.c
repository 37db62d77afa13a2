#include "model/gaussian.h"

#include "r/bridge.h"
#include "r/routines.h"

// `matrices` is how many scatter matrices to give: none, one pooled, or one a class.
SEXP call_class_moments(SEXP encoded, SEXP labels, SEXP count, SEXP weights, SEXP matrices,
                        SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded);
  const size_t classes = as_size(count, "count"), wanted = as_size(matrices, "matrices");
  require(wanted <= 1 || wanted == classes, "matrices");
  SEXP result = PROTECT(new_result((const char *[]){"means", "freedom", "scatter", ""}));
  const class_moments out = {
      put_matrix(result, "means", x.width, classes), put_doubles(result, "freedom", classes),
      wanted ? put_doubles(result, "scatter", x.width * x.width * wanted) : NULL, wanted == 1};
  measure_classes(&x, as_indices(labels, "labels", x.rows, classes), classes,
                  as_optional_doubles(weights, "weights", x.rows), out);
  UNPROTECT(1);
  return result;
}

SEXP call_posteriors(SEXP encoded, SEXP model, SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded);
  const size_t classes = Rf_xlength(field(model, "constants")), rank = size_field(model, "rank");
  require(classes > 0 && rank > 0, "model");
  const discriminants parts = {classes, rank,
                               doubles_field(model, "transforms", x.width * rank * classes),
                               optional_doubles_field(model, "offsets", rank * classes),
                               doubles_field(model, "constants", classes)};
  SEXP result = PROTECT(new_matrix(x.rows, classes));
  find_posteriors(&x, parts, REAL(result));
  UNPROTECT(1);
  return result;
}
