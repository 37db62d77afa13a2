#include "medoids/silhouette.h"

#include <math.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"

typedef struct {
  const pairwise *source;
  const int *labels;
  size_t k;
  int *members; // the rows with weight, cluster by cluster
  double *weights; // theirs
  const int *starts;
  double *masses;
  cluster_gaps out;
} sweep;

static void finish_cluster(const sweep *job, size_t cluster, span rows, column_sums sums) {
  const cluster_gaps out = job->out;
  for (size_t i = 0, row = rows.first; i < rows.count; i++, row++) {
    if ((size_t)job->labels[row] == cluster) {
      out.own[row] = sums.sum[i];
      out.own_squares[row] = sums.squares[i];
      out.farthest[row] = sums.high[i];
    } else if (job->masses[cluster] > 0) {
      const double mean = sums.sum[i] / job->masses[cluster];
      out.nearest[row] = real_min(sums.low[i], out.nearest[row]);
      if (mean < out.other[row] || isnan(mean)) {
        out.other[row] = mean;
        out.neighbor[row] = (int)cluster;
      }
    }
  }
}

static void measure_block(void *context, size_t index, int worker) {
  (void)worker;
  const sweep *job = context;
  const span rows = nth_block(index, TILE_WIDTH, job->source->count);
  _Alignas(64) double tile[TILE_HEIGHT * TILE_WIDTH], space[4][TILE_WIDTH] = {{0}};
  const column_sums sums = {space[0], space[1], space[2], space[3]};
  for (size_t row = rows.first; row < span_end(rows); row++) {
    job->out.other[row] = job->out.nearest[row] = INFINITY;
    job->out.neighbor[row] = -1;
  }
  for (size_t cluster = 0, tiles = 0; cluster < job->k; cluster++) {
    for (size_t i = 0; i < round_up(rows.count, PANEL); i++) {
      sums.sum[i] = sums.squares[i] = sums.high[i] = 0;
      sums.low[i] = INFINITY;
    }
    for (size_t first = job->starts[cluster]; first < (size_t)job->starts[cluster + 1];
         first += TILE_HEIGHT) {
      const size_t count = size_min(TILE_HEIGHT, job->starts[cluster + 1] - first);
      pairwise_tile(job->source, list_of(job->members + first, count), rows, tile, TILE_WIDTH);
      kernels->fold_sums(tile, TILE_WIDTH, job->weights + first, count,
                         blocks_of(rows.count, PANEL), sums);
      if (++tiles % 64 == 0) checkpoint();
    }
    finish_cluster(job, cluster, rows, sums);
  }
  progress_advance(rows.count);
}

void measure_clusters(const pairwise *source, const int *labels, size_t k, const double *weights,
                      cluster_gaps out) {
  const size_t rows = source->count;
  const grouping groups = group_rows(labels, rows, k, weights);
  sweep job = {source,
               labels,
               k,
               groups.members,
               scratch(rows, sizeof(double)),
               groups.starts,
               scratch_zeroed(k, sizeof(double)),
               out};
  for (int at = 0; at < job.starts[k]; at++) {
    job.weights[at] = weights ? weights[job.members[at]] : 1;
    job.masses[labels[job.members[at]]] += job.weights[at];
  }
  progress_begin("Silhouettes", rows);
  parallel_for(blocks_of(rows, TILE_WIDTH), (double)(rows * job.starts[k]) * pair_work(source),
               measure_block, &job);
}
