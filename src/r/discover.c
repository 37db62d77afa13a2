// The atoms and features are as R/discover-features.R describes them.
#include <string.h>

#include "base/scratch.h"
#include "discover/choice.h"
#include "discover/proposals.h"
#include "r/bridge.h"
#include "r/routines.h"

static feature_source as_source(SEXP data) {
  const table x = as_table(data);
  const size_t count = x.numbers + x.factors;
  column *columns = scratch(count, sizeof *columns);
  for (size_t j = 0, first = 0; j < count; first += size_max(columns[j++].levels, 1)) {
    columns[j] = *x.source[first];
  }
  return (feature_source){x.rows, count, columns, doubles_field(data, "fills", count),
                          doubles_field(data, "shifts", count)};
}

typedef struct {
  const atom *each;
  size_t count;
} atom_list;

static atom_list as_atoms(SEXP atoms, feature_source source) {
  const size_t count = Rf_xlength(field(atoms, "column"));
  const int *columns = as_indices(field(atoms, "column"), "column", count, source.count);
  const int *kinds = as_indices(field(atoms, "kind"), "kind", count, ATOM_GROUP + 1);
  const double *lower = doubles_field(atoms, "lower", count),
               *upper = doubles_field(atoms, "upper", count);
  SEXP members = field(atoms, "members");
  require(TYPEOF(members) == VECSXP && (size_t)XLENGTH(members) == count, "members");
  atom *each = scratch(count, sizeof *each);
  for (size_t a = 0; a < count; a++) {
    SEXP marks = VECTOR_ELT(members, (R_xlen_t)a);
    const size_t levels = source.columns[columns[a]].levels;
    require((kinds[a] == ATOM_GROUP) == (levels > 0), "kind");
    each[a] = (atom){(atom_kind)kinds[a],
                     columns[a],
                     lower[a],
                     upper[a],
                     levels ? as_doubles(marks, "members", levels + 1) : NULL,
                     0};
    for (size_t code = 0; levels > 0 && levels < 64 && code <= levels; code++) {
      each[a].bits |= (uint64_t)(each[a].members[code] != 0) << code;
    }
  }
  return (atom_list){each, count};
}

static feature_set as_features(SEXP parts, atom_list atoms, feature_source source) {
  require(Rf_isMatrix(parts), "parts");
  const size_t count = Rf_nrows(parts);
  const int *numbers = as_integers(parts, "parts", count * MAX_DEGREE);
  feature *features = scratch_zeroed(count, sizeof *features);
  for (size_t i = 0; i < count * MAX_DEGREE; i++) {
    require((size_t)numbers[i] <= atoms.count, "parts");
    feature *own = features + i % count;
    if (numbers[i] > 0) own->atoms[own->count++] = atoms.each + numbers[i] - 1;
  }
  return (feature_set){source, features, count};
}

static feature_set as_feature_set(SEXP data, SEXP atoms, SEXP parts) {
  const feature_source source = as_source(data);
  return as_features(parts, as_atoms(atoms, source), source);
}

SEXP call_feature_values(SEXP data, SEXP atoms, SEXP parts, SEXP job) {
  begin_job(job);
  const feature_set set = as_feature_set(data, atoms, parts);
  SEXP result = PROTECT(new_matrix(set.source.rows, set.count));
  store_features(set, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP call_feature_sums(SEXP data, SEXP atoms, SEXP parts, SEXP coefficients, SEXP offset,
                       SEXP job) {
  begin_job(job);
  const feature_set set = as_feature_set(data, atoms, parts);
  const double *start = as_doubles(offset, "offset", set.source.rows);
  SEXP result = PROTECT(new_doubles(set.source.rows));
  if (set.source.rows) memcpy(REAL(result), start, set.source.rows * sizeof *start);
  add_features(set, as_doubles(coefficients, "coefficients", set.count), REAL(result));
  UNPROTECT(1);
  return result;
}

// `working` has each row's `scores` and `weights`. With a `size` of 0, there is no gram.
SEXP call_feature_moments(SEXP data, SEXP atoms, SEXP parts, SEXP working, SEXP size, SEXP job) {
  begin_job(job);
  const feature_set set = as_feature_set(data, atoms, parts);
  SEXP result = PROTECT(new_result((const char *[]){"gradient", "gram", "step", ""}));
  feature_gradient(set, doubles_field(working, "scores", set.source.rows),
                   put_doubles(result, "gradient", set.count));
  if (as_size(size, "size") > 0) {
    put_number(result, "step",
               feature_gram(set, doubles_field(working, "weights", set.source.rows),
                            as_size(size, "size"),
                            put_matrix(result, "gram", set.count, set.count)));
  }
  UNPROTECT(1);
  return result;
}

// The bins are R's own, made for this call's table, so their codes are not checked again.
static binned_column as_binned(SEXP bins, size_t index, feature_source source) {
  const size_t levels = source.columns[index].levels;
  if (levels) return (binned_column){.index = index, .bins = levels + 1};
  const size_t count = Rf_xlength(field(bins, "edges")) - 1;
  SEXP codes = field(bins, "codes");
  require(TYPEOF(codes) == RAWSXP && (size_t)XLENGTH(codes) == source.rows && count >= 2 &&
              count <= MAX_NUMBER_BINS,
          "codes");
  const int *stops = as_indices(field(bins, "stops"), "stops", 2, count + 1);
  require(stops[0] < stops[1], "stops");
  return (binned_column){index,
                         count,
                         RAW(codes),
                         doubles_field(bins, "edges", count + 1),
                         {optional_doubles_field(bins, "places", count),
                          optional_doubles_field(bins, "log_places", count)},
                         {optional_doubles_field(bins, "knots", count + 1),
                          optional_doubles_field(bins, "log_knots", count + 1)},
                         {stops[0], stops[1]},
                         size_field(bins, "steps"),
                         size_field(bins, "bands"),
                         true,
                         Rf_asInteger(field(bins, "direction"))};
}

// The `most` proposals of the greatest merit, best first.
static SEXP proposals_as_list(const proposal *found, size_t count, size_t most,
                              const binned_column *columns) {
  double *keys = scratch(count, sizeof *keys);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    keys[i] = -found[i].merit;
    kept += found[i].merit > 0 && kept < most;
  }
  const int *order = sort_order(keys, count);
  SEXP result = PROTECT(new_result((const char *[]){"members", "parent", "column", "kind", "lower",
                                                    "upper", "price", "bias", "merit", ""}));
  SEXP members = SET_VECTOR_ELT(result, 0, Rf_allocVector(VECSXP, (R_xlen_t)kept));
  int *parent = put_integers(result, "parent", kept),
      *column = put_integers(result, "column", kept), *kind = put_integers(result, "kind", kept);
  double *lower = put_doubles(result, "lower", kept), *upper = put_doubles(result, "upper", kept),
         *price = put_doubles(result, "price", kept), *bias = put_doubles(result, "bias", kept),
         *merit = put_doubles(result, "merit", kept);
  for (size_t i = 0; i < kept; i++) {
    const proposal *own = found + order[i];
    const atom shape = own->found.shape;
    parent[i] = own->parent + 1;
    column[i] = (int)shape.column + 1;
    kind[i] = (int)shape.kind + 1;
    lower[i] = shape.lower;
    upper[i] = shape.upper;
    price[i] = own->found.price;
    bias[i] = own->found.bias;
    merit[i] = own->merit;
    const size_t marks = shape.members ? columns[shape.column].bins : 0;
    SEXP group = SET_VECTOR_ELT(members, (R_xlen_t)i, new_doubles(marks));
    if (marks) memcpy(REAL(group), shape.members, marks * sizeof(double));
  }
  UNPROTECT(1);
  return result;
}

SEXP call_propose(SEXP data, SEXP atoms, SEXP parts, SEXP working, SEXP request, SEXP job) {
  begin_job(job);
  const feature_source source = as_source(data);
  const atom_list known = as_atoms(atoms, source);
  const feature_set parents = as_features(field(request, "parents"), known, source);
  SEXP bins = field(data, "bins"), partners = field(request, "partners");
  require(TYPEOF(bins) == VECSXP && (size_t)XLENGTH(bins) == source.count, "bins");
  binned_column *columns = scratch(source.count, sizeof *columns);
  for (size_t j = 0; j < source.count; j++)
    columns[j] = as_binned(VECTOR_ELT(bins, (R_xlen_t)j), j, source);
  const proposal_request wanted = {
      .model = as_features(parts, known, source),
      .columns = columns,
      .scores = doubles_field(working, "scores", source.rows),
      .weights = doubles_field(working, "weights", source.rows),
      .dispersion = Rf_asReal(field(request, "dispersion")),
      .parents = parents.features,
      .prices = doubles_field(request, "prices", parents.count),
      .parent_count = parents.count,
      .partners = as_indices(partners, "partners", Rf_xlength(partners), source.count),
      .partner_count = Rf_xlength(partners),
      .charge = {Rf_asReal(field(request, "threshold")), Rf_asReal(field(request, "price"))},
      .least = Rf_asReal(field(request, "least"))};
  size_t count = 0;
  const proposal *found = propose_features(wanted, &count);
  return proposals_as_list(found, count, size_field(request, "most"), columns);
}

SEXP call_choose_features(SEXP request, SEXP job) {
  begin_job(job);
  const size_t count = Rf_xlength(field(request, "products"));
  const choice_problem problem = {count,
                                  size_field(request, "most"),
                                  doubles_field(request, "gram", count * count),
                                  doubles_field(request, "products", count),
                                  doubles_field(request, "thresholds", count),
                                  doubles_field(request, "discounts", count),
                                  doubles_field(request, "signs", count),
                                  Rf_asReal(field(request, "least_ridge"))};
  require(count > 0, "products");
  SEXP result = PROTECT(new_result((const char *[]){"ridges", "coefficients", ""}));
  double *ridges = memcpy(put_doubles(result, "ridges", count),
                          doubles_field(request, "ridges", count), count * sizeof(double));
  choose_features(problem, ridges, put_doubles(result, "coefficients", count));
  UNPROTECT(1);
  return result;
}
