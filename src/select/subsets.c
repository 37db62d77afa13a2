// A node is a model, some of whose terms are fixed and the rest free (Furnival and
// Wilson 1974). With its free terms in order of what dropping them costs, child i
// drops the i-th and fixes those before it. No model below a child has a lower
// deviance than the child, which is the bound.
#include "select/subsets.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/threads.h"
#include "select/dropping.h"

typedef struct {
  int term;
  span columns; // in the node's `inverse`
  double deviance; // without it
  size_t rank;
  model_fit *fit; // without it, unless the inverse serves
} option;

typedef struct {
  term_set terms;
  size_t size, rank, free;
  double deviance;
  option *options; // by free term
  droppable inverse;
  const double *coefficients;
} node;

typedef struct {
  const design *terms;
  fitter *fitter;
  subset_goal goal;
  subset_result *out;
  bool full_rank, inverts;
  size_t *sizes; // by term: its coefficients
  double *limits; // by rank: the deviance that would tie with the best criterion
  size_t max_rank, best_size, visits;
  node *nodes; // by depth
  double *workspace, work;
  int *kept;
} search;

static bool keeps_margins(const search *state, term_set terms) {
  for (size_t t = 0; t < state->terms->terms; t++) {
    const term_set needs = state->goal.margins[t];
    if (has_term(terms, t) &&
        ((needs.words[0] & ~terms.words[0]) | (needs.words[1] & ~terms.words[1])))
      return false;
  }
  return true;
}

// Among models equal to rounding, the first met stays, unless a later one is smaller.
static inline void record(search *state, term_set terms, size_t size, size_t rank,
                          double deviance) {
  subset_result *out = state->out;
  const bool least = deviance < out->deviances[size] * (1 - 1e-12);
  const bool best =
      deviance < state->limits[rank] * (size < state->best_size ? 1 + 1e-11 : 1 - 1e-11);
  if ((!least && !best) || size > state->goal.max_size || !keeps_margins(state, terms)) return;
  if (least) {
    out->deviances[size] = deviance;
    out->by_size[size] = terms;
  }
  if (!best) return;
  out->best = terms;
  state->best_size = size;
  state->goal.find_limits(state->goal.context, deviance, rank, state->limits, state->max_rank + 1);
}

static void fit_without(search *state, const node *parent, option *choice) {
  bool in[MAX_TERMS];
  for (size_t t = 0; t < state->terms->terms; t++)
    in[t] = has_term(parent->terms, t) && t != (size_t)choice->term;
  fit_model(state->fitter, in, parent->coefficients, false, choice->fit);
  choice->deviance = choice->fit->error.deviance;
  // Where columns nearly repeat, rounding can give a part a higher rank than the whole.
  choice->rank = size_min(choice->fit->rank, state->max_rank);
  const glm_data *data = state->terms->data;
  const mixed_features *mixed = state->terms->mixed;
  state->work += 2000 + pow((double)(mixed ? 2 * mixed->size : parent->rank), 3) +
                 (data ? 8 * (double)(data->x.rows * (parent->size + 8)) : 0);
}

static bool all_singles(const search *state, const node *own) {
  return state->inverts && own->inverse.count == own->free;
}

static bool may_lead(const search *state, size_t size, size_t rank, double deviance) {
  return deviance < real_max(state->out->deviances[size], state->limits[rank]) * (1 + 1e-10);
}

// Costliest first, and among equals the earlier term, so that the later is dropped.
static void weigh_options(search *state, node *own) {
  for (size_t i = 0; i < own->free; i++) {
    option *choice = own->options + i;
    if (state->inverts) {
      choice->deviance =
          own->deviance + drop_cost(&own->inverse, choice->columns, state->workspace);
      choice->rank = own->rank - choice->columns.count;
    } else {
      fit_without(state, own, choice);
    }
  }
  for (option *next = own->options + 1; next < own->options + own->free; next++) {
    if (next->deviance <= next[-1].deviance * (1 + 1e-12)) continue;
    const option moving = *next;
    option *place = next;
    for (; place > own->options && moving.deviance > place[-1].deviance * (1 + 1e-12); place--)
      *place = place[-1];
    *place = moving;
  }
  state->out->models += (double)own->free;
  for (size_t i = own->free; i-- > 0;) {
    const option *choice = own->options + i;
    // The costlier ones have the same rank, so they can do no better.
    if (all_singles(state, own) && !may_lead(state, own->size - 1, choice->rank, choice->deviance))
      break;
    record(state, flip_term(own->terms, choice->term), own->size - 1, choice->rank,
           choice->deviance);
  }
}

// Whether a model below child i, not the child itself, could be the best. Those from i on have
// `lost` coefficients. `floors`, if known, are the least costs of the terms after i, in increasing
// order, and `costs` is that of i.
static bool is_promising(const search *state, const node *own, size_t i, size_t lost,
                         const double *floors, double costs) {
  const size_t least_rank = own->rank > lost ? own->rank - lost : 1;
  const double loosest =
      state->goal.every_size ? state->out->deviances[own->size - own->free + i] : 0;
  if (own->options[i].deviance * (1 - 1e-10) >= real_max(loosest, state->limits[least_rank]))
    return false;
  for (size_t j = 1; i + j < own->free; j++) {
    if (floors) costs += floors[j - 1];
    const double bound = real_max(own->options[i].deviance, own->deviance + costs) * (1 - 1e-10);
    const size_t size = own->size - 1 - j;
    if (size > state->goal.max_size) continue;
    if (state->goal.every_size && bound < state->out->deviances[size]) return true;
    if (bound < state->limits[least_rank + (state->full_rank ? own->free - 1 - i - j : 0)])
      return true;
  }
  return false;
}

static void make_child(search *state, const node *own, size_t i, node *child) {
  const option *choice = own->options + i;
  child->terms = flip_term(own->terms, choice->term);
  child->size = own->size - 1;
  child->rank = choice->rank;
  child->deviance = choice->deviance;
  child->coefficients = choice->fit ? choice->fit->coefficients : NULL;
  child->free = own->free - 1 - i;
  size_t count = 0;
  for (size_t j = 0; j < child->free; j++) {
    const span columns = choice[j + 1].columns;
    child->options[j].term = choice[j + 1].term;
    child->options[j].columns = (span){count, columns.count};
    for (size_t c = columns.first; c < span_end(columns); c++) state->kept[count++] = (int)c;
  }
  if (state->inverts)
    drop_columns(&own->inverse, choice->columns, state->kept, count, &child->inverse);
  state->work += 2000 + 8 * (double)(count * count);
}

static void insert_sorted(double *values, size_t count, double value) {
  for (; count > 0 && values[count - 1] > value; count--) values[count] = values[count - 1];
  values[count] = value;
}

// The cheapest drops go first: they lead to good models, and so to tight bounds.
static bool visit(search *state, size_t depth) {
  node *own = state->nodes + depth;
  if (!state->inverts || state->visits++ % 256 == 0) {
    progress_hold("Searching subsets", state->work / state->goal.max_work);
    checkpoint();
  }
  if (state->work > state->goal.max_work) return false;
  weigh_options(state, own);
  // The floors are worked out only for a node that plain bounds leave open.
  const bool has_floors = all_singles(state, own) && own->free > 2;
  double costs[MAX_TERMS], floors[MAX_TERMS];
  size_t lost = own->options[own->free - 1].columns.count, sorted = 0;
  for (size_t i = own->free - 1; i-- > 0;) {
    lost += own->options[i].columns.count;
    if (!sorted && !is_promising(state, own, i, lost, NULL, 0)) continue;
    if (has_floors) {
      if (!sorted) least_costs(&own->inverse, costs, state->workspace);
      for (; sorted < own->free - 1 - i; sorted++)
        insert_sorted(floors, sorted, costs[own->options[own->free - 1 - sorted].columns.first]);
      if (!is_promising(state, own, i, lost, floors, costs[own->options[i].columns.first]))
        continue;
    }
    make_child(state, own, i, own + 1);
    if (!visit(state, depth + 1)) return false;
  }
  return true;
}

// Backward elimination, so that the bounds are tight from the start.
static void eliminate(search *state) {
  for (node *own = state->nodes;; own++) {
    weigh_options(state, own);
    if (own->free == 1) return;
    const option cheapest = own->options[own->free - 1];
    memmove(own->options + 1, own->options, (own->free - 1) * sizeof cheapest);
    own->options[0] = cheapest;
    make_child(state, own, 0, own + 1);
  }
}

static node *new_nodes(const search *state, size_t columns) {
  const size_t count = state->terms->terms;
  node *nodes = scratch_zeroed(count, sizeof *nodes);
  for (size_t depth = 0; depth < count; depth++) {
    nodes[depth].options = scratch_zeroed(count - depth, sizeof(option));
    if (state->inverts) nodes[depth].inverse = new_droppable(columns);
    model_fit *fits = state->inverts ? NULL : scratch(count - depth, sizeof *fits);
    for (size_t i = 0; fits && i < count - depth; i++) {
      fits[i] = new_model_fit(state->terms);
      nodes[depth].options[i].fit = fits + i;
    }
  }
  return nodes;
}

bool best_subsets(const design *terms, fitter *solver, const model_fit *full, subset_goal goal,
                  subset_result *out) {
  const size_t count = terms->terms;
  search state = {.terms = terms,
                  .fitter = solver,
                  .goal = goal,
                  .out = out,
                  .sizes = scratch_zeroed(count, sizeof(size_t)),
                  .limits = scratch(full->rank + 1, sizeof(double)),
                  .max_rank = full->rank,
                  .workspace = scratch(terms->width * (terms->width + 1), sizeof(double)),
                  .kept = scratch(terms->width, sizeof(int))};
  size_t columns = 0;
  for (size_t j = 0; j < terms->width; j++) {
    if (terms->term_of[j] >= 0) state.sizes[terms->term_of[j]]++;
    columns += terms->term_of[j] >= 0;
  }
  state.full_rank = full->rank == columns + 1;
  state.inverts = state.full_rank && !terms->data && !terms->mixed;
  *out = (subset_result){.models = 2};
  for (size_t size = 0; size <= MAX_TERMS; size++) out->deviances[size] = INFINITY;
  for (size_t rank = 0; rank <= full->rank; rank++) state.limits[rank] = INFINITY;
  model_fit null = new_model_fit(terms);
  fit_model(solver, scratch_zeroed(count, sizeof(bool)), terms->null_coefficients, false, &null);
  record(&state, (term_set){{0}}, 0, 1, null.error.deviance);
  node *root = state.nodes = new_nodes(&state, columns);
  root->size = root->free = count;
  root->rank = full->rank;
  root->deviance = full->error.deviance;
  root->coefficients = full->coefficients;
  for (size_t t = 0, first = 0; t < count; first += state.sizes[t++]) {
    root->terms = flip_term(root->terms, t);
    root->options[t].term = (int)t;
    root->options[t].columns = (span){first, state.sizes[t]};
  }
  if (state.inverts) invert_design(terms, full, &root->inverse);
  record(&state, root->terms, count, root->rank, root->deviance);
  if (state.inverts) eliminate(&state);
  const bool finished = visit(&state, 0);
  progress_release();
  return finished;
}
