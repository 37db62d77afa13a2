#include "linalg/products.h"

#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/indicators.h"
#include "simd/kernels.h"

// Blocks are sized for the second-level cache. The odd stride keeps their
// columns out of each other's cache sets.
enum { BLOCK_ROWS = 256, BLOCK_COLUMNS = 192, BLOCK_DEPTH = 96, ENOUGH_TASKS = 16 };

typedef struct {
  double *a, *b, *out;
} blocks;

static size_t block_stride(size_t rows) { return round_up(size_min(rows, BLOCK_ROWS), STRIP) + 8; }

static blocks *new_blocks(size_t stride, size_t a_columns, size_t b_columns, size_t out_columns) {
  blocks *each = scratch(parallel_workers(), sizeof *each);
  for (int worker = 0; worker < parallel_workers(); worker++) {
    double *space = scratch(stride * (a_columns + b_columns + out_columns), sizeof *space);
    each[worker] =
        (blocks){space, space + stride * a_columns, space + stride * (a_columns + b_columns)};
  }
  return each;
}

// Packs numeric columns, or with `expand` any features, padded with zeros.
static void pack(const table *x, span rows, span columns, bool expand, size_t stride, double *out) {
  for (size_t j = columns.first; j < span_end(columns); j++, out += stride) {
    table_read(x, expand ? j : x->columns[j].feature, rows, out);
    memset(out + rows.count, 0, (round_up(rows.count, STRIP) - rows.count) * sizeof *out);
  }
}

// A sum over the long side of a table: its rows, or for `outer` its features.
// When the result has few blocks the long side is cut into slices too, whose
// parts are added in order.
typedef struct {
  const table *a, *b;
  bool outer;
  size_t height, width, length; // of the result's numeric part, and the long side
  size_t down, across, slices; // counts of tasks
  size_t stride;
  blocks *blocks;
  double *parts;
  size_t part_rows, part_size;
} summed_product;

static void add_step(const summed_product *job, span down, span across, span along, blocks space) {
  const bool lower = job->a == job->b && down.first == across.first;
  const size_t stride = job->stride;
  if (lower) space.b = space.a;
  if (job->outer) {
    pack(job->a, down, along, true, stride, space.a);
    if (!lower) pack(job->b, across, along, true, stride, space.b);
    kernels->add_product(space.a, down.count, along.count, (strided){space.b, stride, 1},
                         across.count, stride, lower, space.out);
  } else {
    pack(job->a, along, down, false, stride, space.a);
    if (!lower) pack(job->b, along, across, false, stride, space.b);
    kernels->add_cross(space.a, down.count, space.b, across.count, along.count, stride, lower,
                       space.out);
  }
}

static size_t position(const summed_product *job, const table *x, size_t index) {
  return job->outer ? index : x->columns[index].feature;
}

static void sum_block(void *context, size_t index, int worker) {
  const summed_product *job = context;
  const size_t slice = index / (job->down * job->across);
  const span down = nth_block(index % job->down, BLOCK_COLUMNS, job->height);
  const span across = nth_block(index / job->down % job->across, BLOCK_COLUMNS, job->width);
  const span along = nth_block(slice, blocks_of(job->length, job->slices), job->length);
  const size_t step = job->outer ? BLOCK_DEPTH : BLOCK_ROWS;
  const blocks space = job->blocks[worker];
  progress_advance(1);
  if (job->a == job->b && down.first < across.first) return;
  memset(space.out, 0, job->stride * across.count * sizeof *space.out);
  for (size_t first = along.first; first < span_end(along); first += step) {
    checkpoint();
    add_step(job, down, across, span_from(first, step, along), space);
  }
  for (size_t j = 0; j < across.count; j++) {
    double *to = job->parts + slice * job->part_size +
                 position(job, job->b, across.first + j) * job->part_rows;
    for (size_t i = 0; i < down.count; i++) {
      to[position(job, job->a, down.first + i)] = space.out[i + j * job->stride];
    }
  }
}

static void mirror_lower(double *matrix, size_t size) {
  for (size_t first = 0; first < size; first += STRIP) {
    for (size_t j = first; j < size; j++) {
      for (size_t i = first; i < size_min(j, first + STRIP); i++) {
        matrix[i + j * size] = matrix[j + i * size];
      }
    }
  }
}

static void sum_product(summed_product job, double *out) {
  const void *mark = scratch_mark();
  const size_t side = size_min(size_max(job.height, job.width), BLOCK_COLUMNS);
  const size_t packed = job.outer ? size_min(job.length, BLOCK_DEPTH) : side;
  job.down = blocks_of(job.height, BLOCK_COLUMNS);
  job.across = blocks_of(job.width, BLOCK_COLUMNS);
  job.slices = size_min(ENOUGH_TASKS / size_max(job.down * job.across, 1), job.length / 2048);
  job.slices = size_max(size_min(job.slices, (1 << 22) / size_max(job.part_size, 1)), 1);
  job.stride = block_stride(job.outer ? side : size_max(job.length, side));
  job.blocks = new_blocks(job.stride, packed, packed, side);
  memset(out, 0, job.part_size * sizeof *out);
  job.parts = job.slices == 1 ? out : scratch_zeroed(job.slices * job.part_size, sizeof *out);
  const size_t tasks = job.down * job.across * job.slices;
  progress_begin("Cross-products", tasks);
  parallel_for(tasks, (double)(job.height * job.width) * (double)job.length / 8, sum_block, &job);
  for (size_t slice = 0; job.slices > 1 && slice < job.slices; slice++) {
    kernels->add_scaled(1, job.parts + slice * job.part_size, job.part_size, out);
  }
  if (job.a == job.b) mirror_lower(out, job.part_rows);
  scratch_release(mark);
}

void table_cross(const table *a, const table *b, double *out) {
  sum_product((summed_product){.a = a,
                               .b = b,
                               .height = a->numbers,
                               .width = b->numbers,
                               .length = a->rows,
                               .part_rows = a->width,
                               .part_size = a->width * b->width},
              out);
  if (a->factors || b->factors) cross_indicators(a, b, out);
}

void table_outer(const table *x, double *out) {
  sum_product((summed_product){.a = x,
                               .b = x,
                               .outer = true,
                               .height = x->rows,
                               .width = x->rows,
                               .length = x->width,
                               .part_rows = x->rows,
                               .part_size = x->rows * x->rows},
              out);
}

typedef struct {
  const table *x;
  const double *by_number; // the rows of the right-hand side that meet numbers
  const lookup *by_level;
  size_t columns, down, stride;
  blocks *blocks;
  block_reducer reducer;
} plain_product;

static void start_sums(const plain_product *job, span rows, span columns, double *sums) {
  const table *x = job->x;
  if (!x->factors || rows.count < BLOCK_ROWS)
    memset(sums, 0, job->stride * columns.count * sizeof *sums);
  if (!x->factors) return;
  kernels->sum_lookups(job->by_level, x->factors, rows, columns, job->stride, sums);
  for (size_t j = 0; x->row_scale && j < columns.count; j++, sums += job->stride) {
    for (size_t i = 0; i < rows.count; i++) sums[i] *= x->row_scale[rows.first + i];
  }
}

static void multiply_block(const plain_product *job, span rows, span columns, blocks space) {
  const table *x = job->x;
  start_sums(job, rows, columns, space.out);
  for (size_t first = 0; first < x->numbers; first += BLOCK_DEPTH) {
    const span inner = span_from(first, BLOCK_DEPTH, (span){0, x->numbers});
    const strided right = {job->by_number + first + columns.first * x->numbers, 1, x->numbers};
    pack(x, rows, inner, false, job->stride, space.a);
    kernels->add_product(space.a, rows.count, inner.count, right, columns.count, job->stride, false,
                         space.out);
  }
  job->reducer.reduce(job->reducer.context, rows, columns, space.out, job->stride);
}

static void multiply_rows(void *context, size_t index, int worker) {
  const plain_product *job = context;
  const span rows = nth_block(index % job->down, BLOCK_ROWS, job->x->rows);
  const span all = nth_block(index / job->down,
                             job->reducer.in_order ? job->columns : BLOCK_COLUMNS, job->columns);
  for (size_t first = all.first; first < span_end(all); first += BLOCK_COLUMNS) {
    multiply_block(job, rows, span_from(first, BLOCK_COLUMNS, all), job->blocks[worker]);
  }
  progress_advance(1);
}

static const double *numeric_rows(const table *x, const double *right, size_t columns) {
  double *rows = scratch(x->numbers * columns, sizeof *rows);
  for (size_t j = 0; j < columns; j++) {
    for (size_t i = 0; i < x->numbers; i++) {
      rows[i + j * x->numbers] = right[x->columns[i].feature + j * x->width];
    }
  }
  return rows;
}

void reduce_product(const table *x, const double *right, size_t columns, block_reducer reducer) {
  const void *mark = scratch_mark();
  plain_product job = {.x = x,
                       .by_number = x->factors ? numeric_rows(x, right, columns) : right,
                       .by_level = x->factors ? level_effects(x, right, columns) : NULL,
                       .columns = columns,
                       .down = blocks_of(x->rows, BLOCK_ROWS),
                       .stride = block_stride(x->rows),
                       .reducer = reducer};
  job.blocks = new_blocks(job.stride, size_min(x->numbers, BLOCK_DEPTH), 0,
                          size_min(columns, BLOCK_COLUMNS));
  const size_t tasks = job.down * (reducer.in_order ? 1 : blocks_of(columns, BLOCK_COLUMNS));
  progress_begin("Projecting", tasks);
  parallel_for(tasks, (double)(x->rows * columns) * (double)x->width / 8, multiply_rows, &job);
  scratch_release(mark);
}

typedef struct {
  double *values;
  size_t rows;
} stored_product;

static void store_block(void *context, span rows, span columns, double *block, size_t stride) {
  const stored_product *out = context;
  for (size_t j = columns.first; j < span_end(columns); j++, block += stride) {
    memcpy(out->values + rows.first + j * out->rows, block, rows.count * sizeof *block);
  }
}

void table_times(const table *x, const double *right, size_t columns, double *out) {
  reduce_product(x, right, columns,
                 (block_reducer){store_block, &(stored_product){out, x->rows}, false});
}
