#include "kmeans/records.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"

enum { BLOCK = 256, HELD_CENTERS = 8 };

static records new_records(const records *like, size_t count) {
  records data = *like;
  data.count = count;
  data.values = scratch(count * data.numbers, sizeof *data.values);
  data.levels = scratch(count * data.factors, sizeof *data.levels);
  data.squares = scratch(count, sizeof *data.squares);
  return data;
}

typedef struct {
  const records *data;
  bool *gapped; // by block
} packing;

static void pack_block(void *context, size_t index, int worker) {
  (void)worker;
  const packing *job = context;
  const records *data = job->data;
  const table *x = data->x;
  const span rows = nth_block(index, BLOCK, x->rows);
  double values[BLOCK], squares[BLOCK] = {0};
  for (size_t j = 0; j < x->numbers; j++) {
    table_read(x, x->columns[j].feature, rows, values);
    job->gapped[index] |= isnan(kernels->dot(values, values, rows.count));
    double *to = data->values + rows.first * x->numbers + j;
    for (size_t i = 0; i < rows.count; i++) {
      to[i * x->numbers] = values[i];
      squares[i] += real_max(values[i] * values[i], 0); // 0 for NaN
    }
  }
  size_t first_level = x->numbers;
  for (size_t f = 0; f < x->factors; first_level += table_factor(x, f++)->levels) {
    for (size_t i = rows.first; i < span_end(rows); i++) {
      const int code = table_factor(x, f)->integers[i];
      const int level = code == MISSING_INTEGER ? (int)x->width : (int)first_level + code - 1;
      data->levels[i * x->factors + f] = level;
      squares[i - rows.first] += data->lengths[level] * data->lengths[level];
    }
  }
  memcpy(data->squares + rows.first, squares, rows.count * sizeof *squares);
}

// The table's feature for each coordinate.
static size_t *coordinate_features(const table *x) {
  size_t *features = scratch(x->width, sizeof *features), *next = features;
  for (const column *from = x->columns; from < x->columns + x->numbers + x->factors; from++) {
    for (size_t level = 0; level < size_max(from->levels, 1); level++)
      *next++ = from->feature + level;
  }
  return features;
}

records pack_records(const table *x, const double *weights) {
  records data = {.x = x, .numbers = x->numbers, .factors = x->factors, .width = x->width};
  data = new_records(&data, x->rows);
  const size_t *features = coordinate_features(x);
  double *lengths = scratch_zeroed(x->width + 1, sizeof *lengths);
  for (size_t j = x->numbers; j < x->width; j++) lengths[j] = 1 / table_scale(x, features[j]);
  data.lengths = lengths;
  if (!weights) {
    double *ones = scratch(x->rows, sizeof *ones);
    for (size_t i = 0; i < x->rows; i++) ones[i] = 1;
    weights = ones;
  }
  data.weights = weights;
  const size_t blocks = blocks_of(x->rows, BLOCK);
  packing job = {&data, scratch_zeroed(blocks, sizeof(bool))};
  parallel_for(blocks, (double)(x->rows * (x->numbers + x->factors)), pack_block, &job);
  for (size_t block = 0; block < blocks; block++) data.gapped |= job.gapped[block];
  return data;
}

static void copy_record(const records *from, size_t row, const records *to, size_t place) {
  memcpy(to->values + place * to->numbers, from->values + row * to->numbers,
         to->numbers * sizeof *to->values);
  memcpy(to->levels + place * to->factors, from->levels + row * to->factors,
         to->factors * sizeof *to->levels);
  to->squares[place] = from->squares[row];
}

static uint64_t hash_record(const records *data, size_t row) {
  uint64_t hash = 0;
  for (size_t j = 0; j < data->numbers; j++) {
    const double value = data->values[row * data->numbers + j] + 0.0; // one zero
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
  }
  for (size_t f = 0; f < data->factors; f++) {
    hash = hash * 1021 + data->levels[row * data->factors + f];
  }
  return scramble(hash);
}

static bool same_record(const records *a, size_t i, const records *b, size_t j) {
  bool same = true;
  for (size_t c = 0; c < a->numbers; c++) {
    const double u = a->values[i * a->numbers + c], v = b->values[j * a->numbers + c];
    same &= u == v || (isnan(u) && isnan(v));
  }
  for (size_t f = 0; f < a->factors; f++) {
    same &= a->levels[i * a->factors + f] == b->levels[j * a->factors + f];
  }
  return same;
}

bool collapse_records(const records *all, size_t limit, records *distinct, int *group) {
  limit = size_min(limit, all->count);
  size_t slots = 2, found = 0;
  while (slots < 4 * limit) slots *= 2;
  int *owners = scratch_zeroed(slots, sizeof *owners); // a group, from 1
  int *leaders = scratch(limit, sizeof *leaders);
  for (size_t i = 0; i < all->count; i++) {
    size_t slot = hash_record(all, i) & (slots - 1);
    while (owners[slot] && !same_record(all, i, all, leaders[owners[slot] - 1])) {
      slot = (slot + 1) & (slots - 1);
    }
    if (!owners[slot]) {
      if (found == limit) return false;
      leaders[found++] = (int)i;
      owners[slot] = (int)found;
    }
    group[i] = owners[slot] - 1;
  }
  *distinct = *all;
  if (found == all->count) return true;
  *distinct = new_records(all, found);
  double *weights = scratch_zeroed(found, sizeof *weights);
  for (size_t g = 0; g < found; g++) copy_record(all, leaders[g], distinct, g);
  for (size_t i = 0; i < all->count; i++) weights[group[i]] += all->weights[i];
  distinct->weights = weights;
  return true;
}

records sample_records(const records *all, size_t size, stream *random) {
  const double *squares = all->squares;
  const double mass = kernels->sum_deviations(all->weights, NULL, all->count, 0, 1, false);
  const double spread = kernels->dot(all->weights, squares, all->count);
  const double by_mass = (double)size / 2 / mass, by_spread = (double)size / 2 / spread;
  const size_t capacity = size + size / 8; // ten standard deviations to spare
  records sample = new_records(all, capacity);
  double *weights = scratch(capacity, sizeof *weights);
  sample.weights = weights;
  sample.count = 0;
  for (size_t i = 0; i < all->count && sample.count < capacity; i++) {
    const double chance = all->weights[i] * (by_mass + by_spread * squares[i]);
    if (random_uniform(random) >= chance) continue;
    copy_record(all, i, &sample, sample.count);
    weights[sample.count++] = all->weights[i] / real_min(chance, 1);
  }
  return sample;
}

// Indicators are centred in the table's features, and not in a centre.
static double level_offset(const records *data, size_t coordinate, size_t feature) {
  return table_center(data->x, feature) * data->lengths[coordinate];
}

void centers_from_features(const records *data, const double *features, size_t k, double *centers) {
  const size_t *feature = coordinate_features(data->x);
  for (size_t j = 0; j < data->width; j++) {
    const double offset = level_offset(data, j, feature[j]);
    for (size_t c = 0; c < k; c++)
      centers[c * data->width + j] = features[c + feature[j] * k] + offset;
  }
}

void centers_to_features(const records *data, const double *centers, size_t k, double *features) {
  const size_t *feature = coordinate_features(data->x);
  for (size_t j = 0; j < data->width; j++) {
    const double offset = level_offset(data, j, feature[j]);
    for (size_t c = 0; c < k; c++)
      features[c + feature[j] * k] = centers[c * data->width + j] - offset;
  }
}

static geometry squared_numbers(const records *data) {
  return (geometry){.form = data->gapped ? FORM_OBSERVED_SQUARES : FORM_SQUARES,
                    .numbers = data->numbers,
                    .depth = data->numbers,
                    .unit = 1};
}

targets new_targets(const records *data, size_t capacity) {
  return (targets){new_points(squared_numbers(data), capacity),
                   scratch_zeroed((data->width + 1) * capacity + HELD_CENTERS, sizeof(double)),
                   capacity};
}

void set_target(const records *data, const targets *to, size_t index, const double *center) {
  double *point = point_at(&to->numbers, index);
  for (size_t j = 0; j < data->numbers; j++) point[j * PANEL] = center[j];
  size_t first = data->numbers;
  for (size_t f = 0; f < data->factors; f++) {
    const size_t levels = table_factor(data->x, f)->levels;
    const double squares = kernels->dot(center + first, center + first, levels);
    for (size_t j = first; j < first + levels; j++) {
      const double gap = data->lengths[j] - center[j];
      to->level_costs[j * to->capacity + index] =
          real_max(squares - center[j] * center[j], 0) + gap * gap;
    }
    first += levels;
  }
}

batch *new_batches(const records *data, size_t capacity, int workers) {
  batch *batches = scratch(workers, sizeof *batches);
  for (int worker = 0; worker < workers; worker++) {
    batches[worker].rows = new_points(squared_numbers(data), BATCH);
    batches[worker].tile = scratch(capacity * BATCH, sizeof(double));
  }
  return batches;
}

// A few centres' sums stay in registers while all of the row's factors pass.
static void add_level_costs(const records *data, size_t row, const targets *to, size_t k,
                            double *tile) {
  const int *levels = data->levels + row * data->factors;
  for (size_t first = 0; first < k; first += HELD_CENTERS) {
    double sums[HELD_CENTERS] = {0};
    for (size_t f = 0; f < data->factors; f++) {
      const double *costs = to->level_costs + levels[f] * to->capacity + first;
#pragma GCC unroll 8
      for (size_t c = 0; c < HELD_CENTERS; c++) sums[c] += costs[c];
    }
    for (size_t c = 0; c < size_min(k - first, HELD_CENTERS); c++)
      tile[(first + c) * BATCH] += sums[c];
  }
}

void measure_batch(const records *data, const int *rows, size_t count, const targets *to, size_t k,
                   batch *out) {
  kernels->gather_points(data->values, data->numbers, rows, count, out->rows.values);
  distance_tile(&to->numbers, run_of((span){0, k}), &out->rows, (span){0, count}, out->tile, BATCH);
  for (size_t i = 0; data->factors && i < count; i++)
    add_level_costs(data, rows[i], to, k, out->tile + i);
  kernels->fold_minima(out->tile, BATCH, (span){0, k}, blocks_of(count, PANEL),
                       (column_minima){out->least, out->second, out->nearest});
}

void measure_run(const records *data, span rows, const targets *to, size_t k, batch *out) {
  int indices[BATCH];
  for (int i = 0; i < BATCH; i++) indices[i] = (int)rows.first + i;
  measure_batch(data, indices, rows.count, to, k, out);
}
