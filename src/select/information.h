// What each column tells of an outcome, from their cross table.
#ifndef OCCAM_INFORMATION_H
#define OCCAM_INFORMATION_H

#include "linalg/table.h"

// Each by feature; a column's is at its first.
typedef struct {
  double *information; // mutual, in nats
  double *chance; // what independent columns with the same margins would have
  double *contingency; // Pearson's statistic, over the total weight
  double *levels; // that occur
  double *least; // the smallest share that independence gives a cell
} dependence;

// Numbers, in the table or the outcome, go into bins of equal weight. Returns the
// outcome's entropy, and its count of `classes`.
double measure_dependence(const table *x, const column *outcome, const double *weights, size_t bins,
                          dependence out, size_t *classes);

#endif
