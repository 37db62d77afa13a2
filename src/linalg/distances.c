#include "linalg/distances.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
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
    const size_t row = selected(rows, i), first = size_max(columns.first, row + 1);
    double *out = tile + i * stride;
    if (first < end) {
      memcpy(out + (first - columns.first),
             source->stored + triangle_cell(source->count, row, first),
             (end - first) * sizeof *tile);
    }
    if (row >= columns.first && row < end) out[row - columns.first] = 0;
    for (size_t j = columns.count; j % PANEL; j++) out[j] = 0;
    last = size_max(last, row);
  }
  // The distances to earlier rows lie in those rows.
  for (size_t j = columns.first; j < size_min(end, last); j++) {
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

// For columns that the triangle's edges cut across.
static void compute_edge(const triangle_job *job, span rows, span columns) {
  _Alignas(64) double tile[STORE_HEIGHT * PANEL];
  pairwise_tile(job->source, run_of(rows), columns, tile, PANEL);
  for (size_t i = rows.first; i < span_end(rows); i++) {
    for (size_t j = size_max(columns.first, i + 1); j < span_end(columns); j++) {
      job->out[triangle_cell(job->source->count, i, j)] =
          tile[(i - rows.first) * PANEL + j - columns.first];
    }
  }
}

static void compute_rows(const triangle_job *job, span rows) {
  const points *set = &job->source->set;
  const size_t size = set->count, first = (rows.first / PANEL + 1) * PANEL,
               end = size / PANEL * PANEL;
  compute_edge(job, rows, nth_block(rows.first / PANEL, PANEL, size));
  if (first > end) return;
  const destination out = {job->out + triangle_cell(size, rows.first, first), size - rows.first - 2,
                           true};
  kernels->distances(&set->shape, set->values, run_of(rows), set->values,
                     run_of((span){first / PANEL, (end - first) / PANEL}), out);
  compute_edge(job, rows, (span){end, size - end});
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

typedef struct {
  const pairwise *source;
  pair_totals *totals; // by block of rows
} totals_job;

static void total_rows(void *context, size_t index, int worker) {
  (void)worker;
  const totals_job *job = context;
  const size_t size = job->source->count;
  const span rows = nth_block(index, TILE_HEIGHT, size);
  _Alignas(64) double tile[TILE_HEIGHT * TILE_WIDTH];
  for (size_t first = rows.first; first < size; first += TILE_WIDTH) {
    const span columns = span_from(first, TILE_WIDTH, (span){0, size});
    pairwise_tile(job->source, run_of(rows), columns, tile, TILE_WIDTH);
    for (size_t i = 0; i < rows.count; i++) {
      const size_t earlier = first == rows.first ? i + 1 : 0, count = columns.count - earlier;
      const observed_sums found =
          kernels->sum_observed(tile + i * TILE_WIDTH + earlier, NULL, count, 0, 1);
      job->totals[index].sum += found.sum;
      job->totals[index].unmeasured += (double)count - found.mass;
    }
  }
}

pair_totals total_pairs(const pairwise *source) {
  const size_t blocks = blocks_of(source->count, TILE_HEIGHT);
  totals_job job = {source, scratch_zeroed(blocks, sizeof(pair_totals))};
  parallel_for(blocks, (double)triangle_row(source->count, source->count) * pair_work(source),
               total_rows, &job);
  pair_totals all = {0, 0};
  for (size_t block = 0; block < blocks; block++) {
    all.sum += job.totals[block].sum;
    all.unmeasured += job.totals[block].unmeasured;
  }
  return all;
}

// Tasks take the queries in the lanes, and the targets a few at a time. The
// targets are points of their own, or else rows of the queries' source.
typedef struct {
  pairwise queries;
  const points *others;
  selection targets;
  double *out;
  int *index; // NULL stores every distance
} cross_job;

static void cross_tile(const cross_job *job, span targets, span queries, double *tile) {
  if (job->others) {
    distance_tile(job->others, run_of(targets), &job->queries.set, queries, tile, TILE_WIDTH);
  } else {
    const selection rows = list_of(job->targets.listed + targets.first, targets.count);
    pairwise_tile(&job->queries, rows, queries, tile, TILE_WIDTH);
  }
}

static void reduce_cross(void *context, size_t index, int worker) {
  (void)worker;
  const cross_job *job = context;
  const span queries = nth_block(index, TILE_WIDTH, job->queries.count);
  _Alignas(64) double tile[TILE_HEIGHT * TILE_WIDTH], least[TILE_WIDTH] = {0}, second[TILE_WIDTH];
  int row[TILE_WIDTH] = {0};
  for (size_t first = 0; first < job->targets.count; first += TILE_HEIGHT) {
    const span targets = span_from(first, TILE_HEIGHT, (span){0, job->targets.count});
    if (first % 1024 == 1024 - TILE_HEIGHT) checkpoint();
    cross_tile(job, targets, queries, tile);
    if (job->index) {
      kernels->fold_minima(tile, TILE_WIDTH, targets, blocks_of(queries.count, PANEL),
                           (column_minima){least, second, row});
      continue;
    }
    for (size_t i = 0; i < targets.count; i++) {
      memcpy(job->out + (first + i) * job->queries.count + queries.first, tile + i * TILE_WIDTH,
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
  const size_t queries = job.queries.count;
  progress_begin("Distances", queries);
  parallel_for(blocks_of(queries, TILE_WIDTH),
               (double)(queries * job.targets.count) * pair_work(&job.queries), reduce_cross, &job);
}

void store_cross(const points *rows, const points *columns, double *out) {
  run_cross((cross_job){
      {rows->count, NULL, *rows}, columns, run_of((span){0, columns->count}), out, NULL});
}

void find_nearest_listed(const pairwise *source, selection targets, int *index, double *distance) {
  run_cross((cross_job){*source, NULL, targets, distance, index});
}
