// The cost of every swap of a medoid for a candidate row, kept up to date. It
// has two parts (Schubert and Rousseeuw 2021): what all rows gain from the
// candidate, and what the medoid's own rows lose. A swap changes the terms of
// only those rows whose two nearest medoids change.
#ifndef OCCAM_SWAPS_H
#define OCCAM_SWAPS_H

#include "linalg/distances.h"

typedef struct {
  double near, second;
  int medoid;
} standing;

typedef struct {
  pairwise source;
  const double *weights;
  const int *candidates; // rows; NULL for all
  const int *barred; // by row, or NULL: their gains start from BARRED
  size_t width, stride; // how many, and that padded
  points candidate_points;
  const double *kept; // distances by row, then candidate; or NULL
  size_t capacity;
  standing *before; // of the rows in `changed`
  int *changed; // by the last swap
  size_t affected; // how many
  double *to_replaced;
  double work; // done so far, in units of pair_work()
} swap_problem;

// No swap can gain this much.
static const double BARRED = 1e300;

// One block of memory, so that a solution can be copied whole.
typedef struct {
  size_t k, bytes;
  double loss;
  double *gains; // by candidate
  double *losses; // by medoid, then candidate
  double *to_medoid; // by medoid, then row
  standing *standings; // by row
  int *medoids; // rows
} solution;

typedef struct {
  size_t medoid, row;
  double change;
} swap;

swap_problem new_swap_problem(pairwise source, const double *weights, const int *candidates,
                              size_t width, size_t capacity, bool keep);
solution new_solution(const swap_problem *problem);
void copy_solution(const solution *from, solution *to);

static inline size_t candidate_row(const swap_problem *problem, size_t index) {
  return problem->candidates ? (size_t)problem->candidates[index] : index;
}

static inline bool is_barred(const swap_problem *problem, size_t row) {
  return problem->barred && problem->barred[row];
}

bool is_medoid(const solution *state, size_t row);

// With no medoids given, starts from the best single one.
void start_solution(swap_problem *problem, solution *state, const int *medoids, size_t count);

// A `medoid` of k adds one.
void make_swap(swap_problem *problem, solution *state, size_t medoid, size_t row);

// The first among equals, by row and then medoid, as cluster::pam() takes it.
swap best_swap(swap_problem *problem, const solution *state);

#endif
