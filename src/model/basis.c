#include "model/basis.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "simd/kernels.h"

basis new_basis(const mixed_features *source, size_t capacity) {
  return (basis){source,
                 0,
                 capacity,
                 scratch(source->size * (capacity + 1), sizeof(double)),
                 scratch(source->size * (capacity + 1), sizeof(double)),
                 scratch(capacity * capacity, sizeof(double))};
}

// Gram-Schmidt, twice, in the place of the next direction. The large parts cancel in
// the mix, before any is squared.
double measure_feature(const basis *model, size_t feature, double *parts) {
  const mixed_features *source = model->source;
  const size_t size = source->size;
  double *rest = model->directions + model->count * size,
         *image = model->images + model->count * size;
  memcpy(rest, source->mixing + feature * size, size * sizeof *rest);
  memset(parts, 0, model->count * sizeof *parts);
  for (int pass = 0; pass < 2; pass++) {
    for (size_t i = 0; i < model->count; i++) {
      const double part = kernels->dot(model->images + i * size, rest, size);
      kernels->add_scaled(-part, model->directions + i * size, size, rest);
      parts[i] += part;
    }
  }
  memset(image, 0, size * sizeof *image);
  for (size_t j = 0; j < size; j++) {
    if (rest[j] != 0) kernels->add_scaled(rest[j], source->gram + j * size, size, image);
  }
  return kernels->dot(rest, image, size);
}

bool add_feature(basis *model, size_t feature) {
  const size_t size = model->source->size, next = model->count;
  double *parts = model->triangle + next * model->capacity;
  const double squares = measure_feature(model, feature, parts);
  if (!(squares > model->source->floors[feature])) return false;
  parts[next] = sqrt(squares);
  double *direction = model->directions + next * size, *image = model->images + next * size;
  kernels->standardize(direction, size, 0, parts[next], direction);
  kernels->standardize(image, size, 0, parts[next], image);
  model->count++;
  return true;
}
