#include "discover/proposals.h"

#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

enum { BLOCK = FEATURE_BLOCK };
// A column alone is searched again, allowing for what was found, up to this many times.
enum { TURNS = 4, COPIES = 4 };
// A search that finds less merit than this ends the turns.
static const double FAINT = 0.5;

// Products are proposed from a sample of this many rows. The rows with large scores are sure to be
// in it, so where events are rare it loses little.
enum { PRODUCT_ROWS = 120000 };

// All the rows, or those `listed`.
typedef struct {
  const int *listed;
  const double *scores, *weights;
  size_t count;
} scored_rows;

typedef struct {
  proposal_request request;
  scored_rows sample;
  size_t *starts; // by column: where its bins start among all
  double *totals; // by column: its bins' scores, then their information
  size_t *places; // by partner: where its bins start in a tally
  feature_reader **readers;
  shape_search *searches; // by worker, as are the next two
  double *tallies, *copies;
  size_t tally_size, most_bins;
  proposal *alone, *products;
  double *members, *product_members;
} proposer;

static void read_codes(const proposer *job, size_t j, span rows, const int *listed, int *codes) {
  const unsigned char *bins = job->request.columns[j].codes;
  const int *levels = job->request.model.source.columns[j].integers;
  if (listed) {
    listed += rows.first;
    for (size_t i = 0; i < rows.count; i++) codes[i] = bins ? bins[listed[i]] : levels[listed[i]];
    kernels->clear_gaps(codes, rows.count, codes);
  } else if (bins) {
    for (size_t i = 0; i < rows.count; i++) codes[i] = bins[rows.first + i];
  } else {
    kernels->clear_gaps(levels + rows.first, rows.count, codes);
  }
}

static bool has_atom(const feature *of, const atom *shape) {
  for (size_t a = 0; a < of->count; a++) {
    if (of->atoms[a] == shape) return true;
  }
  return false;
}

// Allows for the model's features that are the parent, or the parent times an atom on this column.
static void allow_for_siblings(shape_search *search, feature_set model, const feature *parent) {
  search->known = 0;
  for (const feature *each = model.features; each < model.features + model.count; each++) {
    size_t shared = 0;
    const atom *own = NULL;
    for (size_t a = 0; a < each->count; a++) {
      if (has_atom(parent, each->atoms[a])) {
        shared++;
      } else {
        own = each->atoms[a];
      }
    }
    if (shared == parent->count && each->count <= shared + 1 &&
        (!own || own->column == search->column->index)) {
      allow_for_atom(search, own);
    }
  }
}

static void record(proposal *out, int parent, const found_atom found[2], tariff charge) {
  for (int i = 0; i < 2; i++) {
    out[i] = (proposal){parent, found[i],
                        found[i].statistic > 0 ? real_max(merit_of(found[i], charge), 0) : 0};
  }
}

// Neighbouring rows often share a bin, so they add to different copies of it.
static void sum_column(const proposer *job, size_t j, scored_rows from, int worker) {
  const size_t bins = job->request.columns[j].bins, height = from.count;
  double *copies = job->copies + (size_t)worker * 2 * COPIES * job->most_bins;
  memset(copies, 0, (size_t)2 * COPIES * bins * sizeof *copies);
  int codes[BLOCK];
  for (size_t first = 0; first < height; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, height});
    read_codes(job, j, rows, from.listed, codes);
    for (size_t i = 0; i < rows.count; i++) {
      double *sums = copies + 2 * ((size_t)codes[i] * COPIES + i % COPIES);
      sums[0] += from.scores[first + i];
      sums[1] += from.weights[first + i];
    }
  }
  double *totals = memset(job->totals + 2 * job->starts[j], 0, 2 * bins * sizeof(double));
  for (size_t i = 0; i < COPIES * bins; i++) {
    totals[i / COPIES] += copies[2 * i] / job->request.dispersion;
    totals[bins + i / COPIES] += copies[2 * i + 1] / job->request.dispersion;
  }
}

static void propose_alone(void *context, size_t j, int worker) {
  const proposer *job = context;
  shape_search *search = job->searches + worker;
  const size_t bins = job->request.columns[j].bins;
  sum_column(job, j,
             (scored_rows){NULL, job->request.scores, job->request.weights,
                           job->request.model.source.rows},
             worker);
  search->column = job->request.columns + j;
  memcpy(search->scores, job->totals + 2 * job->starts[j], bins * sizeof(double));
  memcpy(search->information, job->totals + 2 * job->starts[j] + bins, bins * sizeof(double));
  allow_for_siblings(search, job->request.model, &(feature){0});
  for (size_t turn = 0; turn < TURNS; turn++) {
    proposal *out = job->alone + 2 * (j * TURNS + turn);
    found_atom found[2];
    find_shapes(search, job->request.charge,
                job->members + 2 * (job->starts[j] * TURNS + turn * bins), found);
    record(out, -1, found, job->request.charge);
    const proposal *best = out + (out[1].merit > out[0].merit);
    if (best->merit < FAINT) break;
    allow_for_atom(search, &best->found.shape);
  }
}

static scored_rows sample_rows(proposal_request request) {
  const size_t rows = request.model.source.rows;
  if (rows <= PRODUCT_ROWS) return (scored_rows){NULL, request.scores, request.weights, rows};
  double *importance = scratch(rows, sizeof *importance), sizes = 0;
  for (size_t i = 0; i < rows; i++) sizes += fabs(request.scores[i]);
  const double ratio =
      sizes / kernels->sum_deviations(request.weights, NULL, rows, 0, 1, false) / 2;
  for (size_t i = 0; i < rows; i++)
    importance[i] = fabs(request.scores[i]) + ratio * request.weights[i];
  const row_sample drawn = draw_rows(importance, rows, PRODUCT_ROWS);
  for (size_t i = 0; i < drawn.count; i++) {
    importance[i] = drawn.times[i] * request.scores[drawn.rows[i]];
    drawn.times[i] *= request.weights[drawn.rows[i]];
  }
  return (scored_rows){drawn.rows, importance, drawn.times, drawn.count};
}

static void sum_partner(void *context, size_t index, int worker) {
  const proposer *job = context;
  sum_column(job, job->request.partners[index], job->sample, worker);
}

static void tally_parents(const proposer *job, span parents, feature_reader *reader,
                          double *tally) {
  const size_t height = job->sample.count;
  _Alignas(64) double values[TALLIED * BLOCK] = {0}, spread[TALLY_WIDTH * BLOCK];
  double scores[BLOCK] = {0}, weights[BLOCK] = {0};
  int codes[BLOCK];
  memset(tally, 0, job->tally_size * sizeof *tally);
  for (size_t first = 0; first < height; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, height});
    read_feature_block(reader, rows, job->sample.listed);
    for (size_t i = 0; i < parents.count; i++) {
      feature_values(reader, job->request.parents + parents.first + i, values + i * BLOCK);
    }
    memcpy(scores, job->sample.scores + first, rows.count * sizeof *scores);
    memcpy(weights, job->sample.weights + first, rows.count * sizeof *weights);
    kernels->spread_rows(values, scores, weights, BLOCK, spread);
    for (size_t p = 0; p < job->request.partner_count; p++) {
      read_codes(job, job->request.partners[p], rows, job->sample.listed, codes);
      kernels->tally_rows(spread, codes, rows.count, tally + job->places[p] * TALLY_WIDTH);
    }
    checkpoint();
  }
  kernels->standardize(tally, job->tally_size, 0, job->request.dispersion, tally);
}

// A product is judged on what is left once each bin has an effect of its own.
static void fill_search(shape_search *search, const double *tally, const double *totals) {
  const size_t bins = search->column->bins;
  for (size_t b = 0; b < bins; b++, tally += TALLY_WIDTH) {
    const double squares = tally[(size_t)2 * TALLIED];
    const double mean = totals[bins + b] > 0 ? tally[TALLIED] / totals[bins + b] : 0;
    const double left = squares - mean * tally[TALLIED];
    search->information[b] = left > 1e-9 * squares ? left : 0;
    search->scores[b] = left > 1e-9 * squares ? tally[0] - mean * totals[b] : 0;
  }
}

static bool uses_column(const feature *of, size_t j) {
  for (size_t a = 0; a < of->count; a++) {
    if (of->atoms[a]->column == j) return true;
  }
  return false;
}

static void propose_products(void *context, size_t index, int worker) {
  const proposer *job = context;
  const span parents = nth_block(index, TALLIED, job->request.parent_count);
  const size_t partners = job->request.partner_count;
  double *tally = job->tallies + worker * job->tally_size;
  shape_search *search = job->searches + worker;
  tally_parents(job, parents, job->readers[worker], tally);
  for (size_t parent = parents.first; parent < span_end(parents); parent++) {
    const tariff charge = {job->request.charge.threshold, job->request.prices[parent]};
    for (size_t p = 0; p < partners; p++) {
      const size_t j = job->request.partners[p];
      if (uses_column(job->request.parents + parent, j)) continue;
      // Within a product, these would be too easy a way to single out a few rows.
      binned_column column = job->request.columns[j];
      column.bands = column.tails = false;
      search->column = &column;
      fill_search(search, tally + job->places[p] * TALLY_WIDTH + parent - parents.first,
                  job->totals + 2 * job->starts[j]);
      allow_for_siblings(search, job->request.model, job->request.parents + parent);
      found_atom found[2];
      find_shapes(search, charge,
                  job->product_members + 2 * (parent * job->places[partners] + job->places[p]),
                  found);
      record(job->products + 2 * (parent * partners + p), (int)parent, found, charge);
    }
  }
}

proposal *propose_features(proposal_request request, size_t *count) {
  const size_t columns = request.model.source.count, partners = request.partner_count;
  const size_t workers = parallel_workers(), rows = request.model.source.rows;
  proposer job = {.request = request,
                  .starts = scratch_zeroed(columns + 1, sizeof(size_t)),
                  .places = scratch_zeroed(partners + 1, sizeof(size_t)),
                  .readers = new_feature_readers(
                      (feature_set){request.model.source, request.parents, request.parent_count}),
                  .searches = scratch(workers, sizeof(shape_search))};
  for (size_t j = 0; j < columns; j++) {
    job.starts[j + 1] = job.starts[j] + request.columns[j].bins;
    job.most_bins = size_max(job.most_bins, request.columns[j].bins);
  }
  for (size_t p = 0; p < partners; p++) {
    job.places[p + 1] = job.places[p] + request.columns[request.partners[p]].bins;
  }
  for (size_t worker = 0; worker < workers; worker++) {
    job.searches[worker] = new_shape_search(job.most_bins);
    job.searches[worker].least = request.least;
  }
  job.totals = scratch_zeroed(2 * job.starts[columns], sizeof(double));
  job.copies = scratch(workers * 2 * COPIES * job.most_bins, sizeof(double));
  job.tally_size = job.places[partners] * TALLY_WIDTH;
  job.tallies = scratch(workers * job.tally_size, sizeof(double));
  job.members = scratch((size_t)2 * TURNS * job.starts[columns], sizeof(double));
  job.product_members = scratch(2 * request.parent_count * job.places[partners], sizeof(double));
  *count = 2 * (columns * TURNS + request.parent_count * partners);
  job.alone = scratch_zeroed(*count, sizeof(proposal));
  job.products = job.alone + 2 * columns * TURNS;
  parallel_for(columns, (double)(columns * (rows + 20000)), propose_alone, &job);
  if (partners == 0) return job.alone;
  job.sample = sample_rows(request);
  if (job.sample.listed)
    parallel_for(partners, (double)(partners * job.sample.count), sum_partner, &job);
  parallel_for(blocks_of(request.parent_count, TALLIED),
               (double)(request.parent_count * partners * (rows + 5000)), propose_products, &job);
  return job.alone;
}
