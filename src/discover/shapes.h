// The best new atoms on one column, from the sums of its bins. An atom's statistic is the square of
// its score over its information, given the atoms that the model has there already.
#ifndef OCCAM_SHAPES_H
#define OCCAM_SHAPES_H

#include "base/sort.h"
#include "discover/features.h"

// A number has at most this many bins.
enum { MAX_NUMBER_BINS = 256, MAX_KNOWN = 40 };

// A column as the search sees it. A factor has a bin for each level, after one that is empty.
typedef struct {
  size_t index, bins;
  const unsigned char *codes; // a number's, by row
  const double *edges; // the low end of the slopes, each cut, and their high end
  const double
      *places[2]; // each bin's mean along a slope, and along a log slope; NULL if not allowed
  const double *knots[2]; // the same for the edges, which run from 0 to 1
  size_t stops[2]; // the edges where slopes stop, short of any long and thin tail
  bool steps, bands,
      tails; // whether they are allowed; the last is for slopes that run on past the stops
  int direction; // that of a monotone effect, or 0
} binned_column;

typedef struct {
  atom shape;
  double statistic;
  double price; // of the choices that it was the best of, in units of the threshold
  double bias; // the statistic that such a choice has in noise, however high the threshold
} found_atom;

// What a feature must reach: `threshold` times the sum of the prices, plus the bias.
typedef struct {
  double threshold, price;
} tariff;

static inline double merit_of(found_atom found, tariff charge) {
  return (found.statistic - found.bias) / (charge.threshold * (charge.price + found.price));
}

// One worker's room, for columns of up to some number of bins.
typedef struct {
  const binned_column *column;
  double *scores, *information; // by bin; the caller fills them
  double least; // the least information that a new atom may have
  size_t known;
  double *basis; // orthonormal under the information
  double *values, *sums, *squares, *part;
  keyed *order, *spare;
} shape_search;

shape_search new_shape_search(size_t bins);

// Allows for an atom, or with NULL for a constant.
void allow_for_atom(shape_search *search, const atom *shape);

// Gives the best band or group, and the best slope or single level. `members` has room for two
// groups. One that does not exist has a statistic of 0.
void find_shapes(shape_search *search, tariff charge, double *members, found_atom found[2]);

#endif
