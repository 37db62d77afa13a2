#include "linalg/skinny.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

// A block of rows stays in cache between its two products, and a group of its columns in the TLB.
enum { BLOCK_ROWS = 256, GROUP = 12, MAX_COLUMNS = 24, MAX_SLICES = 16 };
// The scales are applied to the other side, which is safe only for those this near to 1.
static const double MAX_SCALE = 1e50;

bool reads_in_place(const table *x, size_t columns) {
  if (columns > MAX_COLUMNS || x->factors || x->rows < 2 * (size_t)BLOCK_ROWS) return false;
  for (size_t j = 0; j < x->width; j++) {
    const double scale = table_scale(x, j);
    if (!x->columns[j].reals || scale < 1 / MAX_SCALE || (scale > MAX_SCALE && scale < INFINITY))
      return false;
  }
  return true;
}

typedef struct {
  const table *x;
  const double *by; // over the scales
  size_t columns, stride, blocks, slices;
  double *parts; // by slice
  double *scores; // by worker, as are:
  column_run *runs;
} product;

// The kernels take whole strips. So the last block may start early, among rows that are `repeated`.
static void add_block(const product *job, span rows, size_t repeated, int worker, double *part) {
  const table *x = job->x;
  double *scores = job->scores + worker * job->stride * job->columns;
  column_run *runs = job->runs + worker * x->width;
  for (size_t j = 0; j < x->width; j++) {
    const double *ahead = x->columns[size_min(j + GROUP, x->width - 1)].reals;
    runs[j] =
        (column_run){x->columns[j].reals + rows.first, ahead + rows.first, table_center(x, j)};
  }
  for (size_t j = 0; j < job->columns; j++)
    memset(scores + j * job->stride, 0, rows.count * sizeof *scores);
  for (size_t j = 0; j < x->width; j += GROUP) {
    kernels->add_product_in_place(runs + j, rows.count, size_min(GROUP, x->width - j),
                                  (strided){job->by + j, 1, x->width}, job->columns, job->stride,
                                  scores);
  }
  for (size_t j = 0; j < job->columns; j++) {
    double *own = memset(scores + j * job->stride, 0, repeated * sizeof *scores);
    for (int side = 0; x->row_scale && side < 2; side++)
      kernels->multiply_each(own, x->row_scale + rows.first, rows.count, own);
  }
  kernels->add_cross_in_place(runs, x->width, scores, job->columns, rows.count, job->stride, part);
}

static void add_slice(void *context, size_t slice, int worker) {
  const product *job = context;
  const size_t rows = job->x->rows;
  for (size_t block = slice * job->blocks / job->slices;
       block < (slice + 1) * job->blocks / job->slices; block++) {
    const span own = nth_block(block, BLOCK_ROWS, rows);
    const size_t repeated = round_up(own.count, STRIP) - own.count;
    add_block(job, (span){own.first - repeated, own.count + repeated}, repeated, worker,
              job->parts + slice * job->stride * job->columns);
    checkpoint();
  }
}

void cross_times(const table *x, const double *by, size_t columns, double *out) {
  const void *mark = scratch_mark();
  const size_t width = x->width, stride = round_up(size_max(width, BLOCK_ROWS), STRIP) + 8;
  const size_t size = stride * columns, blocks = blocks_of(x->rows, BLOCK_ROWS),
               slices = size_min(blocks, MAX_SLICES);
  for (size_t i = 0; i < width * columns; i++) out[i] = by[i] / table_scale(x, i % width);
  product job = {x,
                 out,
                 columns,
                 stride,
                 blocks,
                 slices,
                 scratch_zeroed(slices * size, sizeof(double)),
                 scratch(parallel_workers() * size, sizeof(double)),
                 scratch(parallel_workers() * width, sizeof(column_run))};
  parallel_for(slices, (double)(x->rows * width), add_slice, &job);
  for (size_t slice = 1; slice < slices; slice++)
    kernels->add_scaled(1, job.parts + slice * size, size, job.parts);
  for (size_t i = 0; i < width * columns; i++)
    out[i] = job.parts[i % width + i / width * stride] / table_scale(x, i % width);
  scratch_release(mark);
}
