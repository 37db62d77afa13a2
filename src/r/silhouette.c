#include "medoids/silhouette.h"

#include "r/bridge.h"
#include "r/routines.h"

SEXP call_cluster_gaps(SEXP source, SEXP measure, SEXP labels, SEXP k, SEXP weights, SEXP job) {
  begin_job(job);
  const pairwise rows = as_pairwise(source, measure);
  const size_t count = rows.count;
  SEXP result = PROTECT(new_result(
      (const char *[]){"own", "own_squares", "other", "neighbor", "farthest", "nearest", ""}));
  const cluster_gaps out = {
      put_doubles(result, "own", count),      put_doubles(result, "own_squares", count),
      put_doubles(result, "other", count),    put_integers(result, "neighbor", count),
      put_doubles(result, "farthest", count), put_doubles(result, "nearest", count)};
  measure_clusters(&rows, as_indices(labels, "labels", count, as_size(k, "k")), as_size(k, "k"),
                   as_optional_doubles(weights, "weights", count), out);
  count_from_one(out.neighbor, count);
  UNPROTECT(1);
  return result;
}
