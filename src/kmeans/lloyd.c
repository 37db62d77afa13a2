// Lloyd's steps with Hamerly's (2010) bounds, folded into one number a row. A
// cluster's `drift` adds up how far its centre and the fastest other one have
// moved. A row's `expiry` is that drift when the row was last measured, plus its
// margin over the second nearest centre: until then it cannot change cluster.
#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "kmeans/partition.h"

enum { SCAN = 1024, MAX_SETBACKS = 24 };

// Squared distances below this share of the mean squared length are rounding.
static const double NOISE = 1e-28;
// Hartigan's moves are given up once a sweep gains less than this share.
static const double SMALL_GAIN = 1e-6;

static size_t reassign_batch(const partition *state, const int *rows, size_t count, batch *space,
                             double *changes) {
  measure_batch(state->data, rows, count, &state->targets, state->k, space);
  kernels->take_roots(space->least, round_up(count, PANEL));
  kernels->take_roots(space->second, round_up(count, PANEL));
  const size_t size = totals_size(state);
  const bool fresh = state->iterations == 0;
  size_t moved = 0;
  for (size_t i = 0; i < count; i++) {
    const int row = rows[i], to = space->nearest[i];
    state->expiry[row] = state->drift[to] + (space->second[i] - space->least[i]);
    if (!fresh && state->labels[row] == to) continue;
    if (!fresh) tally(state->data, row, -1, changes + state->labels[row] * size);
    tally(state->data, row, 1, changes + to * size);
    state->labels[row] = to;
    moved++;
  }
  return moved;
}

static size_t find_expired(const partition *state, span rows, int *expired) {
  const double *expiry = state->expiry, *drift = state->drift;
  const int *labels = state->labels;
  size_t count = 0;
  if (state->iterations == 0) {
    for (; count < rows.count; count++) expired[count] = (int)(rows.first + count);
    return count;
  }
  for (size_t i = rows.first; i < span_end(rows); i++) {
    expired[count] = (int)i;
    count += expiry[i] <= drift[labels[i]] * (1 + 1e-12);
  }
  return count;
}

static void reassign_slice(void *context, size_t slice, int worker) {
  const partition *state = context;
  const records *data = state->data;
  const span all = slice_rows(state, slice);
  double *changes = slice_result(state, slice);
  int expired[SCAN + BATCH] = {0};
  size_t waiting = 0, moved = 0, measured = 0;
  for (size_t first = all.first; first < span_end(all); first += SCAN) {
    const span rows = span_from(first, SCAN, all);
    const size_t found = find_expired(state, rows, expired + waiting);
    for (size_t i = waiting; found < SCAN / 2 && i < waiting + found; i++) {
      const double *values = data->values + expired[i] * data->numbers;
      for (size_t j = 0; j < data->numbers + 7; j += 8) __builtin_prefetch(values + j);
    }
    waiting += found;
    measured += found;
    while (waiting >= BATCH || (waiting > 0 && span_end(rows) == span_end(all))) {
      const size_t count = size_min(waiting, BATCH);
      waiting -= count;
      moved += reassign_batch(state, expired + waiting, count, state->batches + worker, changes);
    }
    if (state->k * data->width > 1 << 12) checkpoint();
  }
  changes[state->k * totals_size(state)] = (double)moved;
  changes[state->k * totals_size(state) + 1] = (double)measured;
}

// Returns whether any row moved.
static bool reassign(partition *state, stopping rule) {
  const size_t size = state->k * totals_size(state);
  sum_slices(state, size + 2, reassign_slice, state);
  kernels->add_scaled(1, slice_result(state, 0), size, state->totals);
  const double share = slice_result(state, 0)[size + 1] / (double)state->data->count;
  const double counted = rule.plain ? 1 : real_max(share, 0.05);
  state->iterations += counted;
  if (rule.reports) progress_advance((size_t)(1000 * counted));
  return slice_result(state, 0)[size] > 0;
}

// An empty cluster takes the row that costs most, from one that can spare it.
static void refill(partition *state, size_t empty) {
  const records *data = state->data;
  double most = -1;
  size_t costliest = 0;
  for (size_t first = 0; first < data->count; first += BATCH) {
    const span rows = span_from(first, BATCH, (span){0, data->count});
    measure_run(data, rows, &state->targets, state->k, state->batches);
    for (size_t i = 0; i < rows.count; i++) {
      const double cost = data->weights[first + i] * state->batches->least[i];
      if (cost > most && rows_of(state, state->labels[first + i]) > 1) {
        most = cost;
        costliest = first + i;
      }
    }
    checkpoint();
  }
  transfer(state, costliest, empty);
}

// The loss that the clusters would have about their means.
static double loss_from_totals(const partition *state) {
  double loss = state->spread;
  for (size_t c = 0; c < state->k; c++) {
    const double *sums = totals_of(state, c);
    if (!state->data->gapped) {
      loss -= kernels->dot(sums, sums, state->data->width) / mass_of(state, c);
      continue;
    }
    for (size_t j = 0; j < state->data->width; j++)
      loss -= sums[j] * observed_mean(state->data, sums, j);
  }
  return loss;
}

// Moves each centre to its mean, and on by `momentum` times the mean's last
// move. Returns the largest shift.
static double move_centers(partition *state, double momentum) {
  const size_t width = state->data->width;
  double largest = 0, second = 0;
  for (size_t c = 0; c < state->k; c++) {
    double *center = center_of(state, c), *mean = state->means + c * width, squares = 0;
    for (size_t j = 0; j < width; j++) {
      const double now = observed_mean(state->data, totals_of(state, c), j);
      const double ahead = momentum > 0 ? now + momentum * (now - mean[j]) : now;
      squares += (ahead - center[j]) * (ahead - center[j]);
      mean[j] = now;
      center[j] = ahead;
    }
    set_target(state->data, &state->targets, c, center);
    state->shifts[c] = sqrt(squares);
    second = real_max(real_min(state->shifts[c], largest), second);
    largest = real_max(state->shifts[c], largest);
  }
  for (size_t c = 0; c < state->k; c++) {
    state->drift[c] += state->shifts[c] + (state->shifts[c] == largest ? second : largest);
  }
  return largest;
}

static double rounding_noise(const partition *state) {
  double mass = 0;
  for (size_t c = 0; c < state->k; c++) mass += mass_of(state, c);
  return NOISE * state->spread / mass;
}

// Nesterov's momentum shortens the long crawl of centres along a shallow
// valley. It starts again whenever it fails to lower the loss.
void converge(partition *state, stopping rule) {
  double loss = INFINITY;
  int streak = 0, setbacks = rule.plain ? MAX_SETBACKS : 0;
  const double limit = state->iterations + rule.max_iterations;
  for (;;) {
    const bool moved = reassign(state, rule);
    for (size_t c = 0; c < state->k; c++) {
      if (rows_of(state, c) == 0) refill(state, c);
    }
    const double gain = loss - loss_from_totals(state);
    loss = state->loss = loss_from_totals(state);
    const bool coasting = streak > 2, slow = gain >= 0 && gain < rule.tolerance * loss;
    setbacks += coasting && gain <= 0;
    streak = gain > 0 && setbacks < MAX_SETBACKS ? streak + 1 : 0;
    const bool last = slow || state->iterations >= limit;
    const double shift =
        move_centers(state, streak > 2 && !last ? (streak - 1.0) / (streak + 2) : 0);
    state->converged =
        slow || (!moved && !coasting) || (!rule.plain && shift * shift <= rounding_noise(state));
    if (last || state->converged) return;
  }
}

// What a cluster's loss changes by, for each unit of a row's `weight` that joins it, or that
// leaves it if negative. `squares` is their squared distance. With gaps, each number has a mass of
// its own.
static double transfer_cost(const partition *state, size_t row, size_t cluster, double weight,
                            double squares) {
  const records *data = state->data;
  const double mass = mass_of(state, cluster), *values = data->values + row * data->numbers;
  double cost = 0;
  for (size_t j = 0; data->gapped && j < data->numbers; j++) {
    const double gap = values[j] - center_of(state, cluster)[j], square = real_max(gap * gap, 0);
    const double observed = observed_mass(data, totals_of(state, cluster), j);
    squares -= square;
    if (observed + weight > 1e-9 * fabs(weight)) cost += square * observed / (observed + weight);
  }
  return cost + squares * mass / (mass + weight);
}

// Hartigan's rule: a row moves if the loss falls once both centres have
// followed it. Returns the gain.
static double try_transfer(partition *state, size_t row, double noise) {
  const size_t from = state->labels[row];
  const double weight = state->data->weights[row], rest = mass_of(state, from) - weight;
  if (rows_of(state, from) == 1 || rest < 1e-9 * weight) return 0;
  measure_run(state->data, (span){row, 1}, &state->targets, state->k, state->batches);
  const double *squares = state->batches->tile;
  const double saved = transfer_cost(state, row, from, -weight, squares[from * BATCH]);
  double least = saved * (1 - 1e-12) - noise;
  size_t to = from;
  for (size_t c = 0; c < state->k; c++) {
    const double added = transfer_cost(state, row, c, weight, squares[c * BATCH]);
    if (c != from && added < least) {
      least = added;
      to = c;
    }
  }
  if (to == from) return 0;
  transfer(state, row, to);
  return weight * (saved - least);
}

void polish(partition *state, stopping rule) {
  double before = INFINITY;
  for (bool last = false;;) {
    converge(state, rule);
    survey(state);
    // A gain that the loss does not show was rounding, and would come round again.
    if (last || !state->converged || !(state->loss < before)) return;
    before = state->loss;
    const double noise = rounding_noise(state);
    double gain = 0;
    for (size_t i = 0; i < state->data->count; i++) {
      if (state->expiry[i] == -INFINITY) gain += try_transfer(state, i, noise);
      if (i % SCAN == SCAN - 1) checkpoint();
    }
    if (gain == 0) return;
    last = gain < real_max(rule.tolerance, SMALL_GAIN) * state->loss;
  }
}
