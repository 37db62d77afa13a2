#include "discover/features.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

enum { BLOCK = FEATURE_BLOCK, MAX_SLICES = 16, MAX_GRAM_SLICES = 8 };

// What is read of a column. Each is NULL unless some atom needs it.
typedef struct {
  double *values, *logs;
  int *codes;
} column_block;

struct feature_reader {
  feature_source source;
  column_block *blocks; // by column
  size_t *used, count; // the columns that are read
};

static void make_room(feature_reader *reader, const atom *shape) {
  column_block *block = reader->blocks + shape->column;
  if (!block->values && !block->codes) {
    reader->used[reader->count++] = shape->column;
    if (shape->kind == ATOM_GROUP) block->codes = scratch_zeroed(BLOCK, sizeof(int));
    if (shape->kind != ATOM_GROUP) block->values = scratch_zeroed(BLOCK, sizeof(double));
  }
  if (shape->kind == ATOM_LOG_SLOPE && !block->logs) block->logs = scratch(BLOCK, sizeof(double));
}

feature_reader **new_feature_readers(feature_set set) {
  feature_reader **readers =
      (feature_reader **)scratch(parallel_workers(), sizeof(feature_reader *));
  for (int worker = 0; worker < parallel_workers(); worker++) {
    feature_reader *reader = readers[worker] = scratch(1, sizeof *reader);
    *reader = (feature_reader){set.source, scratch_zeroed(set.source.count, sizeof(column_block)),
                               scratch(set.source.count, sizeof(size_t)), 0};
    for (const feature *each = set.features; each < set.features + set.count; each++) {
      for (size_t a = 0; a < each->count; a++) make_room(reader, each->atoms[a]);
    }
  }
  return readers;
}

void read_feature_block(feature_reader *reader, span rows, const int *listed) {
  static const double zeros[BLOCK] = {0};
  for (const size_t *j = reader->used; j < reader->used + reader->count; j++) {
    const column *from = reader->source.columns + *j;
    const column_block block = reader->blocks[*j];
    for (size_t i = 0; block.codes && listed && i < rows.count; i++) {
      block.codes[i] = from->integers[listed[rows.first + i]];
    }
    if (block.codes)
      kernels->clear_gaps(listed ? block.codes : from->integers + rows.first, rows.count,
                          block.codes);
    if (!block.values) continue;
    for (size_t i = 0; listed && i < rows.count; i++) {
      block.values[i] = value_at(from, listed[rows.first + i]);
    }
    kernels->fill_gaps(listed ? block.values : column_values(from, rows, block.values), zeros,
                       rows.count, reader->source.fills[*j], 0, block.values);
    if (block.logs) kernels->take_logs(block.values, BLOCK, reader->source.shifts[*j], block.logs);
  }
}

static void multiply_atom(const feature_reader *reader, const atom *shape, bool first,
                          double *out) {
  const double *by = first ? NULL : out;
  const column_block block = reader->blocks[shape->column];
  const double shift = reader->source.shifts[shape->column];

  switch (shape->kind) {
  case ATOM_BAND:
    kernels->multiply_band(block.values, BLOCK, shape->lower, shape->upper, by, out);
    break;
  case ATOM_SLOPE:
    kernels->multiply_slope(block.values, BLOCK, shape->lower, shape->upper, by, out);
    break;
  case ATOM_LOG_SLOPE:
    kernels->multiply_slope(block.logs, BLOCK, log(shape->lower + shift), log(shape->upper + shift),
                            by, out);
    break;
  case ATOM_GROUP:
    if (shape->bits) {
      kernels->multiply_group(block.codes, BLOCK, shape->bits, by, out);
      break;
    }
    for (size_t i = 0; i < BLOCK; i++)
      out[i] = (first ? 1 : out[i]) * shape->members[block.codes[i]];
  }
}

void feature_values(const feature_reader *reader, const feature *of, double *out) {
  for (size_t i = 0; of->count == 0 && i < BLOCK; i++) out[i] = 1;
  for (size_t a = 0; a < of->count; a++) multiply_atom(reader, of->atoms[a], a == 0, out);
}

typedef struct {
  feature_set set;
  feature_reader **readers;
  size_t slices;
  const double *by; // the coefficients, or the scores
  double *out;
  enum { STORE, ADD, GRADIENT } use;
} feature_pass;

static void pass_slice(void *context, size_t slice, int worker) {
  const feature_pass *job = context;
  const size_t count = job->set.count, height = job->set.source.rows;
  const size_t blocks = blocks_of(height, BLOCK);
  _Alignas(64) double values[BLOCK];
  for (size_t block = slice * blocks / job->slices; block < (slice + 1) * blocks / job->slices;
       block++) {
    const span rows = nth_block(block, BLOCK, height);
    read_feature_block(job->readers[worker], rows, NULL);
    for (size_t f = 0; f < count; f++) {
      feature_values(job->readers[worker], job->set.features + f, values);
      if (job->use == STORE) {
        memcpy(job->out + f * height + rows.first, values, rows.count * sizeof *values);
      } else if (job->use == ADD) {
        kernels->add_scaled(job->by[f], values, rows.count, job->out + rows.first);
      } else {
        job->out[slice * count + f] += kernels->dot(job->by + rows.first, values, rows.count);
      }
    }
    checkpoint();
  }
}

static size_t slices_for(feature_set set) {
  return size_max(size_min(blocks_of(set.source.rows, (size_t)4 * BLOCK), MAX_SLICES), 1);
}

static void run_pass(feature_pass job) {
  job.readers = new_feature_readers(job.set);
  job.slices = slices_for(job.set);
  parallel_for(job.slices, (double)(job.set.source.rows * job.set.count), pass_slice, &job);
}

void store_features(feature_set set, double *out) {
  run_pass((feature_pass){.set = set, .out = out, .use = STORE});
}

void add_features(feature_set set, const double *coefficients, double *sums) {
  run_pass((feature_pass){.set = set, .by = coefficients, .out = sums, .use = ADD});
}

void feature_gradient(feature_set set, const double *scores, double *gradient) {
  double *parts = scratch_zeroed(slices_for(set) * set.count, sizeof *parts);
  run_pass((feature_pass){.set = set, .by = scores, .out = parts, .use = GRADIENT});
  memset(gradient, 0, set.count * sizeof *gradient);
  for (size_t slice = 0; slice < slices_for(set); slice++) {
    kernels->add_scaled(1, parts + slice * set.count, set.count, gradient);
  }
}

row_sample draw_rows(const double *importance, size_t rows, size_t size) {
  const double all = kernels->sum_deviations(importance, NULL, rows, 0, 1, false);
  const size_t room = size_min(rows, size + 2) + BLOCK;
  row_sample drawn = {scratch(room, sizeof(int)), scratch_zeroed(room, sizeof(double)), 0,
                      rows <= size ? 0 : all / (double)size};
  double passed = drawn.step / 2;
  for (size_t i = 0; i < rows && drawn.count + BLOCK < room; i++) {
    passed += real_min(importance[i], drawn.step);
    const bool taken = passed >= drawn.step && importance[i] > 0;
    drawn.rows[drawn.count] = (int)i;
    drawn.count += taken;
    passed -= drawn.step * taken;
  }
  for (size_t i = 0; i < drawn.count; i++) {
    drawn.times[i] = real_max(drawn.step / importance[drawn.rows[i]], 1);
  }
  return drawn;
}

typedef struct {
  feature_set set;
  feature_reader **readers;
  const int *rows;
  const double *roots; // of the rows' weights
  size_t count, slices, stride;
  double *blocks; // by worker
  double *sums; // by slice
} gram_pass;

static void gram_slice(void *context, size_t slice, int worker) {
  const gram_pass *job = context;
  const size_t count = job->set.count, size = job->stride * count;
  double *block = job->blocks + worker * size;
  for (size_t index = slice; index * BLOCK < job->count; index += job->slices) {
    const span rows = nth_block(index, BLOCK, job->count);
    read_feature_block(job->readers[worker], rows, job->rows);
    for (size_t f = 0; f < count; f++) {
      double *values = block + f * job->stride;
      feature_values(job->readers[worker], job->set.features + f, values);
      kernels->multiply_each(values, job->roots + rows.first, BLOCK, values);
    }
    kernels->add_cross(block, count, block, count, round_up(rows.count, STRIP), job->stride, true,
                       job->sums + slice * size);
    checkpoint();
  }
}

double feature_gram(feature_set set, const double *weights, size_t size, double *gram) {
  const size_t count = set.count;
  const row_sample drawn = draw_rows(weights, set.source.rows, size);
  for (size_t i = 0; i < drawn.count; i++)
    drawn.times[i] = sqrt(drawn.times[i] * weights[drawn.rows[i]]);
  gram_pass job = {.set = set,
                   .readers = new_feature_readers(set),
                   .rows = drawn.rows,
                   .roots = drawn.times,
                   .count = drawn.count,
                   .stride = round_up(size_max(count, BLOCK), 16) + 8};
  job.slices = size_max(size_min(blocks_of(job.count, (size_t)2 * BLOCK), MAX_GRAM_SLICES), 1);
  job.blocks = scratch(parallel_workers() * job.stride * count, sizeof(double));
  job.sums = scratch_zeroed(job.slices * job.stride * count, sizeof(double));
  parallel_for(job.slices, (double)(job.count * count * count) / 16, gram_slice, &job);
  for (size_t j = 0; j < count; j++) {
    for (size_t i = j; i < count; i++) {
      double sum = 0;
      for (size_t slice = 0; slice < job.slices; slice++)
        sum += job.sums[(slice * count + j) * job.stride + i];
      gram[i + j * count] = gram[j + i * count] = sum;
    }
  }
  return drawn.step;
}
