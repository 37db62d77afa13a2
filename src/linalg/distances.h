// The distance engine. Everything is computed a cache-sized tile at a time and
// reduced at once; nothing quadratic exists unless a method asks to store it.
#ifndef OCCAM_DISTANCES_H
#define OCCAM_DISTANCES_H

#include "linalg/points.h"

// A tile that fits on a thread's stack and in the first-level cache.
enum { TILE_HEIGHT = 16, TILE_WIDTH = 256 };

// tile[i * stride + j]. `columns` starts at a multiple of PANEL, and each row
// is written up to the next such multiple.
static inline void distance_tile(const points *from, selection rows, const points *to, span columns,
                                 double *tile, size_t stride) {
  kernels->distances(&from->shape, from->values, rows, to->values,
                     run_of((span){columns.first / PANEL, blocks_of(columns.count, PANEL)}),
                     (destination){tile, stride, false});
}

// Where the distances from row i to the later rows start, in a `dist`.
static inline size_t triangle_row(size_t size, size_t i) { return i * (2 * size - i - 1) / 2; }
static inline size_t triangle_cell(size_t size, size_t i, size_t j) {
  return triangle_row(size, i) + (j - i - 1);
}

// Distances within one set of rows: those of a `dist`, or else of `set`.
typedef struct {
  size_t count;
  const double *stored;
  points set;
} pairwise;

void pairwise_tile(const pairwise *source, selection rows, span columns, double *tile,
                   size_t stride);

// The rough cost of one distance.
static inline double pair_work(const pairwise *source) {
  const geometry *shape = &source->set.shape;
  return source->stored ? 1 : 1 + (double)shape->depth * (shape->form == FORM_MINKOWSKI ? 2 : 0.25);
}

// In the layout of a `dist`.
void store_triangle(const pairwise *source, double *out);

// Over all pairs: the sum of the distances that are not NaN, and the count of those that are.
typedef struct {
  double sum, unmeasured;
} pair_totals;

pair_totals total_pairs(const pairwise *source);

// A column-major matrix with a row for each of `rows`.
void store_cross(const points *rows, const points *columns, double *out);

// Each row's nearest among the listed ones, the first among equals; -1 if none is in reach.
void find_nearest_listed(const pairwise *source, selection targets, int *index, double *distance);

#endif
