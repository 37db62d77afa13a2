// The search for a good optimum. Independent starts run on a sample. The best
// of them then breathe (Fritzke 2020): they gain a few centres where the cost
// is high, and lose the least useful ones, for as long as that helps. The best
// that differ are compared on all rows, and the winner is finished there.
#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sort.h"
#include "kmeans/kmeans.h"
#include "kmeans/seeding.h"

enum { MIN_SAMPLE = 8192, SAMPLE_PER_CLUSTER = 160, MAX_DEPTH = 5, BREATHERS = 4, FINALISTS = 4 };

// Shares of the loss: where a trial run stops, how far behind the best a
// finalist may be, and how far apart the centres of two different optima lie.
static const double ROUGH = 1e-4, CONTENDING = 0.02, DIFFERENT = 0.01;

typedef struct {
  partition state;
  seeder seeding;
  bool *spared;
} searcher;

typedef struct {
  kmeans_request request;
  const records *sample;
  double tolerance;
  searcher *searchers; // by worker
  size_t count; // of candidates, each with:
  double *centers, *losses;
  size_t *sizes;
  stream *streams;
  const int *ranking;
} search;

static double *candidate(const search *job, size_t index) {
  return job->centers + index * job->request.k * job->sample->width;
}

static stopping trial_run(const search *job, double tolerance) {
  return (stopping){.max_iterations = job->request.rule.max_iterations, .tolerance = tolerance};
}

static void keep(const search *job, size_t index, const partition *state) {
  memcpy(candidate(job, index), state->centers, state->k * job->sample->width * sizeof(double));
  job->losses[index] = state->loss;
}

static void run_start(void *context, size_t index, int worker) {
  const search *job = context;
  searcher *self = job->searchers + worker;
  set_centers(&self->state, candidate(job, index), job->sizes[index]);
  add_centers(&self->state, job->request.k, &self->seeding, job->streams + index);
  job->sizes[index] = self->state.k;
  polish(&self->state, trial_run(job, job->tolerance));
  keep(job, index, &self->state);
  progress_advance(1);
}

static size_t nearest_center(const double *centers, size_t k, size_t width, const double *to,
                             double *gap) {
  size_t nearest = 0;
  *gap = INFINITY;
  for (size_t c = 0; c < k; c++) {
    const double squares = squared_gap(centers + c * width, to, width);
    if (centers + c * width != to && squares < *gap) {
      *gap = squares;
      nearest = c;
    }
  }
  return nearest;
}

// Two close centres both look useless, so the neighbour of one that goes is spared.
static void drop_centers(searcher *self, size_t k) {
  partition *state = &self->state;
  const size_t width = state->data->width;
  memset(self->spared, 0, state->k * sizeof(bool));
  while (state->k > k) {
    size_t least = 0;
    for (size_t c = 1; c < state->k; c++) {
      const bool less = state->utilities[c] < state->utilities[least];
      if (self->spared[c] == self->spared[least] ? less : self->spared[least]) least = c;
    }
    double gap;
    self->spared[nearest_center(state->centers, state->k, width, center_of(state, least), &gap)] =
        true;
    const size_t last = --state->k;
    memmove(center_of(state, least), center_of(state, last), width * sizeof(double));
    state->utilities[least] = state->utilities[last];
    self->spared[least] = self->spared[last];
  }
  set_centers(state, state->centers, k);
}

static void breathe(void *context, size_t rank, int worker) {
  const search *job = context;
  const size_t index = job->ranking[rank], k = job->request.k;
  searcher *self = job->searchers + worker;
  for (size_t depth = size_min(k - 1, MAX_DEPTH); depth > 0;) {
    set_centers(&self->state, candidate(job, index), k);
    add_centers(&self->state, k + depth, &self->seeding, job->streams + index);
    converge(&self->state, trial_run(job, 10 * ROUGH));
    survey(&self->state);
    drop_centers(self, k);
    polish(&self->state, trial_run(job, job->tolerance));
    if (!(self->state.loss < (1 - ROUGH) * job->losses[index])) depth--;
    if (self->state.loss < job->losses[index]) keep(job, index, &self->state);
  }
  progress_advance(2);
}

// Returns the fewest centres that a start could place.
static size_t run_starts(search *job, const partition *whole) {
  const size_t k = job->request.k, width = job->sample->width;
  const int workers = (int)size_min(parallel_workers(), job->count);
  job->searchers = scratch(workers, sizeof *job->searchers);
  for (int worker = 0; worker < workers; worker++) {
    job->searchers[worker] =
        (searcher){new_partition(job->sample, k + MAX_DEPTH, workers > 1 ? 1 : parallel_workers()),
                   new_seeder(job->sample, k), scratch(k + MAX_DEPTH, sizeof(bool))};
  }
  for (size_t index = 0; index < job->count; index++) {
    job->streams[index] = random_stream(&job->request.random);
    job->sizes[index] = index < job->request.starts ? 0 : whole->k;
    memcpy(candidate(job, index), whole->centers, job->sizes[index] * width * sizeof(double));
  }
  const size_t breathers = size_min(BREATHERS, job->count);
  const double work = 50 * (double)(job->sample->count * k);
  progress_begin("Searching", job->count + 2 * breathers);
  parallel_for(job->count, work * (double)job->count, run_start, job);
  for (size_t index = 0; index < job->count; index++) {
    if (job->sizes[index] < k) return job->sizes[index];
  }
  job->ranking = sort_order(job->losses, job->count);
  parallel_for(breathers, work * (double)job->count, breathe, job);
  job->ranking = sort_order(job->losses, job->count);
  return k;
}

static bool differs_from_better(const search *job, size_t rank) {
  const size_t k = job->request.k, width = job->sample->width;
  const double *centers = candidate(job, job->ranking[rank]);
  const double mass =
      kernels->sum_deviations(job->sample->weights, NULL, job->sample->count, 0, 1, false);
  for (size_t better = 0; better < rank; better++) {
    double apart = 0, gap;
    for (size_t c = 0; c < k; c++) {
      nearest_center(candidate(job, job->ranking[better]), k, width, centers + c * width, &gap);
      apart += gap / (double)k;
      checkpoint();
    }
    if (apart < DIFFERENT * job->losses[job->ranking[0]] / mass) return false;
  }
  return true;
}

// The candidate that does best on all rows.
static size_t run_final(const search *job, partition *whole) {
  size_t finalists[FINALISTS], count = 0;
  for (size_t rank = 0; rank < job->count && count < FINALISTS; rank++) {
    if (job->losses[job->ranking[rank]] > (1 + CONTENDING) * job->losses[job->ranking[0]]) break;
    if (differs_from_better(job, rank)) finalists[count++] = job->ranking[rank];
  }
  size_t winner = job->ranking[0];
  progress_begin("Comparing on all rows", count);
  for (size_t i = 0; count > 1 && i < count; i++) {
    set_centers(whole, candidate(job, finalists[i]), job->request.k);
    converge(whole, trial_run(job, ROUGH / 4));
    keep(job, finalists[i], whole);
    if (whole->loss < job->losses[winner]) winner = finalists[i];
    progress_advance(1);
  }
  return winner;
}

void search_partitions(partition *whole, kmeans_request request) {
  const size_t k = request.k, count = request.starts + (request.centers != NULL);
  const size_t size = size_max(MIN_SAMPLE, SAMPLE_PER_CLUSTER * k);
  search job = {.request = request,
                .sample = whole->data,
                .count = count,
                .centers = scratch(count * k * whole->data->width, sizeof(double)),
                .losses = scratch(count, sizeof(double)),
                .sizes = scratch(count, sizeof(size_t)),
                .streams = scratch(count, sizeof(stream))};
  records sample;
  bool sampled = whole->data->count > 2 * size;
  if (sampled) {
    sample = sample_records(whole->data, size, &job.request.random);
    job.sample = &sample;
    job.tolerance = ROUGH;
    sampled = sample.count > k && run_starts(&job, whole) == k;
  }
  if (!sampled) {
    job.sample = whole->data;
    job.tolerance = ROUGH / 10;
    whole->k = run_starts(&job, whole);
    if (whole->k < k) return;
  }
  set_centers(whole, candidate(&job, sampled ? run_final(&job, whole) : (size_t)job.ranking[0]), k);
  progress_begin("Finishing", 1000 * (size_t)request.rule.max_iterations);
  polish(whole, request.rule);
}
