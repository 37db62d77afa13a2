// Discovered features. Each is a product of up to three atoms, and an atom is a shape on one
// column, from 0 to 1. They are computed a block of rows at a time, straight from the user's
// columns, so there is never a design matrix.
#ifndef OCCAM_FEATURES_H
#define OCCAM_FEATURES_H

#include <stdbool.h>
#include <stdint.h>

#include "linalg/table.h"

enum { MAX_DEGREE = 3, FEATURE_BLOCK = 256 };

typedef enum { ATOM_BAND, ATOM_SLOPE, ATOM_LOG_SLOPE, ATOM_GROUP } atom_kind;

typedef struct {
  atom_kind kind;
  size_t column;
  double lower, upper; // a band is 1 above `lower` and up to `upper`; a slope is 0 and 1 at them
  const double *members; // a group: its value by code, with the first for a level that is not known
  uint64_t bits; // the same as bits, if they fit and are all 0 or 1; or else 0
} atom;

// With no atoms, it is the constant 1.
typedef struct {
  size_t count;
  const atom *atoms[MAX_DEGREE];
} feature;

typedef struct {
  size_t rows, count;
  const column *columns; // in the user's order
  const double *fills; // by column: the number that a gap counts as
  const double *shifts; // by column: what is added before a logarithm
} feature_source;

typedef struct {
  feature_source source;
  const feature *features;
  size_t count;
} feature_set;

// One worker's copy of a block of the columns that some features use.
typedef struct feature_reader feature_reader;
feature_reader **new_feature_readers(feature_set set);
// The `rows` are consecutive, or else places in `listed`.
void read_feature_block(feature_reader *reader, span rows, const int *listed);
// Writes FEATURE_BLOCK values. Those past the block's rows are finite, and of no meaning.
void feature_values(const feature_reader *reader, const feature *of, double *out);

// About `size` rows, drawn at even steps through their `importance`, or if there are no more, all
// that have any. Each stands for `times` rows, and that is 0 to the end of the last block.
typedef struct {
  int *rows;
  double *times;
  size_t count;
  double step; // the importance that a drawn row stands for, unless its own is greater
} row_sample;

row_sample draw_rows(const double *importance, size_t rows, size_t size);

// A column-major matrix with a column for each feature.
void store_features(feature_set set, double *out);

// Adds the features times their coefficients to `sums`.
void add_features(feature_set set, const double *coefficients, double *sums);

// Each feature's product with `scores`.
void feature_gradient(feature_set set, const double *scores, double *gradient);

// The weighted cross-products of the features, from about `size` rows drawn by their weight.
// Returns the weight that a drawn row stands for, or 0 if all rows were used.
double feature_gram(feature_set set, const double *weights, size_t size, double *gram);

#endif
