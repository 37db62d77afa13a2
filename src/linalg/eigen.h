// Eigenvalues and vectors of a symmetric matrix, largest first.
#ifndef OCCAM_EIGEN_H
#define OCCAM_EIGEN_H

#include <stddef.h>

// Reads the lower triangle of `matrix`, and destroys it. Gives all `size`
// values, and the vectors of the first `wanted`.
void symmetric_eigen(double *matrix, size_t size, size_t wanted, double *values, double *vectors);

#endif
