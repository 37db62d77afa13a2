// The curvature is kept swept on the features that are in (Goodnight 1979). For those, the diagonal
// is minus their variance and the last column their coefficient. For the others, they are the
// information and the score that are left.
#include "discover/choice.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

// A feature with less than this share of its information left repeats the others.
static const double ALIASED = 1e-7;
// A swap must gain this share of the new feature's threshold. A new ridge must move its coefficient
// by this share of itself, or of its standard error.
static const double WORTH_SWAPPING = 0.05, WORTH_SHRINKING = 0.03, WORTH_MOVING = 0.3;
// Even a feature that only just passes keeps this much of its coefficient.
static const double LEAST_KEPT = 0.05;

typedef struct {
  choice_problem problem;
  size_t size, kept; // `size` counts the last column too
  double *swept, *pivot; // the lower triangle, and room for one whole column
  double *ridges;
} chooser;

static double *cell(const chooser *job, size_t i, size_t j) {
  return job->swept + (i > j ? j * job->size + i : i * job->size + j);
}

static bool is_in(const chooser *job, size_t f) { return job->ridges[f] < INFINITY; }

// Adds `factor` times the products of column f, which it leaves in `pivot` as it was.
static void add_outer(const chooser *job, size_t f, double factor) {
  for (size_t i = 0; i < job->size; i++) job->pivot[i] = *cell(job, i, f);
  for (size_t j = 0; j < job->size; j++) {
    kernels->add_scaled(factor * job->pivot[j], job->pivot + j, job->size - j, cell(job, j, j));
  }
}

static void take_in(chooser *job, size_t f, double ridge) {
  const double inverse = 1 / (*cell(job, f, f) + ridge);
  add_outer(job, f, -inverse);
  for (size_t i = 0; i < job->size; i++) *cell(job, i, f) = job->pivot[i] * inverse;
  *cell(job, f, f) = -inverse;
  job->ridges[f] = ridge;
  job->kept++;
}

static void take_out(chooser *job, size_t f) {
  const double inverse = -1 / *cell(job, f, f);
  add_outer(job, f, inverse);
  for (size_t i = 0; i < job->size; i++) *cell(job, i, f) = job->pivot[i] * inverse;
  *cell(job, f, f) = inverse - job->ridges[f];
  job->ridges[f] = INFINITY;
  job->kept--;
}

// A feature's score and information, given the others that are in.
typedef struct {
  double score, information;
} evidence;

static evidence evidence_for(const chooser *job, size_t f) {
  const double diagonal = *cell(job, f, f), last = *cell(job, f, job->size - 1);
  return is_in(job, f) ? (evidence){-last / diagonal, -1 / diagonal - job->ridges[f]}
                       : (evidence){last, diagonal};
}

static bool is_usable(const chooser *job, size_t f, evidence found) {
  return found.information > ALIASED * job->problem.gram[f * job->size] &&
         found.score * job->problem.signs[f] >= 0;
}

// How far its statistic is above its threshold.
static double worth_of(const chooser *job, size_t f, evidence found) {
  if (!is_usable(job, f, found)) return -INFINITY;
  return found.score * found.score / (found.information + job->problem.least_ridge) -
         job->problem.thresholds[f];
}

static double ridge_for(const chooser *job, size_t f, evidence found) {
  const double kept = real_max(
      1 - job->problem.discounts[f] * found.information / (found.score * found.score), LEAST_KEPT);
  return real_max(found.information * (1 / kept - 1), job->problem.least_ridge);
}

// Each of these moves returns whether it found one to make.
static bool drop_worst(chooser *job) {
  size_t worst = 0;
  double least = job->kept > job->problem.most + 1 ? INFINITY : 0;
  for (size_t f = 1; f < job->problem.count; f++) {
    const double worth = is_in(job, f) ? worth_of(job, f, evidence_for(job, f)) : INFINITY;
    if (worth < least) {
      least = worth;
      worst = f;
    }
  }
  if (worst) take_out(job, worst);
  return worst > 0;
}

static bool add_best(chooser *job) {
  size_t best = 0;
  double most = 0;
  for (size_t f = 1; job->kept <= job->problem.most && f < job->problem.count; f++) {
    const double worth = is_in(job, f) ? 0 : worth_of(job, f, evidence_for(job, f));
    if (worth > most) {
      most = worth;
      best = f;
    }
  }
  if (best) take_in(job, best, ridge_for(job, best, evidence_for(job, best)));
  return best > 0;
}

static bool swap_best(chooser *job) {
  size_t leaving = 0, entering = 0;
  double most = 0;
  for (size_t f = 1; f < job->problem.count; f++) {
    if (!is_in(job, f)) continue;
    const double worth = worth_of(job, f, evidence_for(job, f));
    const double precision = -1 / *cell(job, f, f), coefficient = *cell(job, f, job->size - 1);
    for (size_t c = 1; c < job->problem.count; c++) {
      if (is_in(job, c)) continue;
      const double shared = *cell(job, c, f);
      const evidence without = {*cell(job, c, job->size - 1) + shared * coefficient * precision,
                                *cell(job, c, c) + shared * shared * precision};
      const double bar = (1 + WORTH_SWAPPING) * job->problem.thresholds[c] + worth + most;
      if (without.score * without.score <= bar * without.information) continue;
      const double gain =
          worth_of(job, c, without) - worth - WORTH_SWAPPING * job->problem.thresholds[c];
      if (gain > most) {
        most = gain;
        leaving = f;
        entering = c;
      }
    }
  }
  if (!leaving) return false;
  take_out(job, leaving);
  take_in(job, entering, ridge_for(job, entering, evidence_for(job, entering)));
  return true;
}

static bool shrink_again(chooser *job) {
  bool changed = false;
  for (size_t f = 1; f < job->problem.count; f++) {
    const evidence found = evidence_for(job, f);
    if (!is_in(job, f) || !is_usable(job, f, found)) continue;
    const double ridge = ridge_for(job, f, found), change = ridge - job->ridges[f];
    const double share = fabs(change) / (found.information + ridge);
    if (share < WORTH_SHRINKING &&
        share * fabs(found.score) < WORTH_MOVING * sqrt(found.information))
      continue;
    add_outer(job, f, change / (1 - change * *cell(job, f, f)));
    job->ridges[f] = ridge;
    changed = true;
  }
  return changed;
}

void choose_features(choice_problem problem, double *ridges, double *coefficients) {
  const size_t count = problem.count, size = count + 1;
  chooser job = {
      problem, size, 0, scratch_zeroed(size * size, sizeof(double)), scratch(size, sizeof(double)),
      ridges};
  for (size_t f = 0; f < count; f++) {
    memcpy(cell(&job, f, f), problem.gram + f * size, (count - f) * sizeof(double));
    *cell(&job, f, count) = problem.products[f];
  }
  for (size_t f = 0; f < count; f++) {
    const double ridge = ridges[f];
    ridges[f] = INFINITY;
    if (ridge<INFINITY && * cell(&job, f, f)> ALIASED * problem.gram[f * size])
      take_in(&job, f, ridge);
  }
  // Thresholds that differ give no one objective, so the moves could go round for ever.
  size_t shrinkings = shrink_again(&job);
  for (size_t moves = 0; moves < 2 * problem.most + 20; moves++) {
    if (!drop_worst(&job) && !add_best(&job) && !swap_best(&job) &&
        (++shrinkings > 4 || !shrink_again(&job)))
      break;
    checkpoint();
  }
  while (drop_worst(&job)) continue;
  for (size_t f = 0; f < count; f++) coefficients[f] = is_in(&job, f) ? *cell(&job, f, count) : 0;
}
