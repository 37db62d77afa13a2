#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "neighbors/nearest.h"

// Scaling rounds distances that are equal on paper, and by the order of the rows.
static const double TIED = 1e-10;

typedef struct {
  ballot vote;
  size_t queries;
  double *out;
  double *workspaces; // by worker: the sums inside the k-th distance, then those at it
  size_t workspace_size;
} election;

// Inverse distances are relative to the nearest, so that they stay in range.
static double vote_weight(int power, double distance, double nearest) {
  if (power >= 0) return power ? distance : 1;
  return distance == nearest ? 1 : nearest / distance;
}

static void add_votes(const ballot *vote, const keyed *found, size_t i, double *sums) {
  const double *values = vote->values + found[i].row * vote->columns;
  for (size_t p = 0; p < vote->power_count; p++, sums += vote->columns) {
    const double weight = vote_weight(vote->powers[p], found[i].key, found[0].key);
    for (size_t c = 0; c < vote->columns; c++) sums[c] += weight * values[c];
  }
}

static void count_query(void *context, size_t query, keyed *found, size_t count, int worker) {
  const election *job = context;
  const ballot *vote = &job->vote;
  const size_t size = vote->columns * vote->power_count;
  double *inside = memset(job->workspaces + worker * job->workspace_size, 0, size * sizeof(double)),
         *tied = inside + size;
  double inside_rows = 0, passed_rows = 0;
  size_t first_tied = 0, last = 0;
  for (size_t slot = 0; slot < vote->k_count; slot++) {
    const double k = vote->ks[slot];
    for (; last + 1 < count && passed_rows + vote->counts[found[last].row] < k; last++)
      passed_rows += vote->counts[found[last].row];
    const double boundary = count ? found[last].key : 0;
    for (; first_tied < last && found[first_tied].key * (1 + TIED) < boundary; first_tied++) {
      add_votes(vote, found, first_tied, inside);
      inside_rows += vote->counts[found[first_tied].row];
    }
    double tied_rows = 0;
    memset(tied, 0, size * sizeof *tied);
    for (size_t i = first_tied; i < count && found[i].key <= boundary * (1 + TIED); i++) {
      add_votes(vote, found, i, tied);
      tied_rows += vote->counts[found[i].row];
    }
    const double share = count ? real_min((k - inside_rows) / tied_rows, 1) : NAN;
    for (size_t p = 0, cell = 0; p < vote->power_count; p++) {
      double *out = job->out + query + (slot + p * vote->k_count) * vote->columns * job->queries;
      for (size_t c = 0; c < vote->columns; c++, cell++)
        out[c * job->queries] = inside[cell] + share * tied[cell];
    }
  }
}

void count_votes(points targets, const points *queries, ballot vote, double *out) {
  election job = {vote, queries->count, out, NULL,
                  round_up(2 * vote.columns * vote.power_count, 16)};
  job.workspaces = scratch(job.workspace_size * parallel_workers(), sizeof(double));
  find_neighbors(targets, queries, vote.ks[vote.k_count - 1], TIED,
                 (neighbor_reducer){count_query, &job});
}
