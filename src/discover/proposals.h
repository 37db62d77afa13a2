// Candidates for new features. For a few parents at a time, one pass over the rows sums their
// scores and information in the bins of each column. The best atoms there, times the parent, are
// proposed.
#ifndef OCCAM_PROPOSALS_H
#define OCCAM_PROPOSALS_H

#include "discover/shapes.h"

typedef struct {
  feature_set model;
  const binned_column *columns;
  const double *scores, *weights; // by row
  double dispersion;
  const feature *parents;
  const double *prices; // by parent: that of its product with an atom, before the atom's own
  size_t parent_count;
  const int *partners; // the columns to try with them
  size_t partner_count;
  tariff charge; // for an atom alone
  double least; // the least information of a new feature
} proposal_request;

typedef struct {
  int parent; // -1 for an atom alone
  found_atom found;
  double merit; // 1 is enough to enter; 0 in a place that was not used
} proposal;

// Returns them, and their `count`.
proposal *propose_features(proposal_request request, size_t *count);

#endif
