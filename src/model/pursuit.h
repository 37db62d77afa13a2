#ifndef OCCAM_PURSUIT_H
#define OCCAM_PURSUIT_H

#include "model/ridge_fit.h"

// Fills in `count` terms, for an outcome of mean 0 and variance 1.
void pursue(const ridge_data *data, size_t count, double *terms);

#endif
