// R objects as C arguments.
#include <string.h>

#include "base/scratch.h"
#include "r/bridge.h"

void require(bool condition) {
  if (condition) return;
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("occam"))));
  Rf_eval(PROTECT(Rf_lang1(Rf_install("stop_damaged"))), package);
  Rf_error("The fit is damaged.");
}

SEXP field(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  require(TYPEOF(list) == VECSXP && TYPEOF(names) == STRSXP);
  for (R_xlen_t i = 0; i < XLENGTH(list); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

size_t as_size(SEXP value) {
  const int size = Rf_asInteger(value);
  require(size >= 0);
  return size;
}

const double *as_doubles(SEXP values, size_t count) {
  require(TYPEOF(values) == REALSXP && (size_t)XLENGTH(values) == count);
  return REAL_RO(values);
}

const double *as_optional_doubles(SEXP values, size_t count) {
  return Rf_isNull(values) ? NULL : as_doubles(values, count);
}

const int *as_integers(SEXP values, size_t count) {
  require((TYPEOF(values) == INTSXP || TYPEOF(values) == LGLSXP) &&
          (size_t)XLENGTH(values) == count);
  return TYPEOF(values) == INTSXP ? INTEGER_RO(values) : LOGICAL_RO(values);
}

static void require_codes(const int *codes, size_t count, size_t limit, bool complete) {
  const code_range range = kernels->range_of_codes(codes, count);
  require(range.high < 1 || (size_t)range.high <= limit);
  if (range.low >= 1) return;
  bool valid = !complete;
  for (size_t i = 0; i < count; i++) valid &= codes[i] >= 1 || codes[i] == NA_INTEGER;
  require(valid);
}

int *as_indices(SEXP values, size_t count, size_t limit) {
  const int *from_one = as_integers(values, count);
  require_codes(from_one, count, limit, true);
  int *indices = scratch(count, sizeof *indices);
  for (size_t i = 0; i < count; i++) indices[i] = from_one[i] - 1;
  return indices;
}

stream as_stream(SEXP seed) {
  const double *halves = as_doubles(seed, 2);
  require(halves[0] >= 0 && halves[0] < 1 && halves[1] >= 0 && halves[1] < 1);
  return (stream){(uint64_t)(halves[0] * 0x1p32) << 32 | (uint64_t)(halves[1] * 0x1p32)};
}

static column as_column(SEXP values, size_t length, size_t offset) {
  if (TYPEOF(values) == REALSXP) return (column){.reals = as_doubles(values, length) + offset};
  return (column){.integers = as_integers(values, length) + offset};
}

static table read_table(SEXP encoded, bool complete) {
  SEXP values = field(encoded, "values"), sizes = field(encoded, "sizes");
  const size_t rows = as_size(field(encoded, "rows")), count = Rf_xlength(sizes);
  const int *levels = as_integers(sizes, count);
  const bool listed = TYPEOF(values) == VECSXP;
  require(count > 0 && (!listed || (size_t)XLENGTH(values) == count));
  column *columns = scratch(count, sizeof *columns);
  for (size_t j = 0; j < count; j++) {
    columns[j] = listed ? as_column(VECTOR_ELT(values, (R_xlen_t)j), rows, 0)
                        : as_column(values, rows * count, j * rows);
    require(levels[j] == 0 || (levels[j] > 0 && columns[j].integers));
    columns[j].levels = levels[j];
    if (levels[j]) require_codes(columns[j].integers, rows, levels[j], complete);
  }
  table x = table_of_columns(columns, count, rows);
  x.center = as_optional_doubles(field(encoded, "center"), x.width);
  x.scale = as_optional_doubles(field(encoded, "scale"), x.width);
  return x;
}

table as_table(SEXP encoded) { return read_table(encoded, false); }

table as_complete_table(SEXP encoded) { return read_table(encoded, true); }

bool is_sparse_table(SEXP encoded) { return Rf_isS4(field(encoded, "values")); }

sparse as_sparse(SEXP encoded) {
  SEXP matrix = field(encoded, "values"), values = R_do_slot(matrix, Rf_install("x"));
  const size_t entries = Rf_xlength(values), lines = Rf_xlength(field(encoded, "sizes"));
  const sparse x = {lines, as_size(field(encoded, "rows")),
                    as_integers(R_do_slot(matrix, Rf_install("p")), lines + 1),
                    as_integers(R_do_slot(matrix, Rf_install("i")), entries),
                    as_doubles(values, entries)};
  bool valid = x.starts[0] == 0 && (size_t)x.starts[lines] == entries;
  for (size_t line = 0; line < lines; line++) valid &= x.starts[line] <= x.starts[line + 1];
  for (size_t line = 0; valid && line < lines; line++) {
    for (int at = x.starts[line], last = -1; at < x.starts[line + 1]; last = x.places[at++]) {
      valid &= x.places[at] > last && (size_t)x.places[at] < x.length;
    }
  }
  require(valid);
  return x;
}

operand as_operand(SEXP encoded) {
  if (!is_sparse_table(encoded)) return dense_operand(as_complete_table(encoded));
  const sparse x = as_sparse(encoded);
  return sparse_operand(x, as_optional_doubles(field(encoded, "center"), x.lines),
                        as_optional_doubles(field(encoded, "scale"), x.lines));
}

metric as_metric(SEXP measure) {
  const size_t name = as_size(field(measure, "code"));
  require(name <= METRIC_GOWER);
  return (metric){.name = (metric_name)name,
                  .power = Rf_asReal(field(measure, "power")),
                  .expand = Rf_asLogical(field(measure, "expand")) == TRUE,
                  .centers = Rf_asLogical(field(measure, "centers")) == TRUE,
                  .missing = Rf_asLogical(field(measure, "missing")) == TRUE,
                  .flags = as_size(field(measure, "flags"))};
}

points as_points(SEXP encoded, SEXP measure) {
  const table x = as_table(encoded);
  return pack_points(&x, as_metric(measure));
}

points as_matching_points(SEXP encoded, SEXP measure, const points *other) {
  const points set = as_points(encoded, measure);
  require(set.shape.depth == other->shape.depth);
  return set;
}

pairwise as_pairwise(SEXP source, SEXP measure) {
  if (TYPEOF(source) == VECSXP) {
    const points set = as_points(source, measure);
    return (pairwise){.count = set.count, .set = set};
  }
  const size_t size = as_size(Rf_getAttrib(source, Rf_install("Size")));
  return (pairwise){.count = size, .stored = as_doubles(source, triangle_row(size, size))};
}

double *as_masses(SEXP weights, size_t count) {
  const double *given = as_optional_doubles(weights, count);
  double *masses = scratch(count, sizeof *masses);
  for (size_t i = 0; i < count; i++) masses[i] = given ? given[i] : 1;
  return masses;
}
