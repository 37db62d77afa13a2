#include "discover/shapes.h"

#include <string.h>

#include "base/scratch.h"
#include "simd/kernels.h"

// The prices of each choice. Bends at neighbouring knots are more alike than steps are, so the best
// of them flatters noise less.
static const double LOG_PRICE = 0.25, BEND_PRICE = 1, STEP_PRICE = 0.5, BAND_PRICE = 1;
// A slope runs on into a thin tail only if the rows there ask for it.
static const double TAIL_PRICE = 2;
// The best split of levels that do not differ takes about this share of their chi-squared.
static const double SPLIT_SHARE = 0.75;

shape_search new_shape_search(size_t bins) {
  const size_t size = bins + 1;
  double *room = scratch((MAX_KNOWN + 6) * size, sizeof *room);
  return (shape_search){.scores = room,
                        .information = room + size,
                        .values = room + 2 * size,
                        .sums = room + 3 * size,
                        .squares = room + 4 * size,
                        .part = room + 5 * size,
                        .basis = room + 6 * size,
                        .order = scratch(size, sizeof(keyed)),
                        .spare = scratch(size, sizeof(keyed))};
}

static double knot_at(const binned_column *column, bool logged, double edge) {
  size_t place = 0;
  while (place < column->bins && column->edges[place] < edge) place++;
  return column->knots[logged][place];
}

static void atom_by_bin(const binned_column *column, const atom *shape, double *values) {
  const bool logged = shape && shape->kind == ATOM_LOG_SLOPE;
  if (logged || (shape && shape->kind == ATOM_SLOPE)) {
    const double lower = knot_at(column, logged, shape->lower);
    const double rise = 1 / (knot_at(column, logged, shape->upper) - lower);
    for (size_t b = 0; b < column->bins; b++) {
      values[b] = real_min(real_max((column->places[logged][b] - lower) * rise, 0), 1);
    }
    return;
  }
  for (size_t b = 0; b < column->bins; b++) {
    if (!shape || shape->kind == ATOM_GROUP) {
      values[b] = shape ? shape->members[b] : 1;
    } else {
      const double top = b + 1 < column->bins ? column->edges[b + 1] : INFINITY;
      values[b] = top > shape->lower && top <= shape->upper;
    }
  }
}

// The basis is kept times the information, which is how every product uses it.
void allow_for_atom(shape_search *search, const atom *shape) {
  const size_t bins = search->column->bins;
  if (search->known == MAX_KNOWN) return;
  double *values = search->values, *weighted = search->basis + search->known * bins;
  atom_by_bin(search->column, shape, values);
  kernels->multiply_each(values, search->information, bins, weighted);
  const double whole = kernels->dot(values, weighted, bins);
  double left = whole;
  for (const double *earlier = search->basis; earlier < weighted; earlier += bins) {
    const double overlap = kernels->dot(values, earlier, bins);
    kernels->add_scaled(-overlap, earlier, bins, weighted);
    left -= overlap * overlap;
  }
  if (!(left > 1e-9 * whole)) return;
  kernels->standardize(weighted, bins, 0, sqrt(left), weighted);
  kernels->add_scaled(-kernels->dot(values, search->scores, bins) / sqrt(left), weighted, bins,
                      search->scores);
  search->known++;
}

// The atoms that are 0 on one side of a knot, with one for each knot. Without `places` they are
// steps. Knot c comes before the bin of that number, in the `order` if there is one.
typedef struct {
  const double *places, *knots;
  const keyed *order;
  size_t bins;
  bool rising;
} sweep;

// For each knot, the sum over bins of `terms` times the atom, or times its square.
static void sum_atoms(sweep along, const double *terms, bool squared, double *out) {
  double mass = 0, first = 0, second = 0;
  out[along.rising ? along.bins : 0] = 0;
  for (size_t passed = 0; passed < along.bins; passed++) {
    const size_t b = along.rising ? along.bins - 1 - passed : passed, c = b + !along.rising;
    const double term = terms[along.order ? (size_t)along.order[b].row : b];
    mass += term;
    if (!along.places) {
      out[c] = mass;
      continue;
    }
    const double place = along.places[b], knot = along.knots[c],
                 rise = first + term * place - knot * mass;
    first += term * place;
    second += term * place * place;
    out[c] = squared ? second - knot * (first + rise) : along.rising ? rise : -rise;
  }
}

// Leaves each knot's score in `sums`, and its information in `squares`, or 0 if that is too little.
static void measure_sweep(const shape_search *search, sweep along) {
  sum_atoms(along, search->scores, false, search->sums);
  sum_atoms(along, search->information, true, search->squares);
  sum_atoms((sweep){NULL, NULL, along.order, along.bins, along.rising}, search->information, false,
            search->values);
  const double all = search->values[along.rising ? 0 : along.bins];
  for (size_t c = 0; c <= along.bins; c++) {
    const double held = search->values[c];
    const bool enough = held >= search->least && (along.places || all - held >= search->least);
    search->values[c] = enough ? 1e-7 * search->squares[c] + 1e-14 * all : INFINITY;
  }
  for (size_t m = 0; m < search->known; m++) {
    sum_atoms(along, search->basis + m * search->column->bins, false, search->part);
    for (size_t c = 0; c <= along.bins; c++)
      search->squares[c] -= search->part[c] * search->part[c];
  }
  for (size_t c = 0; c <= along.bins; c++) {
    if (!(search->squares[c] > search->values[c])) search->squares[c] = 0;
  }
}

// Whether an atom with this score would move the prediction as a monotone column allows.
static bool is_allowed(const shape_search *search, double score, bool rising) {
  return (rising ? score : -score) * search->column->direction >= 0;
}

static double statistic_at(const shape_search *search, size_t knot, bool rising) {
  const double score = search->sums[knot], information = search->squares[knot];
  return information > 0 && is_allowed(search, score, rising) ? score * score / information : 0;
}

// A tie, as between a step and its complement, goes to the first.
static bool improves(found_atom *best, found_atom other, tariff charge) {
  if (other.statistic == 0 ||
      (best->statistic > 0 &&
       merit_of(other, charge) <= merit_of(*best, charge) + 1e-9 * fabs(merit_of(*best, charge))))
    return false;
  *best = other;
  return true;
}

static size_t best_knot(const shape_search *search, span knots, bool rising) {
  size_t best = knots.first;
  double most = 0;
  for (size_t c = knots.first; c < span_end(knots); c++) {
    const double score = search->sums[c];
    if (score * score > most * search->squares[c] && statistic_at(search, c, rising) > 0) {
      most = statistic_at(search, c, rising);
      best = c;
    }
  }
  return best;
}

// The slopes that rise or fall to the last of some `knots`, from the first or from a bend.
static void find_slope(const shape_search *search, tariff charge, bool logged, bool rising,
                       span knots, double price, found_atom *best) {
  const binned_column *column = search->column;
  const double *at = column->knots[logged];
  const size_t last = span_end(knots) - 1, start = rising ? knots.first : last,
               end = rising ? last : knots.first;
  double places[MAX_NUMBER_BINS];
  for (size_t b = 0; b < column->bins; b++) {
    places[b] = real_min(real_max(column->places[logged][b], at[knots.first]), at[last]);
  }
  measure_sweep(search, (sweep){places, at, NULL, column->bins, rising});
  const size_t starts[] = {start,
                           best_knot(search, (span){knots.first + 1, knots.count - 2}, rising)};
  for (int bent = 0; bent < 2; bent++) {
    if (at[starts[bent]] == at[end]) continue;
    const atom shape = {logged ? ATOM_LOG_SLOPE : ATOM_SLOPE,
                        column->index,
                        column->edges[starts[bent]],
                        column->edges[end],
                        NULL,
                        0};
    improves(best,
             (found_atom){shape, statistic_at(search, starts[bent], rising),
                          price + bent * BEND_PRICE, 0},
             charge);
  }
}

static void find_slopes(const shape_search *search, tariff charge, found_atom *best) {
  const binned_column *column = search->column;
  const span usual = {column->stops[0], column->stops[1] + 1 - column->stops[0]},
             all = {0, column->bins + 1};
  for (int way = 0; way < 4 && column->places[way / 2]; way++) {
    const bool logged = way / 2, rising = way % 2 == 0;
    find_slope(search, charge, logged, rising, usual, logged * LOG_PRICE, best);
    if (column->tails && usual.count < all.count) {
      find_slope(search, charge, logged, rising, all, logged * LOG_PRICE + TAIL_PRICE, best);
    }
  }
}

// The ends are chosen on the bins' own information, and the best is then measured exactly.
static void find_band(const shape_search *search, tariff charge, found_atom *best) {
  const binned_column *column = search->column;
  span band = {0, 0};
  double most = 0;
  for (size_t first = 1; first + 1 < column->bins; first++) {
    double score = 0, information = 0;
    for (size_t last = first; last + 1 < column->bins; last++) {
      score += search->scores[last];
      information += search->information[last];
      if (score * score > most * information && information >= search->least) {
        most = score * score / information;
        band = (span){first, last + 1 - first};
      }
    }
  }
  const double whole =
      kernels->sum_deviations(search->information + band.first, NULL, band.count, 0, 1, false);
  double left = whole;
  for (size_t m = 0; m < search->known; m++) {
    left -= pow(kernels->sum_deviations(search->basis + m * column->bins + band.first, NULL,
                                        band.count, 0, 1, false),
                2);
  }
  if (!(left > 1e-7 * whole)) return;
  const atom shape = {
      ATOM_BAND, column->index, column->edges[band.first], column->edges[span_end(band)], NULL, 0};
  improves(best,
           (found_atom){shape, most * whole / left, BAND_PRICE * log((double)column->bins), 0},
           charge);
}

static void find_steps(const shape_search *search, tariff charge, found_atom *best) {
  const binned_column *column = search->column;
  const double all = kernels->sum_deviations(search->information, NULL, column->bins, 0, 1, false);
  for (int rising = 0; rising < 2; rising++) {
    measure_sweep(search, (sweep){NULL, NULL, NULL, column->bins, rising});
    const size_t knot = best_knot(search, (span){1, column->bins - 1}, rising);
    const double cut = column->edges[knot];
    const double below = kernels->sum_deviations(search->information, NULL, knot, 0, 1, false);
    // Of a step and its complement, the smaller side reads as the exception that it is.
    const double nudge = (rising ? below > all / 2 : below <= all / 2) ? 1 + 1e-6 : 1;
    const atom shape = {
        ATOM_BAND, column->index, rising ? cut : -INFINITY, rising ? INFINITY : cut, NULL, 0};
    improves(best,
             (found_atom){shape, nudge * statistic_at(search, knot, rising),
                          STEP_PRICE * log((double)column->bins - 1), 0},
             charge);
  }
}

// Levels are put in order of their own effects, each shrunk by its credibility. Returns how many
// have any information.
static size_t order_levels(const shape_search *search) {
  size_t count = 0;
  double chi_squared = 0, all = 0;
  for (size_t b = 0; b < search->column->bins; b++) {
    if (!(search->information[b] > 0)) continue;
    chi_squared += search->scores[b] * search->scores[b] / search->information[b];
    all += search->information[b];
    search->order[count++].row = (int)b;
  }
  const double between = real_max(chi_squared - (double)count, 0.1 * (double)count) / all;
  for (keyed *level = search->order; level < search->order + count; level++) {
    level->key = search->scores[level->row] / (search->information[level->row] + 1 / between);
  }
  sort_keyed(search->order, search->spare, count);
  return count;
}

static void mark_levels(const shape_search *search, span levels, double *members) {
  memset(members, 0, search->column->bins * sizeof *members);
  for (size_t i = levels.first; i < span_end(levels); i++) members[search->order[i].row] = 1;
}

// A group is the smaller side of its split, so that a new level goes with the larger.
static void find_groups(const shape_search *search, tariff charge, double *members,
                        found_atom found[2]) {
  const size_t count = order_levels(search), bins = search->column->bins;
  if (count < 2) return;
  const double all = kernels->sum_deviations(search->information, NULL, bins, 0, 1, false);
  const double price = STEP_PRICE * log((double)count - 1);
  for (int rising = 0; rising < 2; rising++) {
    measure_sweep(search, (sweep){NULL, NULL, search->order, count, rising});
    double held = 0;
    for (size_t size = 1; size < count; size++) {
      const span levels = {rising ? count - size : 0, size};
      held += search->information[search->order[rising ? levels.first : size - 1].row];
      const bool single = size == 1;
      const double bias =
          single ? 0
                 : real_min(SPLIT_SHARE * (double)(count - 2),
                            2 * (double)(size - 1) * log((double)count / (double)size) +
                                2 * (double)size);
      const double nudge = held <= all / 2 ? 1 + 1e-6 : 1;
      const atom shape = {ATOM_GROUP,   search->column->index,   (double)levels.first,
                          (double)size, members + single * bins, 0};
      improves(found + single,
               (found_atom){shape,
                            nudge * statistic_at(search, rising ? levels.first : size, rising),
                            price, bias},
               charge);
    }
  }
  // Until now, a group's ends have held its run of levels.
  for (int single = 0; single < 2; single++) {
    atom *shape = &found[single].shape;
    mark_levels(search, (span){(size_t)shape->lower, (size_t)shape->upper},
                members + single * bins);
    shape->lower = shape->upper = 0;
  }
}

void find_shapes(shape_search *search, tariff charge, double *members, found_atom found[2]) {
  found[0] = found[1] = (found_atom){0};
  if (!search->column->codes) {
    find_groups(search, charge, members, found);
    return;
  }
  if (search->column->steps) find_steps(search, charge, found);
  if (search->column->bands) find_band(search, charge, found);
  find_slopes(search, charge, found + 1);
}
