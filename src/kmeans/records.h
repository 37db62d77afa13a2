// The data of k-means. Rows are stored whole, since most steps visit only a
// few of them, and factors stay codes. A centre is a plain vector: the numbers,
// then for each level its share times the length of its indicator. A gap among
// the numbers is NaN, and adds nothing to any distance or sum.
#ifndef OCCAM_RECORDS_H
#define OCCAM_RECORDS_H

#include "base/random.h"
#include "linalg/distances.h"

typedef struct {
  const table *x;
  size_t count, numbers, factors, width;
  bool gapped; // some number is NaN
  double *values; // count by numbers
  int *levels; // count by factors: the coordinate of each row's level, or `width` for NA
  const double *lengths; // by coordinate: an indicator's, or 0 for a number
  const double *weights;
  double *squares; // by row: its squared length
} records;

// `weights` may be NULL. A factor may have gaps only in rows that are to be assigned.
records pack_records(const table *x, const double *weights);

// Sums the weights of equal rows, and sets each row's `group`. Gives up, and
// returns false, once there are more than `limit` distinct ones.
bool collapse_records(const records *all, size_t limit, records *distinct, int *group);

// About `size` rows, weighted to stand for all. Rows far from the origin, which
// is near the mean, are more likely to be drawn (Bachem, Lucic and Krause 2018),
// so that small remote clusters are not missed.
records sample_records(const records *all, size_t size, stream *random);

// sum += weight * row. At a gap the weight goes to `unobserved` instead, unless that is NULL.
static inline void add_record(const records *data, size_t row, double weight, double *sum,
                              double *unobserved) {
  const double *values = data->values + row * data->numbers;
  const int *levels = data->levels + row * data->factors;
  if (data->gapped) {
    kernels->add_observed(weight, values, data->numbers, sum, unobserved);
  } else {
    for (size_t j = 0; j < data->numbers; j++) sum[j] += weight * values[j];
  }
  for (size_t f = 0; f < data->factors; f++) sum[levels[f]] += weight * data->lengths[levels[f]];
}

// Between centres and a k-row matrix of the table's features.
void centers_from_features(const records *data, const double *features, size_t k, double *centers);
void centers_to_features(const records *data, const double *centers, size_t k, double *features);

// Centres made ready to be measured against.
typedef struct {
  points numbers;
  double *level_costs; // by level, then centre
  size_t capacity;
} targets;

targets new_targets(const records *data, size_t capacity);
void set_target(const records *data, const targets *to, size_t index, const double *center);

// One worker's room for the squared distances of up to BATCH rows.
enum { BATCH = 64 };
typedef struct {
  points rows;
  double *tile; // tile[center * BATCH + row]
  double least[BATCH], second[BATCH];
  int nearest[BATCH];
} batch;

batch *new_batches(const records *data, size_t capacity, int workers);
void measure_batch(const records *data, const int *rows, size_t count, const targets *to, size_t k,
                   batch *out);
// The same for consecutive rows.
void measure_run(const records *data, span rows, const targets *to, size_t k, batch *out);

#endif
