#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "model/tweedie.h"
#include "r/bridge.h"
#include "r/routines.h"
#include "select/dropping.h"
#include "select/subsets.h"

// `problem` is what new_problem() makes in R/glm-problem.R.
static const choice variances[] = {{"constant", VARIANCE_CONSTANT},
                                   {"binomial", VARIANCE_BINOMIAL},
                                   {"poisson", VARIANCE_POISSON},
                                   {"gamma", VARIANCE_GAMMA},
                                   {"power", VARIANCE_POWER},
                                   {"negative binomial", VARIANCE_NEGATIVE_BINOMIAL},
                                   {0}};
static const choice links[] = {{"identity", LINK_IDENTITY}, {"log", LINK_LOG},
                               {"logit", LINK_LOGIT},       {"probit", LINK_PROBIT},
                               {"cloglog", LINK_CLOGLOG},   {"inverse", LINK_INVERSE},
                               {"sqrt", LINK_SQRT},         {0}};

static misfit ask_family(void *problem, double *eta, double *roots) {
  const size_t rows = Rf_xlength(field(problem, "y"));
  SEXP predictors = PROTECT(new_doubles(rows));
  memcpy(REAL(predictors), eta, rows * sizeof *eta);
  SEXP terms =
      PROTECT(Rf_eval(PROTECT(Rf_lang2(field(problem, "working"), predictors)), R_BaseEnv));
  memcpy(eta, doubles_field(terms, "scores", rows), rows * sizeof *eta);
  memcpy(roots, doubles_field(terms, "roots", rows), rows * sizeof *roots);
  const misfit found = {Rf_asReal(field(terms, "deviance")), Rf_asReal(field(terms, "pearson"))};
  UNPROTECT(3);
  return found;
}

static const mixed_features *as_mixed(SEXP mixed, size_t features) {
  const size_t size = Rf_nrows(field(mixed, "gram"));
  require(size >= features, "mixed");
  mixed_features *out = scratch(1, sizeof *out);
  *out = (mixed_features){size, doubles_field(mixed, "gram", size * size),
                          doubles_field(mixed, "mixing", size * features),
                          doubles_field(mixed, "floors", features)};
  return out;
}

// R numbers the terms from 1, as model.matrix() does. The intercept is 0, and NA has no
// coefficient.
static const int *as_terms(SEXP term, size_t width, size_t count) {
  const int *given = as_integers(term, "term", width);
  int *terms = scratch(width, sizeof *terms);
  for (size_t j = 0; j < width; j++) {
    require(given[j] == NA_INTEGER || (size_t)given[j] <= count, "term");
    terms[j] = given[j] == NA_INTEGER ? BASE_LEVEL : given[j] == 0 ? INTERCEPT : given[j] - 1;
  }
  return terms;
}

glm_data as_glm_data(SEXP problem, SEXP encoded) {
  glm_data data = {.x = as_complete_table(encoded)};
  data.y = doubles_field(problem, "y", data.x.rows);
  data.weights = doubles_field(problem, "weights", data.x.rows);
  data.offset = doubles_field(problem, "offset", data.x.rows);
  data.context = problem;
  if (Rf_isNull(field(problem, "working"))) {
    data.family = (glm_family){(glm_variance)choice_field(problem, "variance", variances),
                               Rf_asReal(field(problem, "shape"))};
    data.link = (glm_link)choice_field(problem, "link", links);
  } else {
    data.other_family = ask_family;
  }
  return data;
}

static design as_design(SEXP problem) {
  const size_t width = Rf_xlength(field(problem, "term")),
               count = Rf_xlength(field(problem, "labels"));
  const bool linear = Rf_asLogical(field(problem, "linear"));
  SEXP mixed = field(problem, "mixed");
  design terms = {width,
                  count,
                  as_terms(field(problem, "term"), width, count),
                  doubles_field(problem, "gram", (width + linear) * (width + linear)),
                  NULL,
                  doubles_field(problem, "start", width),
                  Rf_isNull(mixed) ? NULL : as_mixed(mixed, width + linear)};
  if (linear) return terms;
  glm_data *data = scratch(1, sizeof *data);
  *data = as_glm_data(problem, field(terms.mixed ? mixed : problem, "table"));
  terms.data = data;
  return terms;
}

// `models` has a logical column for each, and a row for each term. The request says whether
// the fits are `precise`, and whether it `inverts` the last one's curvature.
SEXP call_fit_models(SEXP problem, SEXP models, SEXP near, SEXP request, SEXP job) {
  begin_job(job);
  const design terms = as_design(problem);
  const size_t count = Rf_ncols(models), width = terms.width;
  const int *members = as_integers(models, "models", terms.terms * count);
  fitter *solver = new_fitter(&terms);
  bool *in = scratch_zeroed(terms.terms + 1, sizeof *in);
  for (size_t cell = 0; cell < terms.terms * count; cell++)
    in[cell % terms.terms] |= members[cell] != 0;
  for (size_t j = 0; j < width; j++) {
    if (terms.term_of[j] >= 0 && as_doubles(near, "near", width)[j] != 0)
      in[terms.term_of[j]] = true;
  }
  guide_fitter(solver, in, as_doubles(near, "near", width));
  SEXP result = PROTECT(
      new_result((const char *[]){"deviance", "pearson", "rank", "converged", "coefficients",
                                  "steps", "inverse", "start_deviance", ""}));
  put_number(result, "start_deviance", starting_deviance(solver));
  double *deviance = put_doubles(result, "deviance", count),
         *pearson = put_doubles(result, "pearson", count);
  int *rank = put_integers(result, "rank", count),
      *converged = put_integers(result, "converged", count);
  double *coefficients = put_matrix(result, "coefficients", width, count),
         *steps = put_matrix(result, "steps", width, count);
  for (size_t m = 0; m < count; m++) {
    model_fit fit = {.coefficients = coefficients + m * width, .steps = steps + m * width};
    for (size_t t = 0; t < terms.terms; t++) in[t] = members[t + m * terms.terms];
    progress_hold("Fitting models", (double)m / (double)count);
    checkpoint();
    fit_model(solver, in, as_doubles(near, "near", width), Rf_asLogical(field(request, "precise")),
              &fit);
    deviance[m] = fit.error.deviance;
    pearson[m] = fit.error.pearson;
    rank[m] = (int)fit.rank;
    converged[m] = fit.converged;
    if (m + 1 == count && Rf_asLogical(field(request, "inverts")))
      invert_curvature(solver, put_matrix(result, "inverse", fit.rank, fit.rank));
  }
  UNPROTECT(1);
  return result;
}

// The rise in a linear model's squared errors without each run of columns, from its `coefficients`
// and the `inverse` of its cross-products. `widths` gives the runs' lengths.
SEXP call_drop_costs(SEXP inverse, SEXP coefficients, SEXP widths, SEXP job) {
  begin_job(job);
  const size_t size = Rf_xlength(coefficients), runs = Rf_xlength(widths);
  const int *width = as_integers(widths, "widths", runs);
  const droppable model = {size, size, (double *)as_doubles(inverse, "inverse", size * size),
                           (double *)as_doubles(coefficients, "coefficients", size)};
  double *workspace = scratch(size * (size + 1), sizeof *workspace);
  SEXP costs = new_doubles(runs);
  for (size_t run = 0, first = 0; run < runs; first += width[run++]) {
    require(width[run] > 0 && first + width[run] <= size, "widths");
    REAL(costs)[run] = drop_cost(&model, (span){first, width[run]}, workspace);
  }
  return costs;
}

static void ask_limits(void *request, double deviance, size_t rank, double *limits, size_t count) {
  SEXP model = PROTECT(new_doubles(2));
  REAL(model)[0] = deviance;
  REAL(model)[1] = (double)rank;
  SEXP found = PROTECT(Rf_eval(PROTECT(Rf_lang2(field(request, "limits"), model)), R_BaseEnv));
  require((size_t)Rf_xlength(found) >= count, "limits");
  memcpy(limits, as_doubles(found, "found", Rf_xlength(found)), count * sizeof *limits);
  UNPROTECT(3);
}

static void write_terms(term_set set, size_t terms, int *out) {
  for (size_t t = 0; t < terms; t++) out[t] = has_term(set, t);
}

// NULL if the search was given up.
SEXP call_best_subsets(SEXP problem, SEXP request, SEXP near, SEXP job) {
  begin_job(job);
  const design terms = as_design(problem);
  const size_t count = terms.terms;
  require(count > 0 && count <= MAX_TERMS, "labels");
  const int *needs = integers_field(problem, "margins", count * count);
  term_set margins[MAX_TERMS] = {{{0}}};
  for (size_t cell = 0; cell < count * count; cell++) {
    if (needs[cell]) margins[cell / count] = flip_term(margins[cell / count], cell % count);
  }
  fitter *solver = new_fitter(&terms);
  model_fit full = new_model_fit(&terms);
  guide_fitter(solver, NULL, as_doubles(near, "near", terms.width));
  fit_model(solver, NULL, as_doubles(near, "near", terms.width), false, &full);
  const subset_goal goal = {ask_limits,  request, size_field(request, "max_size"),
                            !terms.data, margins, Rf_asReal(field(request, "max_work"))};
  subset_result found;
  if (!best_subsets(&terms, solver, &full, goal, &found)) return R_NilValue;
  SEXP result = PROTECT(new_result((const char *[]){"best", "by_size", "deviances", "models", ""}));
  write_terms(found.best, count, put_integers(result, "best", count));
  int *by_size = put_integers(result, "by_size", count * (count + 1));
  for (size_t size = 0; size <= count; size++)
    write_terms(found.by_size[size], count, by_size + size * count);
  memcpy(put_doubles(result, "deviances", count + 1), found.deviances,
         (count + 1) * sizeof(double));
  put_number(result, "models", found.models);
  UNPROTECT(1);
  return result;
}

SEXP call_tweedie_series(SEXP y, SEXP weights, SEXP dispersion, SEXP power) {
  const size_t rows = Rf_xlength(y);
  return Rf_ScalarReal(tweedie_series(as_doubles(y, "y", rows),
                                      as_doubles(weights, "weights", rows), rows,
                                      Rf_asReal(dispersion), Rf_asReal(power)));
}

typedef struct {
  glm_data data;
  size_t rows;
  const double *eta;
  double *scores, *weights,
      *sums; // the last by block: the deviance, the squared scores, the weights
} working_pass;

enum { WORKING_BLOCK = 4096, WORKING_SUMS = 3 };

static void work_block(void *context, size_t index, int worker) {
  (void)worker;
  const working_pass *job = context;
  const span rows = nth_block(index, WORKING_BLOCK, job->rows);
  double *scores = job->scores + rows.first, *weights = job->weights + rows.first;
  double *sums = job->sums + WORKING_SUMS * index;
  memcpy(scores, job->eta + rows.first, rows.count * sizeof *scores);
  sums[0] = kernels
                ->glm_terms(job->data.family, job->data.link, job->data.y + rows.first,
                            job->data.weights + rows.first, rows.count, scores, weights)
                .deviance;
  sums[1] = kernels->dot(scores, scores, rows.count);
  sums[2] = kernels->dot(weights, weights, rows.count);
  kernels->take_squares(weights, rows.count);
}

// Each row's score and working weight, and the sums of the deviance, the squared scores and the
// weights.
SEXP call_working(SEXP problem, SEXP eta, SEXP job) {
  begin_job(job);
  const size_t rows = Rf_xlength(eta), blocks = blocks_of(rows, WORKING_BLOCK);
  SEXP result =
      PROTECT(new_result((const char *[]){"scores", "weights", "deviance", "squares", "mass", ""}));
  working_pass pass = {{.y = doubles_field(problem, "y", rows),
                        .weights = doubles_field(problem, "weights", rows),
                        .family = {(glm_variance)choice_field(problem, "variance", variances),
                                   Rf_asReal(field(problem, "shape"))},
                        .link = (glm_link)choice_field(problem, "link", links)},
                       rows,
                       as_doubles(eta, "eta", rows),
                       put_doubles(result, "scores", rows),
                       put_doubles(result, "weights", rows),
                       scratch(WORKING_SUMS * (blocks + 1), sizeof(double))};
  parallel_for(blocks, 10 * (double)rows, work_block, &pass);
  double totals[WORKING_SUMS] = {0};
  for (size_t i = 0; i < WORKING_SUMS * blocks; i++) totals[i % WORKING_SUMS] += pass.sums[i];
  put_number(result, "deviance", totals[0]);
  put_number(result, "squares", totals[1]);
  put_number(result, "mass", totals[2]);
  UNPROTECT(1);
  return result;
}
