#include "select/information.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "linalg/quantiles.h"
#include "simd/kernels.h"

enum { BLOCK = 512, WELL_FILLED = 30 };

typedef struct {
  const table *x;
  const double *weights;
  size_t bins, classes;
  const int *outcome;
  double *totals; // of the outcome
  double mass;
  dependence out;
  keyed *workspaces; // by worker, as is:
  double *tables;
  unsigned *counts; // without weights, as integers add faster
  size_t table_size;
} dependence_job;

static size_t find_cuts(const dependence_job *job, const column *from, int worker, double *cuts) {
  if (from->levels) return from->levels;
  return 1 + equal_weight_cuts(from, job->x->rows, job->weights, job->bins,
                               job->workspaces + 2 * job->x->rows * worker, cuts);
}

static const int *codes_of(const column *from, span rows, const double *cuts, size_t levels,
                           int *codes) {
  if (from->levels) return from->integers + rows.first;
  double buffer[BLOCK];
  kernels->find_bins(column_values(from, rows, buffer), rows.count, cuts, levels - 1, codes);
  return codes;
}

// The mean of c log(c n / (a b)) / n, for a hypergeometric count c (Vinh, Epps and
// Bailey 2010). Terms are summed outward from the mode, relative to it.
static double exact_chance(double a, double b, double n) {
  const double mode = floor((a + 1) * (b + 1) / (n + 2));
  double total = 0, sum = 0;
  for (int direction = 1; direction >= -1; direction -= 2) {
    double chance = 1, c = mode;
    for (bool counted = direction > 0; chance > 1e-12; counted = true) {
      if (counted) total += chance;
      if (counted && c > 0) sum += chance * c * log(c * n / (a * b));
      chance *= direction > 0 ? (a - c) * (b - c) / ((c + 1) * (n - a - b + c + 1))
                              : c * (n - a - b + c) / ((a - c + 1) * (b - c + 1));
      c += direction;
    }
  }
  return sum / total / n;
}

// What chance gives a level of this many rows, for each unit of its share.
static double chance_divergence(const dependence_job *job, double level_rows) {
  const double n = (double)job->x->rows;
  double chance = 0;
  for (size_t y = 0; y < job->classes; y++) {
    const double class_rows = job->totals[y] / job->mass * n,
                 expected = level_rows * class_rows / n;
    if (expected == 0) continue;
    chance += expected > WELL_FILLED ? (1 - level_rows / n) * (1 - class_rows / n) / (2 * n)
                                     : exact_chance(level_rows, class_rows, n);
  }
  return chance * n / level_rows;
}

// Unequal weights make a level's rows count as fewer, and not as a whole number.
// `remembered` holds the results for few rows.
static double level_chance(const dependence_job *job, double rows, double *remembered) {
  if (rows >= WELL_FILLED - 1) return chance_divergence(job, round(rows));
  const size_t below = (size_t)real_max(rows, 1);
  for (size_t count = below; count <= below + 1; count++) {
    if (remembered[count] == 0)
      remembered[count] = chance_divergence(job, (double)size_min(count, job->x->rows));
  }
  return remembered[below] + (rows - (double)below) * (remembered[below + 1] - remembered[below]);
}

static void summarize(const dependence_job *job, const double *cells, const double *squares,
                      size_t levels, size_t feature) {
  double information = 0, chance = 0, contingency = 0, occurring = 0, remembered[WELL_FILLED] = {0};
  double least = 1;
  for (size_t level = 0; level < levels; level++, cells += job->classes) {
    const double mass = kernels->sum_deviations(cells, NULL, job->classes, 0, 1, false);
    if (mass == 0) continue;
    occurring++;
    for (size_t y = 0; y < job->classes; y++) {
      const double expected = mass * job->totals[y] / job->mass;
      if (cells[y] > 0) information += cells[y] * log(cells[y] / expected);
      if (expected == 0) continue;
      contingency += pow(cells[y] - expected, 2) / expected;
      least = real_min(expected / job->mass, least);
    }
    chance += mass / job->mass *
              level_chance(job, job->weights ? mass * mass / squares[level] : mass, remembered);
  }
  job->out.information[feature] = real_max(information / job->mass, 0);
  job->out.chance[feature] = chance;
  job->out.contingency[feature] = contingency / job->mass;
  job->out.levels[feature] = occurring;
  job->out.least[feature] = least;
}

static void measure_column(void *context, size_t index, int worker) {
  const dependence_job *job = context;
  const column *from = job->x->columns + index;
  double cuts[MAX_BINS];
  int buffer[BLOCK];
  const size_t levels = find_cuts(job, from, worker, cuts), classes = job->classes;
  double *cells = memset(job->tables + worker * job->table_size, 0,
                         levels * (classes + 1) * sizeof(double)),
         *squares = cells + levels * classes;
  unsigned *counts =
      memset(job->counts + worker * job->table_size, 0, levels * classes * sizeof *counts);
  for (size_t first = 0; first < job->x->rows; first += BLOCK) {
    const span run = span_from(first, BLOCK, (span){0, job->x->rows});
    const int *codes = codes_of(from, run, cuts, levels, buffer), *outcome = job->outcome + first;
    if (!job->weights) {
#pragma GCC unroll 4
      for (size_t i = 0; i < run.count; i++) counts[(codes[i] - 1) * classes + outcome[i] - 1]++;
      continue;
    }
    for (size_t i = 0; i < run.count; i++) {
      cells[(codes[i] - 1) * classes + outcome[i] - 1] += job->weights[first + i];
      squares[codes[i] - 1] += job->weights[first + i] * job->weights[first + i];
    }
  }
  for (size_t cell = 0; !job->weights && cell < levels * classes; cell++)
    cells[cell] = counts[cell];
  summarize(job, cells, squares, levels, from->feature);
}

static double entropy_of(const double *masses, size_t count, double total) {
  double entropy = 0;
  for (size_t i = 0; i < count; i++)
    entropy -= masses[i] > 0 ? masses[i] / total * log(masses[i] / total) : 0;
  return entropy;
}

double measure_dependence(const table *x, const column *outcome, const double *weights, size_t bins,
                          dependence out, size_t *classes) {
  const size_t rows = x->rows, columns = x->numbers + x->factors;
  dependence_job job = {
      .x = x,
      .weights = weights,
      .bins = bins,
      .out = out,
      .workspaces = scratch(x->numbers || !outcome->levels ? 2 * rows * parallel_workers() : 0,
                            sizeof(keyed))};
  double cuts[MAX_BINS];
  int *codes = scratch(rows, sizeof *codes), buffer[BLOCK];
  job.classes = find_cuts(&job, outcome, 0, cuts);
  job.outcome = codes;
  job.totals = scratch_zeroed(job.classes, sizeof(double));
  for (size_t first = 0; first < rows; first += BLOCK) {
    const span run = span_from(first, BLOCK, (span){0, rows});
    memcpy(codes + first, codes_of(outcome, run, cuts, job.classes, buffer),
           run.count * sizeof *codes);
  }
  for (size_t i = 0; i < rows; i++) {
    const double weight = weights ? weights[i] : 1;
    job.totals[codes[i] - 1] += weight;
    job.mass += weight;
  }
  size_t levels = bins;
  for (size_t c = 0; c < columns; c++) levels = size_max(x->columns[c].levels, levels);
  job.table_size = round_up(levels * (job.classes + 1), 16);
  job.tables = scratch(job.table_size * parallel_workers(), sizeof(double));
  job.counts = scratch(job.table_size * parallel_workers(), sizeof(unsigned));
  parallel_for(columns, 4 * (double)(rows * columns), measure_column, &job);
  *classes = job.classes;
  return entropy_of(job.totals, job.classes, job.mass);
}
