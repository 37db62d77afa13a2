// The inner loops. Each is written once, in a *_kernels.h file, and compiled
// for every instruction set; `kernels` points to the set in use.
#ifndef OCCAM_KERNELS_H
#define OCCAM_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/sizes.h"
#include "base/sort.h"

// Points are stored in panels of PANEL: all their first coordinates, then all
// their second ones. Blocks for products have a multiple of STRIP rows.
enum { PANEL = 16, STRIP = 32 };
// Products that read a table in place take this many columns at a time.
enum { IN_PLACE_COLUMNS = 4 };
enum { MAX_RANKED = 32 };
enum { TALLIED = 8, TALLY_WIDTH = 3 * TALLIED };
// The largest system that solve_each() takes. R/pca-gaps.R has the same limit.
enum { MAX_SOLVED = 100 };
// The single-precision filter takes this many queries against this many points.
enum { FILTER_ROWS = 6, FILTER_WIDTH = 64 };

typedef enum {
  FORM_SQUARES, // squared Euclidean, free to use fused multiply-add
  FORM_EUCLIDEAN, // rounds as stats::dist() does, so that ties are the same
  FORM_EUCLIDEAN_SQUARED, // the same, before its root
  FORM_MANHATTAN,
  FORM_MAXIMUM,
  FORM_MINKOWSKI,
  FORM_BRAY_CURTIS, // the last coordinate is the sum of the others
  FORM_WARD, // squares, over the sum of the last coordinates
  FORM_GOWER, // averages over the coordinates that a pair has in common
  FORM_OBSERVED_SQUARES, // FORM_SQUARES, but for the coordinates that the second point lacks
  FORM_GAPPED, // a `basis` form over the coordinates in common, rescaled as stats::dist() does
  FORM_COSINE, // these two are only a basis: complete points are given unit length instead
  FORM_CORRELATION
} distance_form;

// How two points are compared. A point is `numbers` numbers, then `codes`
// factor codes, which stand for their indicators without being expanded.
typedef struct {
  distance_form form, basis;
  size_t numbers, codes;
  size_t depth; // coordinates stored per point
  size_t flags; // Gower: the first numbers, which count unless both are zero
  double mismatch; // what two different codes add
  double power; // Minkowski
  double unit; // multiplies the result
  double features; // gapped: the numbers, and the indicators that the codes stand for
  double unmeasured; // gapped and Gower: the distance of a pair with nothing in common, or NaN
} geometry;

// A gap is NaN.
static inline bool has_gaps(const geometry *shape) {
  return shape->form == FORM_GOWER || shape->form == FORM_GAPPED;
}

// Some points of a set: those `listed`, or without a list those from `first` on.
typedef struct {
  size_t first, count;
  const int *listed;
} selection;

static inline selection run_of(span rows) { return (selection){rows.first, rows.count, NULL}; }
static inline selection list_of(const int *rows, size_t count) {
  return (selection){0, count, rows};
}
static inline size_t selected(selection rows, size_t i) {
  return rows.listed ? (size_t)rows.listed[i] : rows.first + i;
}

// Rows start `stride` apart, and in a triangle each step is one shorter.
typedef struct {
  double *values;
  size_t stride;
  bool triangular;
} destination;

// The two least values in each column of a tile, and the row of the least.
typedef struct {
  double *least, *second;
  int *row;
} column_minima;

typedef struct {
  double low, high;
} value_range;

typedef struct {
  int low, high;
} code_range;

// Over the values that are not NaN: their weights, and their weighted deviations.
typedef struct {
  double mass, mass_squares, sum, squares;
} observed_sums;

typedef struct {
  double *sum, *squares, *low, *high;
} column_sums;

// Row i's entry starts at entries[(codes[i] - 1) * width], and is padded to a
// multiple of 8.
typedef struct {
  const int *codes;
  const double *entries;
  size_t width;
} lookup;

// A run of a column that is read where it lies, less its `center`. Meanwhile the run `ahead` is
// fetched from memory.
typedef struct {
  const double *values, *ahead;
  double center;
} column_run;

// The right-hand side of a product: element (i, j) is values[i * down + j * across].
typedef struct {
  const double *values;
  size_t down, across;
} strided;

typedef enum {
  VARIANCE_CONSTANT,
  VARIANCE_BINOMIAL,
  VARIANCE_POISSON,
  VARIANCE_GAMMA,
  VARIANCE_POWER,
  VARIANCE_NEGATIVE_BINOMIAL
} glm_variance;
typedef struct {
  glm_variance variance;
  double shape; // the power, or the negative binomial's theta
} glm_family;
typedef enum {
  LINK_IDENTITY,
  LINK_LOG,
  LINK_LOGIT,
  LINK_PROBIT,
  LINK_CLOGLOG,
  LINK_INVERSE,
  LINK_SQRT
} glm_link;

typedef struct {
  double deviance, pearson;
} misfit;

// Up to MODEL_ROWS rows of one column: a factor's `codes` from 1, or else `numbers`.
enum { MODEL_ROWS = 128, MAX_MODEL_TILE = 16 };
typedef struct {
  const int *codes;
  const double *numbers;
  size_t count;
} model_column;

// A point of a map, and the `targets` for its distances to `count` others.
typedef struct {
  const double *own, *targets;
  const double *others; // by axis, `stride` apart, as is:
  double *gradient;
  size_t count, rank, stride;
  bool sammon;
} pulled_point;

typedef struct {
  // Row i of `out`: from the i-th of `rows` in `from` to each point in those `panels` of `to`.
  void (*distances)(const geometry *shape, const double *from, selection rows, const double *to,
                    selection panels, destination out);
  // The same to one panel of boxes, given by their corners; the stride is PANEL.
  void (*box_distances)(const geometry *shape, const double *from, selection rows,
                        const double *low, const double *high, double *out);
  // For each row of a tile one panel wide, a bit for each value that is at most
  // its row's limit, or else at most its column's; `column_limits` may be NULL.
  // Returns the bits of all rows together.
  unsigned (*mark_within)(const double *tile, size_t rows, const double *row_limits,
                          const double *column_limits, unsigned *marks);
  // Folds a tile of PANEL by PANEL into `totals`: its weighted values are added,
  // or without weights the larger are kept.
  void (*fold_tile)(const double *tile, const double *row_weights, const double *column_weights,
                    double *totals);
  // Copies the listed rows of a row-major matrix into panels.
  void (*gather_points)(const double *matrix, size_t depth, const int *rows, size_t count,
                        double *panels);
  // Folds rows of a tile into `minima`; the first row wins a tie.
  void (*fold_minima)(const double *tile, size_t stride, span rows, size_t panels,
                      column_minima minima);
  // Folds weighted rows of a tile into each column's `sums`.
  void (*fold_sums)(const double *tile, size_t stride, const double *weights, size_t rows,
                    size_t panels, column_sums sums);
  // Adds weight * min(x - low, 0) to `below`, and weight * (x held between low
  // and high, less low) to `between`.
  void (*add_clamped)(const double *x, size_t panels, double low, double high, double weight,
                      double *below, double *between);
  // Sorts up to MAX_RANKED keys of 0 or more, but for their last five bits, with no
  // branch to mispredict. There must be room for MAX_RANKED.
  void (*sort_few)(keyed *entries, size_t count);
  // The first position of the least values[i] + penalties[i]; count > 0, and
  // `penalties` may be NULL.
  size_t (*position_of_least)(const double *values, const double *penalties, size_t count);

  // out += a'b and out += ab, on column-major blocks that share `stride`.
  // `lower` allows them to skip what lies above the diagonal.
  void (*add_cross)(const double *a, size_t a_columns, const double *b, size_t b_columns,
                    size_t rows, size_t stride, bool lower, double *out);
  void (*add_product)(const double *a, size_t rows, size_t depth, strided b, size_t columns,
                      size_t stride, bool lower, double *out);
  // The same where `a` is not packed. `rows` is a multiple of STRIP.
  void (*add_cross_in_place)(const column_run *a, size_t a_columns, const double *b,
                             size_t b_columns, size_t rows, size_t stride, double *out);
  void (*add_product_in_place)(const column_run *a, size_t rows, size_t depth, strided b,
                               size_t columns, size_t stride, double *out);

  // out[i + j * stride] = the sum over look-ups of column j of row i's entry.
  // It may also write the rest of a STRIP of rows.
  void (*sum_lookups)(const lookup *lookups, size_t count, span rows, span columns, size_t stride,
                      double *out);

  // The least integer, which is R's NA, becomes NaN.
  void (*to_doubles)(const int *x, size_t count, double *out);
  code_range (*range_of_codes)(const int *x, size_t count);
  void (*standardize)(const double *x, size_t count, double center, double scale, double *out);
  void (*take_roots)(double *x, size_t count);
  void (*multiply_each)(const double *x, const double *y, size_t count, double *out);
  // Turns each row of log-odds, in columns `stride` apart, into probabilities.
  void (*softmax)(double *scores, size_t rows, size_t columns, size_t stride);
  void (*take_squares)(double *x, size_t count);
  // out = (x / unit)^power, for a positive power. 0 stays 0.
  void (*take_powers)(const double *x, size_t count, double unit, double power, double *out);
  // Passes over NaN.
  void (*extend_range)(const double *x, size_t count, value_range *range);
  // The sum of (x - center) * unit or of its square; `weights` may be NULL.
  double (*sum_deviations)(const double *x, const double *weights, size_t count, double center,
                           double unit, bool squared);
  // The same sums at once, where there are gaps.
  observed_sums (*sum_observed)(const double *x, const double *weights, size_t count, double center,
                                double unit);
  // sums += weight * x, but at a NaN `unobserved` gains the weight, unless it is NULL.
  void (*add_observed)(double weight, const double *x, size_t count, double *sums,
                       double *unobserved);
  // Makes each NaN 0, and sets `present` to 0 there and 1 elsewhere. `count` is a multiple of 8.
  void (*split_gaps)(double *x, size_t count, double *present);
  // out = x, but center + scale * guesses where x is NaN.
  void (*fill_gaps)(const double *x, const double *guesses, size_t count, double center,
                    double scale, double *out);
  double (*dot)(const double *x, const double *y, size_t count);
  void (*add_scaled)(double factor, const double *x, size_t count, double *y);
  // out = |matrix| weights, for a square matrix. It reads and writes up to the next multiple of 8
  // rows.
  void (*sum_magnitudes)(const double *matrix, size_t stride, size_t count, const double *weights,
                         double *out);
  // The sum of weights[i] * min(x[i], caps[i]).
  double (*capped_sum)(const double *x, const double *caps, const double *weights, size_t count);
  // out[i] = base[i] - (sum - sums[i])^2 / (mass - masses[i]). It reads and
  // writes up to the next multiple of 8.
  void (*segment_costs)(const double *base, const double *sums, const double *masses, size_t count,
                        double sum, double mass, double *out);
  // out[i] = factor * others[i] - sums[i] / (mass - masses[i]), padded likewise.
  void (*mean_gaps)(const double *sums, const double *others, const double *masses, size_t count,
                    double mass, double factor, double *out);
  // One column of a symmetric matrix, from its diagonal down: subtracts its
  // part of vw' + wv', then adds its part of the product with `next` to `out`.
  void (*update_symmetric)(double *column, size_t count, const double *v, const double *w,
                           const double *next, double *out);

  // Each line of a sparse matrix times a row-major one; `width` is a multiple of 8.
  void (*sum_lines)(const int *starts, size_t lines, const int *places, const double *values,
                    const double *by, size_t width, double *out);
  // Row i becomes (itself - before[i] * shift) * factors[i], and `sums` the total
  // of the new rows times `after`.
  void (*shift_rows)(double *values, size_t rows, size_t width, const double *shift,
                     const double *before, const double *factors, const double *after,
                     double *sums);
  // Returns the squared errors, for Sammon each over its target. Takes each pair's pull from the
  // `gradient`, and leaves their total on each axis in `sums`, which has room for 8 to an axis.
  double (*pull_point)(const pulled_point *point, double *sums);
  // Each coefficient in turn goes to its best value of 0 or more, for a STRIP of rows.
  void (*sweep_nonnegative)(const double *gram, size_t rank, const double *products, double *x);
  // For each of `rows` rows, a multiple of 8, with its entries `rows` apart: inverts a positive
  // definite matrix, packed as packed_cell() says, and multiplies `right` by that inverse.
  void (*solve_each)(double *matrices, size_t size, const double *right, size_t rows, double *out);
  // Adds the products of each row's `vectors` to its packed matrix.
  void (*add_outer_each)(const double *vectors, size_t size, size_t rows, double *matrices);
  // out = max(now + momentum * (now - before), 0)
  void (*extrapolate)(const double *now, const double *before, double momentum, size_t count,
                      double *out);

  // scores[i * FILTER_WIDTH + j]: query i's dot product with point j, plus the point's
  // last entry. Returns a bit for each query with a score that reaches its floor.
  unsigned (*score_panel)(const float *queries, const float *panel, size_t depth,
                          const float *floors, float *scores);
  uint64_t (*mark_scores)(const float *scores, float floor);

  // Replaces each linear predictor by its score, the log-likelihood's slope, and gives
  // the root of its working weight. The deviance is NaN if a mean is out of range.
  misfit (*glm_terms)(glm_family family, glm_link link, const double *y, const double *weights,
                      size_t count, double *eta, double *roots);
  // The same for `model_tile` models side by side, which have that many entries for each row and
  // each feature. Predictors start at the offsets, gain each column's effects, and become scores.
  size_t model_tile;
  void (*start_models)(const double *offsets, size_t count, double *eta);
  void (*predict_models)(model_column from, const double *effects, double *eta);
  void (*score_models)(glm_family family, glm_link link, const double *y, const double *weights,
                       size_t count, double *eta, double *deviances);
  void (*sum_scores)(model_column from, const double *scores, double *sums);
  // out = by * (1 where lower < x <= upper, else 0). These take a multiple of 8, and `by` may be
  // NULL.
  void (*multiply_band)(const double *x, size_t count, double lower, double upper, const double *by,
                        double *out);
  // out = by * (a line from 0 at `lower` to 1 at `upper`, and flat beyond them)
  void (*multiply_slope)(const double *x, size_t count, double lower, double upper,
                         const double *by, double *out);
  // out = by * (the bit of `members` that each code numbers)
  void (*multiply_group)(const int *codes, size_t count, uint64_t members, const double *by,
                         double *out);
  // Copies codes, with 0 for NA.
  void (*clear_gaps)(const int *codes, size_t count, int *out);
  // out = log(x + shift), or a very low number where there is none
  void (*take_logs)(const double *x, size_t count, double shift, double *out);
  // Adds row i of `rows` to row codes[i] of `sums`. A row has TALLY_WIDTH entries.
  void (*tally_rows)(const double *rows, const int *codes, size_t count, double *sums);
  // Makes such rows from the values u of TALLIED features, `count` apart: g u, h u and h u u.
  void (*spread_rows)(const double *values, const double *g, const double *h, size_t count,
                      double *rows);
  // How many of the increasing `cuts` each value is above, plus one.
  void (*find_bins)(const double *x, size_t count, const double *cuts, size_t cut_count, int *bins);
  // Advances 64 rows of EDIT_PAIRS edit tables along their texts. For each step and pair,
  // `matches` marks the rows with that letter, and `carries` has the change along the row
  // above (1 for a rise, 2 for a fall; at the `top`, unread), which becomes that along the last
  // row. Marks the rows where each table's last column `rises` and `falls`.
  void (*edit_sweep)(const uint64_t *matches, bool top, uint64_t *carries, const double *lengths,
                     size_t steps, uint64_t *rises, uint64_t *falls);
} kernel_set;

enum { EDIT_PAIRS = 8 };

// A symmetric matrix is packed as its lower triangle, row by row.
static inline size_t packed_size(size_t size) { return size * (size + 1) / 2; }
static inline size_t packed_cell(size_t i, size_t j) {
  return i >= j ? packed_size(i) + j : packed_size(j) + i;
}

typedef enum { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } instruction_set;

extern const kernel_set *kernels;

// Or the best that the processor has, if that is less.
void use_instruction_set(instruction_set wanted);

// gcc on Windows misaligns the wide vectors that it spills: see Makevars.win.
#if defined(__x86_64__) && (!defined(_WIN32) || defined(OCCAM_UNALIGNED_MOVES))
#define OCCAM_WIDE_VECTORS
#endif

#endif
