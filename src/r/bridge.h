// What the entry points share. Users' errors are raised in R before the call. The checks here keep
// C from reading out of bounds, when a fit's fields were changed or R has passed the wrong thing.
#ifndef OCCAM_BRIDGE_H
#define OCCAM_BRIDGE_H

#include <Rinternals.h>

#include "base/random.h"
#include "linalg/distances.h"
#include "linalg/operand.h"
#include "model/glm_pass.h"

// job.c: takes what job() makes in R/base-job.R. Every entry point calls it first.
void begin_job(SEXP job);

// arguments.c: `name` is what an error calls the value.
void require(bool condition, const char *name);
SEXP field(SEXP list, const char *name);
size_t as_size(SEXP value, const char *name);
const double *as_doubles(SEXP values, const char *name, size_t count);
const double *as_optional_doubles(SEXP values, const char *name, size_t count);
const int *as_integers(SEXP values, const char *name, size_t count);
// A copy that counts from 0, of R's indices from 1 to `limit`.
int *as_indices(SEXP values, const char *name, size_t count, size_t limit);

// R gives an enum's value by its name. A table of these ends in {0}.
typedef struct {
  const char *name;
  int value;
} choice;
int as_choice(SEXP strings, const char *name, size_t index, const choice *choices);

// The same, for a field of a list.
static inline size_t size_field(SEXP list, const char *name) {
  return as_size(field(list, name), name);
}
static inline const double *doubles_field(SEXP list, const char *name, size_t count) {
  return as_doubles(field(list, name), name, count);
}
static inline const double *optional_doubles_field(SEXP list, const char *name, size_t count) {
  return as_optional_doubles(field(list, name), name, count);
}
static inline const int *integers_field(SEXP list, const char *name, size_t count) {
  return as_integers(field(list, name), name, count);
}
static inline int choice_field(SEXP list, const char *name, const choice *choices) {
  return as_choice(field(list, name), name, 0, choices);
}

stream as_stream(SEXP seed);
// Doubles or integers: those from `offset` on, in a vector of this `length`.
column as_column(SEXP values, size_t length, size_t offset);
table as_table(SEXP encoded);
table as_complete_table(SEXP encoded);
bool is_sparse_table(SEXP encoded);
sparse as_sparse(SEXP encoded);
operand as_operand(SEXP encoded);
metric as_metric(SEXP measure);
points as_points(SEXP encoded, SEXP measure);
points as_matching_points(SEXP encoded, SEXP measure, const points *other);
// From a `dist`, or from an encoded table and a metric.
pairwise as_pairwise(SEXP source, SEXP measure);

// Ones, in place of NULL. The caller may change them.
double *as_masses(SEXP weights, size_t count);

// glm.c: the rows and the family of a problem, with this table.
glm_data as_glm_data(SEXP problem, SEXP encoded);

// results.c: each adds a field to a list from new_result(), which protects it.
SEXP new_result(const char **names);
SEXP new_doubles(size_t count);
SEXP new_matrix(size_t rows, size_t columns);
double *put_doubles(SEXP result, const char *name, size_t count);
double *put_matrix(SEXP result, const char *name, size_t rows, size_t columns);
int *put_integers(SEXP result, const char *name, size_t count);
void put_number(SEXP result, const char *name, double value);
// Turns indices from 0 into R's, and -1 into NA.
void count_from_one(int *indices, size_t count);
// The arithmetic marks "no answer" by NaN, and R's users expect NA.
void nan_to_na(double *values, size_t count);

#endif
