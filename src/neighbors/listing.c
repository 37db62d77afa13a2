// Neighbours as lists of rows, with ties in order of row number.
#include <math.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "neighbors/nearest.h"

typedef struct {
  copies rows;
  bool own;
  size_t k, wanted, height;
  int *index;
  double *distance;
  keyed *workspaces; // by worker: twice all the rows
} listing;

static span members_of(copies rows, size_t point) {
  return rows.starts ? (span){rows.starts[point], rows.starts[point + 1] - rows.starts[point]}
                     : (span){point, 1};
}

static int member(copies rows, size_t at) { return rows.starts ? rows.members[at] : (int)at; }

// Writes the lowest rows of points at one distance, at most `most` of them.
static size_t expand_tie(copies rows, const keyed *points, size_t count, size_t most, keyed *out) {
  size_t listed = 0;
  for (size_t p = 0; p < count; p++) {
    const span own = members_of(rows, points[p].row);
    for (size_t at = own.first; at < own.first + size_min(own.count, most); at++) {
      out[listed++] = (keyed){member(rows, at), member(rows, at)};
    }
  }
  if (count > 1) {
    select_least(out, listed, size_min(listed, most));
    sort_keyed(out, out + listed, size_min(listed, most));
  }
  listed = size_min(listed, most);
  for (size_t i = 0; i < listed; i++) out[i].key = points[0].key;
  return listed;
}

static void write_row(const listing *job, size_t row, const keyed *list, size_t count) {
  const keyed *end = list + count;
  for (size_t j = 0; j < job->k; j++, list++) {
    if (job->own && list < end && (size_t)list->row == row) list++;
    job->index[row + j * job->height] = list < end ? list->row : -1;
    job->distance[row + j * job->height] = list < end ? list->key : NAN;
  }
}

static void list_query(void *context, size_t query, keyed *found, size_t count, int worker) {
  const listing *job = context;
  bool plain = !job->rows.starts;
  for (size_t i = 1; i < count; i++) plain &= found[i].key != found[i - 1].key;
  keyed *list = plain ? found : job->workspaces + 2 * job->rows.rows * worker;
  size_t listed = plain ? count : 0;
  for (size_t first = 0, end = 0; !plain && first < count && listed < job->wanted; first = end) {
    while (end < count && found[end].key == found[first].key) end++;
    listed +=
        expand_tie(job->rows, found + first, end - first, job->wanted - listed, list + listed);
  }
  const span own = job->own ? members_of(job->rows, query) : (span){query, 1};
  for (size_t at = own.first; at < span_end(own); at++)
    write_row(job, job->own ? (size_t)member(job->rows, at) : at, list, listed);
}

void list_neighbors(points targets, copies rows, const points *queries, size_t k, int *index,
                    double *distance) {
  listing job = {rows,
                 !queries,
                 k,
                 k + !queries,
                 queries ? queries->count : rows.rows,
                 index,
                 distance,
                 scratch(2 * rows.rows * parallel_workers(), sizeof(keyed))};
  find_neighbors(targets, queries, job.wanted, 0, (neighbor_reducer){list_query, &job});
}
