// Multidimensional scaling: points whose distances match given ones. A
// configuration is a column-major matrix with a row for each point.
#ifndef OCCAM_SCALING_H
#define OCCAM_SCALING_H

#include "linalg/distances.h"

typedef enum {
  SCALING_STRESS,
  SCALING_CLASSICAL,
  SCALING_SAMMON,
  SCALING_NONMETRIC
} scaling_method;

// classical.c. All eigenvalues of a small problem, or else the `rank` largest and
// an estimate of the least.
size_t classical_value_count(size_t rows, size_t rank);
// False if some distance is not finite. `mean_squares` is by row.
bool classical_scaling(const pairwise *source, size_t rank, double *values, double *vectors,
                       double *mean_squares);

// stress.c. Kruskal's stress-1, or Sammon's stress.
double measure_stress(const pairwise *source, scaling_method method, const double *points,
                      size_t rank);
// Improves `points`, and returns whether it converged.
bool minimize_stress(const pairwise *source, scaling_method method, double *points, size_t rank,
                     int max_iterations, double *stress);

// placement.c. Each column of `distances` is a new row's, to the `rows` points.
void place_rows(const double *distances, size_t count, const double *points, size_t rows,
                size_t rank, bool sammon, double *out);

#endif
