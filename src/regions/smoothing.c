// Conjugate gradients, with the diagonal as preconditioner.
#include "regions/smoothing.h"

#include "base/scratch.h"
#include "base/threads.h"

typedef struct {
  graph borders;
  double stiffness, tolerance;
  const double *diagonal, *totals;
  double *rates, *workspaces;
} smoothing;

static void smooth_column(void *context, size_t index, int worker) {
  const smoothing *job = context;
  const size_t count = job->borders.count;
  const int *starts = job->borders.starts, *links = job->borders.links;
  double *rates = job->rates + count * index, *residual = job->workspaces + 3 * count * worker,
         *direction = residual + count, *image = direction + count, size = 0;
  for (size_t a = 0; a < count; a++) {
    rates[a] = 0;
    residual[a] = job->totals[a + count * index];
    direction[a] = residual[a] / job->diagonal[a];
    size += residual[a] * direction[a];
  }
  const double small = job->tolerance * job->tolerance * size;
  for (size_t step = 0; step < 2 * count + 50 && size > small; step++) {
    checkpoint();
    double curvature = 0, next = 0;
    for (size_t a = 0; a < count; a++) {
      double around = 0;
      for (int at = starts[a]; at < starts[a + 1]; at++) around += direction[links[at]];
      image[a] = job->diagonal[a] * direction[a] - job->stiffness * around;
      curvature += direction[a] * image[a];
    }
    if (curvature <= 0) break;
    const double length = size / curvature;
    for (size_t a = 0; a < count; a++) {
      rates[a] += length * direction[a];
      residual[a] -= length * image[a];
      image[a] = residual[a] / job->diagonal[a];
      next += residual[a] * image[a];
    }
    for (size_t a = 0; a < count; a++) direction[a] = image[a] + next / size * direction[a];
    size = next;
  }
}

void smooth_rates(graph borders, const double *mass, double stiffness, const double *totals,
                  size_t columns, double tolerance, double *rates) {
  double *diagonal = scratch(borders.count, sizeof(double));
  for (size_t a = 0; a < borders.count; a++) {
    diagonal[a] = mass[a] + stiffness * (borders.starts[a + 1] - borders.starts[a]);
    if (diagonal[a] == 0) diagonal[a] = 1; // an island with no experience
  }
  smoothing job = {borders,
                   stiffness,
                   tolerance,
                   diagonal,
                   totals,
                   rates,
                   scratch(3 * borders.count * parallel_workers(), sizeof(double))};
  parallel_for(columns, 1e3 * (double)(columns * borders.count), smooth_column, &job);
}
