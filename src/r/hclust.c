#include "base/scratch.h"
#include "r/bridge.h"
#include "r/routines.h"
#include "trees/route.h"
#include "trees/tree.h"

static const choice linkages[] = {
    {"single", LINKAGE_SINGLE},     {"complete", LINKAGE_COMPLETE}, {"average", LINKAGE_AVERAGE},
    {"centroid", LINKAGE_CENTROID}, {"ward", LINKAGE_WARD},         {"mcquitty", LINKAGE_MCQUITTY},
    {"median", LINKAGE_MEDIAN},     {"divisive", LINKAGE_DIVISIVE}, {0}};
static const choice routes[] = {{"stored", ROUTE_STORED},     {"rounds", ROUTE_ROUNDS},
                                {"centers", ROUTE_CENTERS},   {"spanning", ROUTE_SPANNING},
                                {"divisive", ROUTE_DIVISIVE}, {0}};

// NULL if some distance is not finite, or the clusters do not fit in `room`.
SEXP call_link(SEXP source, SEXP measure, SEXP method, SEXP way, SEXP weights, SEXP room,
               SEXP job) {
  begin_job(job);
  pairwise rows = as_pairwise(source, measure);
  require(rows.count > 0, "rows");
  const size_t steps = rows.count - 1;
  double *masses = as_masses(weights, rows.count);
  SEXP result = PROTECT(new_result((const char *[]){"low", "high", "height", ""}));
  const merges out = {put_integers(result, "low", steps), put_integers(result, "high", steps),
                      put_doubles(result, "height", steps)};
  const bool linked =
      link_rows(&rows, (linkage)as_choice(method, "linkage", 0, linkages),
                (route)as_choice(way, "route", 0, routes), masses, as_size(room, "room"), out);
  if (linked) {
    count_from_one(out.low, steps);
    count_from_one(out.high, steps);
  }
  UNPROTECT(1);
  return linked ? result : R_NilValue;
}

SEXP call_describe_tree(SEXP low, SEXP high) {
  const size_t steps = Rf_xlength(low), rows = steps + 1;
  require(steps > 0, "low");
  const merges tree = {as_indices(low, "low", steps, rows), as_indices(high, "high", steps, rows),
                       NULL};
  SEXP result = PROTECT(new_result((const char *[]){"merge", "order", ""}));
  int *merge = put_integers(result, "merge", 2 * steps);
  describe_tree(tree, rows, merge, put_integers(result, "order", rows));
  UNPROTECT(1);
  return result;
}

// Each row and each earlier merge must be used once.
static const int *as_merge_matrix(SEXP merge) {
  require(TYPEOF(merge) == INTSXP && Rf_isMatrix(merge) && Rf_ncols(merge) == 2, "merge");
  const int steps = Rf_nrows(merge), *nodes = INTEGER_RO(merge);
  require(steps > 0, "merge");
  bool *used = scratch_zeroed(2 * (size_t)steps + 2, sizeof *used);
  for (size_t i = 0; i < 2 * (size_t)steps; i++) {
    const int node = nodes[i];
    require(node != 0 && node >= -steps - 1 && node <= (int)(i % steps) && !used[node + steps + 1],
            "merge");
    used[node + steps + 1] = true;
  }
  return nodes;
}

SEXP call_cut_tree(SEXP merge, SEXP k) {
  const int *nodes = as_merge_matrix(merge);
  const size_t rows = (size_t)Rf_nrows(merge) + 1;
  require(as_size(k, "k") > 0 && as_size(k, "k") <= rows, "k");
  SEXP labels = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)rows));
  cut_tree(nodes, rows, as_size(k, "k"), INTEGER(labels));
  UNPROTECT(1);
  return labels;
}

SEXP call_tree_layout(SEXP merge) {
  const int *nodes = as_merge_matrix(merge);
  const size_t steps = Rf_nrows(merge);
  SEXP result = PROTECT(new_result((const char *[]){"first", "size", "middle", ""}));
  lay_out_tree(nodes, steps + 1,
               (tree_layout){put_integers(result, "first", steps),
                             put_integers(result, "size", steps),
                             put_doubles(result, "middle", steps)});
  UNPROTECT(1);
  return result;
}
