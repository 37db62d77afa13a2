// The best subsets of a design's terms, by branch and bound.
#ifndef OCCAM_SUBSETS_H
#define OCCAM_SUBSETS_H

#include <stdint.h>

#include "model/glm.h"

enum { MAX_TERMS = 128 };
typedef struct {
  uint64_t words[MAX_TERMS / 64];
} term_set;

static inline bool has_term(term_set set, size_t term) {
  return set.words[term / 64] >> term % 64 & 1;
}
static inline term_set flip_term(term_set set, size_t term) {
  set.words[term / 64] ^= (uint64_t)1 << term % 64;
  return set;
}

typedef struct {
  // For each rank from 0, the deviance that would tie with this model's criterion.
  void (*find_limits)(void *context, double deviance, size_t rank, double *limits, size_t count);
  void *context;
  size_t max_size;
  bool every_size; // prove the least deviance of each size too
  const term_set *margins; // by term: those that it needs
  double max_work; // in arithmetic operations
} subset_goal;

typedef struct {
  term_set best, by_size[MAX_TERMS + 1];
  double deviances[MAX_TERMS + 1]; // infinite where no model was met
  double models;
} subset_result;

// False if it gave up. `full` is the fit of all the terms.
bool best_subsets(const design *terms, fitter *solver, const model_fit *full, subset_goal goal,
                  subset_result *out);

#endif
