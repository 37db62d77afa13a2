#ifndef OCCAM_PCA_H
#define OCCAM_PCA_H

#include "reduce/svd.h"

// The first `rank` loadings and scores of `x`, from the decomposition of its
// weighted form.
void principal_components(const operand *x, const operand *weighted, singular_system system,
                          size_t rank, double *loadings, double *scores);

// Makes the largest entry positive, the first among near-ties. Returns the
// sign that it applied.
double orient_component(double *loadings, size_t count);

#endif
