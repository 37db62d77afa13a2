// R objects as C arguments.
#include <stdatomic.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "r/bridge.h"

void require(bool condition, const char *name) {
  if (condition) return;
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("occam"))));
  Rf_eval(PROTECT(Rf_lang2(Rf_install("stop_mismatch"), PROTECT(Rf_mkString(name)))), package);
  Rf_error("`%s` does not match the other fields.", name);
}

SEXP field(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  require(TYPEOF(list) == VECSXP && TYPEOF(names) == STRSXP, name);
  for (R_xlen_t i = 0; i < XLENGTH(list); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

size_t as_size(SEXP value, const char *name) {
  const int size = Rf_asInteger(value);
  require(size >= 0, name);
  return size;
}

const double *as_doubles(SEXP values, const char *name, size_t count) {
  require(TYPEOF(values) == REALSXP && (size_t)XLENGTH(values) == count, name);
  return REAL_RO(values);
}

const double *as_optional_doubles(SEXP values, const char *name, size_t count) {
  return Rf_isNull(values) ? NULL : as_doubles(values, name, count);
}

const int *as_integers(SEXP values, const char *name, size_t count) {
  require((TYPEOF(values) == INTSXP || TYPEOF(values) == LGLSXP) &&
              (size_t)XLENGTH(values) == count,
          name);
  return TYPEOF(values) == INTSXP ? INTEGER_RO(values) : LOGICAL_RO(values);
}

int as_choice(SEXP strings, const char *name, size_t index, const choice *choices) {
  require(TYPEOF(strings) == STRSXP && index < (size_t)XLENGTH(strings), name);
  const char *chosen = CHAR(STRING_ELT(strings, (R_xlen_t)index));
  while (choices->name && strcmp(choices->name, chosen) != 0) choices++;
  require(choices->name != NULL, name);
  return choices->value;
}

// Whether each code is from 1 to `limit`, or else NA where the codes need not be `complete`.
static bool are_codes(const int *codes, size_t count, size_t limit, bool complete) {
  const code_range range = kernels->range_of_codes(codes, count);
  if (range.high >= 1 && (size_t)range.high > limit) return false;
  if (range.low >= 1) return true;
  bool valid = !complete;
  for (size_t i = 0; i < count; i++) valid &= codes[i] >= 1 || codes[i] == NA_INTEGER;
  return valid;
}

int *as_indices(SEXP values, const char *name, size_t count, size_t limit) {
  const int *from_one = as_integers(values, name, count);
  require(are_codes(from_one, count, limit, true), name);
  int *indices = scratch(count, sizeof *indices);
  for (size_t i = 0; i < count; i++) indices[i] = from_one[i] - 1;
  return indices;
}

stream as_stream(SEXP seed) {
  const double *halves = as_doubles(seed, "seed", 2);
  require(halves[0] >= 0 && halves[0] < 1 && halves[1] >= 0 && halves[1] < 1, "seed");
  return (stream){(uint64_t)(halves[0] * 0x1p32) << 32 | (uint64_t)(halves[1] * 0x1p32)};
}

column as_column(SEXP values, size_t length, size_t offset) {
  if (TYPEOF(values) == REALSXP)
    return (column){.reals = as_doubles(values, "values", length) + offset};
  return (column){.integers = as_integers(values, "values", length) + offset};
}

typedef struct {
  const table *x;
  bool complete;
  atomic_bool valid;
} code_check;

static void check_codes(void *context, size_t index, int worker) {
  (void)worker;
  code_check *job = context;
  const column *factor = table_factor(job->x, index);
  if (!are_codes(factor->integers, job->x->rows, factor->levels, job->complete)) job->valid = false;
}

static table read_table(SEXP encoded, bool complete) {
  SEXP values = field(encoded, "values"), sizes = field(encoded, "sizes");
  const size_t rows = size_field(encoded, "rows"), count = Rf_xlength(sizes);
  const int *levels = as_integers(sizes, "sizes", count);
  const bool listed = TYPEOF(values) == VECSXP;
  require(count > 0 && (!listed || (size_t)XLENGTH(values) == count), "sizes");
  column *columns = scratch(count, sizeof *columns);
  for (size_t j = 0; j < count; j++) {
    columns[j] = listed ? as_column(VECTOR_ELT(values, (R_xlen_t)j), rows, 0)
                        : as_column(values, rows * count, j * rows);
    require(levels[j] == 0 || (levels[j] > 0 && columns[j].integers), "levels");
    columns[j].levels = levels[j];
  }
  table x = table_of_columns(columns, count, rows);
  code_check check = {&x, complete, true};
  parallel_for(x.factors, (double)(rows * x.factors) / 16, check_codes, &check);
  require(check.valid, "levels");
  x.center = optional_doubles_field(encoded, "center", x.width);
  x.scale = optional_doubles_field(encoded, "scale", x.width);
  return x;
}

table as_table(SEXP encoded) { return read_table(encoded, false); }

table as_complete_table(SEXP encoded) { return read_table(encoded, true); }

bool is_sparse_table(SEXP encoded) { return Rf_isS4(field(encoded, "values")); }

sparse as_sparse(SEXP encoded) {
  SEXP matrix = field(encoded, "values"), values = R_do_slot(matrix, Rf_install("x"));
  const size_t entries = Rf_xlength(values), lines = Rf_xlength(field(encoded, "sizes"));
  const sparse x = {lines, size_field(encoded, "rows"),
                    as_integers(R_do_slot(matrix, Rf_install("p")), "p", lines + 1),
                    as_integers(R_do_slot(matrix, Rf_install("i")), "i", entries),
                    as_doubles(values, "values", entries)};
  bool valid = x.starts[0] == 0 && (size_t)x.starts[lines] == entries;
  for (size_t line = 0; line < lines; line++) valid &= x.starts[line] <= x.starts[line + 1];
  for (size_t line = 0; valid && line < lines; line++) {
    for (int at = x.starts[line], last = -1; at < x.starts[line + 1]; last = x.places[at++]) {
      valid &= x.places[at] > last && (size_t)x.places[at] < x.length;
    }
  }
  require(valid, "values");
  return x;
}

operand as_operand(SEXP encoded) {
  if (!is_sparse_table(encoded)) return dense_operand(as_complete_table(encoded));
  const sparse x = as_sparse(encoded);
  return sparse_operand(x, optional_doubles_field(encoded, "center", x.lines),
                        optional_doubles_field(encoded, "scale", x.lines));
}

metric as_metric(SEXP measure) {
  static const choice metrics[] = {{"euclidean", METRIC_EUCLIDEAN},
                                   {"manhattan", METRIC_MANHATTAN},
                                   {"maximum", METRIC_MAXIMUM},
                                   {"minkowski", METRIC_MINKOWSKI},
                                   {"cosine", METRIC_COSINE},
                                   {"correlation", METRIC_CORRELATION},
                                   {"braycurtis", METRIC_BRAY_CURTIS},
                                   {"gower", METRIC_GOWER},
                                   {0}};
  return (metric){.name = (metric_name)choice_field(measure, "metric", metrics),
                  .power = Rf_asReal(field(measure, "power")),
                  .expand = Rf_asLogical(field(measure, "expand")) == TRUE,
                  .centers = Rf_asLogical(field(measure, "centers")) == TRUE,
                  .missing = Rf_asLogical(field(measure, "missing")) == TRUE,
                  .unmeasured = Rf_asReal(field(measure, "unmeasured")),
                  .flags = size_field(measure, "flags")};
}

points as_points(SEXP encoded, SEXP measure) {
  const table x = as_table(encoded);
  return pack_points(&x, as_metric(measure));
}

points as_matching_points(SEXP encoded, SEXP measure, const points *other) {
  const points set = as_points(encoded, measure);
  require(set.shape.depth == other->shape.depth, "measure");
  return set;
}

pairwise as_pairwise(SEXP source, SEXP measure) {
  if (TYPEOF(source) == VECSXP) {
    const points set = as_points(source, measure);
    return (pairwise){.count = set.count, .set = set};
  }
  const size_t size = as_size(Rf_getAttrib(source, Rf_install("Size")), "Size");
  return (pairwise){.count = size,
                    .stored = as_doubles(source, "source", triangle_row(size, size))};
}

double *as_masses(SEXP weights, size_t count) {
  const double *given = as_optional_doubles(weights, "weights", count);
  double *masses = scratch(count, sizeof *masses);
  for (size_t i = 0; i < count; i++) masses[i] = given ? given[i] : 1;
  return masses;
}
