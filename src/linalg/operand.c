#include "linalg/operand.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/products.h"
#include "linalg/skinny.h"

enum { BLOCK = 512, MAX_WIDTH = 64 };

operand sparse_operand(sparse columns, const double *center, const double *scale) {
  const table sizes = {
      .rows = columns.length, .width = columns.lines, .center = center, .scale = scale};
  return (operand){sizes, true, columns, transpose_sparse(&columns)};
}

// A few columns, row-major for the sparse kernel. Centring is a matrix of rank
// one, so its part in a product is `shift`, one number for each column.
typedef struct {
  const table *x;
  bool by_feature; // whether the rows are the table's features, or its rows
  size_t rows, columns, width;
  double *values;
  double shift[MAX_WIDTH];
} narrow;

static narrow new_narrow(const table *x, bool by_feature, size_t columns) {
  const size_t rows = by_feature ? x->width : x->rows, width = round_up(columns, 8);
  return (narrow){x, by_feature, rows, columns, width, scratch(rows * width, sizeof(double)), {0}};
}

static double factor_at(const narrow *block, size_t i) {
  if (block->by_feature) return 1 / table_scale(block->x, i);
  return block->x->row_scale ? block->x->row_scale[i] : 1;
}

static double offset_at(const narrow *block, size_t i) {
  return block->by_feature ? table_center(block->x, i) : 1;
}

// One pass over a block's rows, between two sparse products or at either end.
// `entering` scales what is about to be multiplied, and sums its shift;
// `leaving` takes the last product's shift off, and scales that.
typedef struct {
  narrow *block;
  const double *from; // column-major, to load first
  double *to; // column-major, to store last
  bool leaving, entering;
  double *shifts; // by task
} passage;

static void pass_rows(void *context, size_t index, int worker) {
  (void)worker;
  const passage *job = context;
  const narrow *block = job->block;
  const span rows = nth_block(index, BLOCK, block->rows);
  double *values = block->values + rows.first * block->width;
  double before[BLOCK], factors[BLOCK], after[BLOCK];
  for (size_t i = 0; i < rows.count; i++) {
    const double factor = factor_at(block, rows.first + i),
                 offset = offset_at(block, rows.first + i);
    before[i] = job->leaving ? offset : 0;
    factors[i] = job->leaving && job->entering ? factor * factor : factor;
    after[i] = offset;
  }
  for (size_t j = 0; job->from && j < block->width; j++) {
    for (size_t i = 0; i < rows.count; i++) {
      values[i * block->width + j] =
          j < block->columns ? job->from[rows.first + i + j * block->rows] : 0;
    }
  }
  kernels->shift_rows(values, rows.count, block->width, block->shift, before, factors, after,
                      job->shifts + index * block->width);
  for (size_t j = 0; job->to && j < block->columns; j++) {
    for (size_t i = 0; i < rows.count; i++)
      job->to[rows.first + i + j * block->rows] = values[i * block->width + j];
  }
}

static void pass(passage job) {
  narrow *block = job.block;
  const size_t tasks = blocks_of(block->rows, BLOCK);
  job.shifts = scratch(tasks * block->width, sizeof(double));
  parallel_for(tasks, (double)(block->rows * block->width), pass_rows, &job);
  memset(block->shift, 0, sizeof block->shift);
  for (size_t t = 0; t < tasks; t++)
    kernels->add_scaled(1, job.shifts + t * block->width, block->width, block->shift);
}

static narrow cross_over(const operand *a, const narrow *from) {
  narrow to = new_narrow(&a->x, !from->by_feature, from->columns);
  sparse_times(from->by_feature ? &a->rows : &a->columns, from->values, from->width, to.values);
  memcpy(to.shift, from->shift, sizeof to.shift);
  return to;
}

// Multiplies once, or with `twice` there and back.
static void multiply_sparse(const operand *a, bool transposed, bool twice, const double *by,
                            size_t columns, double *out) {
  for (size_t first = 0; first < columns; first += MAX_WIDTH) {
    const void *mark = scratch_mark();
    narrow block = new_narrow(&a->x, !transposed, size_min(MAX_WIDTH, columns - first));
    pass((passage){.block = &block, .from = by + first * block.rows, .entering = true});
    block = cross_over(a, &block);
    if (twice) {
      pass((passage){.block = &block, .leaving = true, .entering = true});
      block = cross_over(a, &block);
    }
    pass((passage){.block = &block, .to = out + first * block.rows, .leaving = true});
    scratch_release(mark);
  }
}

void multiply(const operand *a, bool transposed, const double *by, size_t columns, double *out) {
  if (a->is_sparse) {
    multiply_sparse(a, transposed, false, by, columns, out);
  } else if (transposed) {
    const table other = table_of_matrix(by, a->x.rows, columns);
    table_cross(&a->x, &other, out);
  } else {
    table_times(&a->x, by, columns, out);
  }
}

double *new_product(const operand *a, bool transposed, const double *by, size_t columns) {
  double *out = scratch((transposed ? a->x.width : a->x.rows) * columns, sizeof *out);
  multiply(a, transposed, by, columns, out);
  return out;
}

bool multiplies_in_place(const operand *a, size_t columns) {
  return !a->is_sparse && !is_wide(a) && reads_in_place(&a->x, columns);
}

void multiply_short_cross(const operand *a, const double *by, size_t columns, double *out) {
  if (a->is_sparse) {
    multiply_sparse(a, is_wide(a), true, by, columns, out);
    return;
  }
  if (multiplies_in_place(a, columns)) {
    cross_times(&a->x, by, columns, out);
    return;
  }
  const void *mark = scratch_mark();
  multiply(a, !is_wide(a), new_product(a, is_wide(a), by, columns), columns, out);
  scratch_release(mark);
}

void short_cross(const operand *a, double *out) {
  const size_t size = short_side(a);
  if (a->is_sparse) { // each block of the identity is read before it is overwritten
    memset(out, 0, size * size * sizeof *out);
    for (size_t j = 0; j < size; j++) out[j + j * size] = 1;
    multiply_short_cross(a, out, size, out);
  } else if (is_wide(a)) {
    table_outer(&a->x, out);
  } else {
    table_cross(&a->x, &a->x, out);
  }
}
