// A table's rows, packed in panels for one metric.
#ifndef OCCAM_POINTS_H
#define OCCAM_POINTS_H

#include "linalg/table.h"
#include "simd/kernels.h"

typedef enum {
  METRIC_EUCLIDEAN,
  METRIC_MANHATTAN,
  METRIC_MAXIMUM,
  METRIC_MINKOWSKI,
  METRIC_COSINE,
  METRIC_CORRELATION,
  METRIC_BRAY_CURTIS,
  METRIC_GOWER
} metric_name;

typedef struct {
  metric_name name;
  double power; // Minkowski
  bool expand; // factors as indicators, even where their codes would do
  bool centers; // Euclidean: expanded, and in FORM_WARD with room for a mass
  bool missing; // some values are NA; but for Gower, a factor with gaps must be expanded
  double unmeasured; // the distance of a pair with nothing in common, or NaN
  size_t flags; // Gower: how many of the first columns are logical
} metric;

typedef struct {
  geometry shape;
  size_t count;
  double *values;
} points;

// A point's first coordinate. The next ones follow at steps of PANEL.
static inline double *point_at(const points *set, size_t index) {
  return set->values + index / PANEL * PANEL * set->shape.depth + index % PANEL;
}

// All at the origin.
points new_points(geometry shape, size_t count);

// A row with no direction gets NaN under the cosine and correlation metrics.
points pack_points(const table *x, metric measure);

void copy_point(const points *from, size_t index, const points *to, size_t place);
// Point i becomes the one that was at order[i], for the first `count`.
void reorder_points(points *set, const int *order, size_t count);
points select_points(const points *from, const int *indices, size_t count);

#endif
