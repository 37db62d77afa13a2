// Distances from a few points to a panel. Lanes hold different pairs, so each
// sum runs over its coordinates in order, whatever the instruction set.
#include "simd/vector.h"

enum { TILE_ROWS = 4, TILE_VECTORS = 2, TILE_CELLS = TILE_ROWS * TILE_VECTORS };

// What stays in registers: `rows` points against `vectors` vectors of points.
typedef struct {
  const double *from[TILE_ROWS], *to;
  const double *high; // for `boxes`, whose low corners are `to`
  double *out[TILE_ROWS];
  bool boxes, gapped;
  int rows, vectors;
} cells;

// Counts `cell` through them.
#define EACH_CELL(block) UNROLLED_FOR (int cell = 0; cell < (block).rows * (block).vectors; cell++)

INLINE vector from_value(cells block, int cell, size_t coordinate) {
  return splat(block.from[cell / block.vectors][coordinate * PANEL]);
}

INLINE size_t lane_offset(cells block, int cell, size_t coordinate) {
  return coordinate * PANEL + (size_t)(cell % block.vectors) * LANES;
}

// A box stands for its nearest point.
INLINE vector to_value(cells block, int cell, size_t coordinate) {
  const size_t offset = lane_offset(block, cell, coordinate);
  if (!block.boxes) return load(block.to + offset);
  return vector_max(vector_min(from_value(block, cell, coordinate), load(block.high + offset)),
                    load(block.to + offset));
}

INLINE vector difference(cells block, int cell, size_t coordinate) {
  return to_value(block, cell, coordinate) - from_value(block, cell, coordinate);
}

// Zero where either point has a gap.
INLINE vector known_difference(cells block, int cell, size_t coordinate) {
  const vector gap = difference(block, cell, coordinate);
  return block.gapped ? only(is_number(gap), gap) : gap;
}

INLINE vector accumulate(distance_form form, vector sum, vector gap) {
  if (form == FORM_SQUARES || form == FORM_WARD) return sum + gap * gap;
  if (form == FORM_EUCLIDEAN || form == FORM_EUCLIDEAN_SQUARED) return sum + rounded(gap * gap);
  if (form == FORM_MAXIMUM) return vector_max(sum, absolute(gap));
  return sum + absolute(gap);
}

// With gaps, `common` counts the features that each pair has. A code is never a gap.
INLINE void sum_gaps(distance_form form, const geometry *shape, cells block, vector *sums,
                     vector *common) {
  EACH_CELL (block) {
    sums[cell] = splat(0);
    common[cell] = splat(shape->features - (double)shape->numbers);
  }
  for (size_t j = 0; j < shape->numbers; j++) {
    EACH_CELL (block) {
      const vector gap = difference(block, cell, j), sum = accumulate(form, sums[cell], gap);
      sums[cell] = block.gapped ? pick(is_number(gap), sum, sums[cell]) : sum;
      if (block.gapped) common[cell] = pick(is_number(gap), common[cell] + 1, common[cell]);
    }
  }
  for (size_t j = shape->numbers; j < shape->numbers + shape->codes; j++) {
    EACH_CELL (block) {
      const mask differ = to_value(block, cell, j) != from_value(block, cell, j);
      sums[cell] = form == FORM_MAXIMUM ? vector_max(sums[cell], only(differ, splat(1)))
                                        : sums[cell] + only(differ, splat(shape->mismatch));
    }
  }
}

INLINE void observed_squares(const geometry *shape, cells block, vector *sums) {
  EACH_CELL (block) sums[cell] = splat(0);
  for (size_t j = 0; j < shape->numbers; j++) {
    EACH_CELL (block) {
      const vector gap = only(is_number(to_value(block, cell, j)), difference(block, cell, j));
      sums[cell] += gap * gap;
    }
  }
}

INLINE void raise_cells(cells block, vector *values, double power) {
  if (power > 16 || power != (int)power) {
    EACH_CELL (block) values[cell] = vector_pow(values[cell], power);
    return;
  }
  vector bases[TILE_CELLS];
  EACH_CELL (block) bases[cell] = values[cell];
  for (int done = 1; done < (int)power; done++) {
    EACH_CELL (block) values[cell] *= bases[cell];
  }
}

// Gaps are taken relative to the pair's largest, so that no power overflows.
INLINE void minkowski(const geometry *shape, cells block, vector *sums, vector *common) {
  vector largest[TILE_CELLS], inverse[TILE_CELLS], terms[TILE_CELLS];
  sum_gaps(FORM_MAXIMUM, shape, block, largest, common);
  EACH_CELL (block) {
    inverse[cell] = 1 / vector_max(largest[cell], splat(0x1p-1000));
    sums[cell] = splat(0);
  }
  for (size_t j = 0; j < shape->numbers + shape->codes; j++) {
    const bool code = j >= shape->numbers;
    EACH_CELL (block) {
      const vector gap = absolute(known_difference(block, cell, j));
      terms[cell] = vector_min(gap, splat(code ? 1 : INFINITY)) * inverse[cell];
    }
    raise_cells(block, terms, shape->power);
    EACH_CELL (block) sums[cell] += terms[cell] * (code ? shape->mismatch : 1);
  }
  EACH_CELL (block) {
    if (block.gapped) sums[cell] /= common[cell] / shape->features;
    sums[cell] = largest[cell] * vector_pow(sums[cell], 1 / shape->power);
  }
}

INLINE void gower(const geometry *shape, cells block, vector *sums, vector *common) {
  EACH_CELL (block) sums[cell] = common[cell] = splat(0);
  for (size_t j = 0; j < shape->depth; j++) {
    const vector cap = splat(j < shape->numbers ? INFINITY : 1);
    const vector floor = splat(j < shape->flags ? 0 : -INFINITY);
    EACH_CELL (block) {
      const mask present = to_value(block, cell, j) + from_value(block, cell, j) > floor;
      sums[cell] += only(present, vector_min(absolute(difference(block, cell, j)), cap));
      common[cell] += only(present, splat(1));
    }
  }
  EACH_CELL (block) sums[cell] /= common[cell];
}

// The sum of both points over the coordinates that they have in common.
INLINE vector common_total(const geometry *shape, cells block, int cell) {
  vector total = splat(0);
  for (size_t j = 0; j < shape->numbers; j++) {
    const vector both = to_value(block, cell, j) + from_value(block, cell, j);
    total += only(is_number(both), both);
  }
  return total;
}

// One less the cosine, over the coordinates in common. `common` is 0 where there is no angle.
INLINE vector common_angle(const geometry *shape, cells block, int cell, bool centered,
                           vector *common) {
  vector count = {0}, a = {0}, b = {0}, aa = {0}, bb = {0}, ab = {0};
  for (size_t j = 0; j < shape->numbers; j++) {
    const mask both = is_number(difference(block, cell, j));
    const vector u = only(both, from_value(block, cell, j)),
                 v = only(both, to_value(block, cell, j));
    count += only(both, splat(1));
    a += u;
    b += v;
    aa += u * u;
    bb += v * v;
    ab += u * v;
  }
  const vector share = centered ? 1 / count : splat(0);
  const vector own = aa - a * a * share, other = bb - b * b * share;
  *common = only((own > 1e-14 * aa) & (other > 1e-14 * bb), count);
  return vector_max(1 - (ab - a * b * share) / vector_sqrt(own * other), splat(0));
}

INLINE void measure_cells(distance_form form, const geometry *shape, cells block, size_t column) {
  vector sums[TILE_CELLS], common[TILE_CELLS];
  if (form == FORM_MINKOWSKI) {
    minkowski(shape, block, sums, common);
  } else if (form == FORM_GOWER) {
    gower(shape, block, sums, common);
  } else if (form == FORM_OBSERVED_SQUARES) {
    observed_squares(shape, block, sums);
  } else if (form == FORM_COSINE || form == FORM_CORRELATION) {
    EACH_CELL (block) {
      sums[cell] = common_angle(shape, block, cell, form == FORM_CORRELATION, common + cell);
    }
  } else {
    sum_gaps(form, shape, block, sums, common);
  }
  const size_t last = shape->depth - 1;
  const double unit = shape->unit;
  EACH_CELL (block) {
    if (block.gapped && (form == FORM_EUCLIDEAN || form == FORM_MANHATTAN)) {
      sums[cell] /= common[cell] / shape->features;
    }
    if (form == FORM_EUCLIDEAN) sums[cell] = vector_sqrt(sums[cell]);
    if (form == FORM_BRAY_CURTIS || form == FORM_WARD) {
      const double *largest = block.boxes ? block.high : block.to;
      const vector total = block.gapped ? common_total(shape, block, cell)
                                        : load(largest + lane_offset(block, cell, last)) +
                                              from_value(block, cell, last);
      sums[cell] = only(total != 0, sums[cell] / total);
    }
    if (block.gapped || form == FORM_GOWER) {
      sums[cell] = pick(common[cell] > 0, sums[cell], splat(shape->unmeasured));
    }
    store(block.out[cell / block.vectors] + column + lane_offset(block, cell, 0),
          sums[cell] * unit);
  }
}

typedef struct {
  const double *from;
  selection rows;
  const double *to, *high;
  bool boxes, gapped;
  selection panels;
  destination out;
} request;

INLINE void measure_rows(distance_form form, const geometry *shape, request job, size_t first,
                         int rows) {
  cells block = {.boxes = job.boxes,
                 .gapped = job.gapped,
                 .rows = rows,
                 .vectors = rows == 1 ? PANEL / LANES : TILE_VECTORS};
  UNROLLED_FOR (int i = 0; i < rows; i++) {
    const size_t row = selected(job.rows, first + i);
    block.from[i] = job.from + row / PANEL * PANEL * shape->depth + row % PANEL;
    const size_t place = first + i;
    block.out[i] =
        job.out.values + place * job.out.stride - job.out.triangular * (place * (place - 1) / 2);
  }
  for (size_t j = 0; j < job.panels.count * PANEL; j += (size_t)block.vectors * LANES) {
    block.to = job.to + selected(job.panels, j / PANEL) * PANEL * shape->depth + j % PANEL;
    if (job.boxes) block.high = job.high + j;
    measure_cells(form, shape, block, j);
  }
}

INLINE void measure(distance_form form, geometry shape, request job) {
  size_t i = 0;
  for (; i + TILE_ROWS <= job.rows.count; i += TILE_ROWS)
    measure_rows(form, &shape, job, i, TILE_ROWS);
  for (; i < job.rows.count; i++) measure_rows(form, &shape, job, i, 1);
}

// A constant form lets the compiler make one tight loop for each.
INLINE void measure_any(const geometry *shape, request job) {
  switch (shape->form) {
  case FORM_SQUARES: measure(FORM_SQUARES, *shape, job); break;
  case FORM_EUCLIDEAN: measure(FORM_EUCLIDEAN, *shape, job); break;
  case FORM_EUCLIDEAN_SQUARED: measure(FORM_EUCLIDEAN_SQUARED, *shape, job); break;
  case FORM_MANHATTAN: measure(FORM_MANHATTAN, *shape, job); break;
  case FORM_MAXIMUM: measure(FORM_MAXIMUM, *shape, job); break;
  case FORM_MINKOWSKI: measure(FORM_MINKOWSKI, *shape, job); break;
  case FORM_BRAY_CURTIS: measure(FORM_BRAY_CURTIS, *shape, job); break;
  case FORM_WARD: measure(FORM_WARD, *shape, job); break;
  default: break;
  }
}

// No box bounds a point with gaps, so these forms need no version for boxes.
KERNEL void measure_gapped(const geometry *shape, request job) {
  job.boxes = job.gapped = false;
  if (shape->form != FORM_GAPPED) {
    if (shape->form == FORM_GOWER) {
      measure(FORM_GOWER, *shape, job);
    } else {
      measure(FORM_OBSERVED_SQUARES, *shape, job);
    }
    return;
  }
  job.gapped = true;
  switch (shape->basis) {
  case FORM_EUCLIDEAN: measure(FORM_EUCLIDEAN, *shape, job); break;
  case FORM_MANHATTAN: measure(FORM_MANHATTAN, *shape, job); break;
  case FORM_MAXIMUM: measure(FORM_MAXIMUM, *shape, job); break;
  case FORM_MINKOWSKI: measure(FORM_MINKOWSKI, *shape, job); break;
  case FORM_BRAY_CURTIS: measure(FORM_BRAY_CURTIS, *shape, job); break;
  case FORM_COSINE: measure(FORM_COSINE, *shape, job); break;
  default: measure(FORM_CORRELATION, *shape, job); break;
  }
}

KERNEL void distances(const geometry *shape, const double *from, selection rows, const double *to,
                      selection panels, destination out) {
  const request job = {from, rows, to, NULL, false, false, panels, out};
  if (has_gaps(shape) || shape->form == FORM_OBSERVED_SQUARES) {
    measure_gapped(shape, job);
  } else {
    measure_any(shape, job);
  }
}

KERNEL void box_distances(const geometry *shape, const double *from, selection rows,
                          const double *low, const double *high, double *out) {
  measure_any(shape,
              (request){from, rows, low, high, true, false, {0, 1, NULL}, {out, PANEL, false}});
}
