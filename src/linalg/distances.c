#include "linalg/distances.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/threads.h"

void pairwise_tile(const pairwise *source, selection rows, span columns, double *tile,
                   size_t stride) {
  if (!source->stored) {
    distance_tile(&source->set, rows, &source->set, columns, tile, stride);
    return;
  }
  const size_t end = span_end(columns);
  size_t last = 0;
  for (size_t i = 0; i < rows.count; i++) {
    const size_t row = selected(rows, i), first = larger(columns.first, row + 1);
    double *out = tile + i * stride;
    if (first < end) {
      memcpy(out + (first - columns.first), source->stored + triangle_cell(source->count, row, first),
             (end - first) * sizeof *tile);
    }
    if (row >= columns.first && row < end) out[row - columns.first] = 0;
    for (size_t j = columns.count; j % PANEL; j++) out[j] = 0;
    last = larger(last, row);
  }
  // The distances to earlier rows lie in those rows.
  for (size_t j = columns.first; j < smaller(end, last); j++) {
    const double *later = source->stored + triangle_row(source->count, j);
    for (size_t i = 0; i < rows.count; i++) {
      const size_t row = selected(rows, i);
      if (row > j) tile[i * stride + j - columns.first] = later[row - j - 1];
    }
  }
}

// A task is long enough that threads seldom fault in the same huge page.
enum { TASK_ROWS = 64, STORE_HEIGHT = 4 };

typedef struct {
  const pairwise *source;
  double *out;
} triangle_job;

static void compute_rows(const triangle_job *job, span rows) {
  const size_t size = job->source->count;
  _Alignas(64) double tile[STORE_HEIGHT * TILE_WIDTH];
  for (size_t first = rows.first / PANEL * PANEL; first < size; first += TILE_WIDTH) {
    const span columns = span_from(first, TILE_WIDTH, (span){0, size});
    pairwise_tile(job->source, run_of(rows), columns, tile, TILE_WIDTH);
    for (size_t i = rows.first; i < span_end(rows); i++) {
      const size_t start = larger(first, i + 1);
      if (start >= span_end(columns)) continue;
      memcpy(job->out + triangle_cell(size, i, start),
             tile + (i - rows.first) * TILE_WIDTH + start - first,
             (span_end(columns) - start) * sizeof *tile);
    }
  }
}

static void store_triangle_rows(void *context, size_t index, int worker) {
  (void)worker;
  const triangle_job *job = context;
  const size_t size = job->source->count;
  const span all = nth_block(index, TASK_ROWS, size);
  for (size_t first = all.first; first < span_end(all); first += STORE_HEIGHT) {
    const span rows = span_from(first, STORE_HEIGHT, all);
    const size_t start = triangle_row(size, first);
    const size_t cells = triangle_row(size, span_end(rows)) - start;
    if (job->source->stored) {
      memcpy(job->out + start, job->source->stored + start, cells * sizeof *job->out);
    } else {
      compute_rows(job, rows);
    }
    progress_advance(cells);
    checkpoint();
  }
}

void store_triangle(const pairwise *source, double *out) {
  triangle_job job = {source, out};
  const size_t cells = triangle_row(source->count, source->count);
  progress_begin("Distances", cells);
  parallel_for(blocks_of(source->count, TASK_ROWS), (double)cells * pair_work(source),
               store_triangle_rows, &job);
}

// Tasks take the queries in the lanes, and the targets a few at a time.
typedef struct {
  const points *queries, *targets;
  double *out;
  int *index;
} cross_job;

static void reduce_cross(void *context, size_t index, int worker) {
  (void)worker;
  const cross_job *job = context;
  const span queries = nth_block(index, TILE_WIDTH, job->queries->count);
  _Alignas(64) double tile[TILE_HEIGHT * TILE_WIDTH], least[TILE_WIDTH], second[TILE_WIDTH];
  int row[TILE_WIDTH];
  for (size_t first = 0; first < job->targets->count; first += TILE_HEIGHT) {
    const span targets = span_from(first, TILE_HEIGHT, (span){0, job->targets->count});
    if (first % 1024 == 1024 - TILE_HEIGHT) checkpoint();
    distance_tile(job->targets, run_of(targets), job->queries, queries, tile, TILE_WIDTH);
    if (job->index) {
      kernels->fold_minima(tile, TILE_WIDTH, targets, blocks_of(queries.count, PANEL),
                           (column_minima){least, second, row});
      continue;
    }
    for (size_t i = 0; i < targets.count; i++) {
      memcpy(job->out + (first + i) * job->queries->count + queries.first, tile + i * TILE_WIDTH,
             queries.count * sizeof *tile);
    }
  }
  for (size_t i = 0; job->index && i < queries.count; i++) {
    job->out[queries.first + i] = least[i];
    job->index[queries.first + i] = least[i] < INFINITY ? row[i] : -1;
  }
  progress_advance(queries.count);
}

static void run_cross(cross_job job) {
  const size_t queries = job.queries->count;
  if (job.targets->count == 0) return;
  progress_begin("Distances", queries);
  parallel_for(blocks_of(queries, TILE_WIDTH),
               (double)(queries * job.targets->count) * (double)job.queries->shape.depth / 4,
               reduce_cross, &job);
}

void store_cross(const points *rows, const points *columns, double *out) {
  run_cross((cross_job){rows, columns, out, NULL});
}

void find_nearest(const points *queries, const points *targets, int *index, double *distance) {
  run_cross((cross_job){queries, targets, distance, index});
}
