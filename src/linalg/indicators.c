#include "linalg/indicators.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

enum { BLOCK = 1024, MIN_ROOM = 4096 };
// The cross table of two bundles must fit the second-level cache, and be small beside the rows.
enum { MAX_JOINT_LEVELS = 200, ROWS_TO_A_CELL = 16 };

// A pass over the rows costs the same whatever it counts. So neighbouring factors with few levels
// are counted as one `joint` factor of their combinations, in which the first varies fastest.
// Any other column is a bundle by itself.
typedef struct {
  column joint;
  const column *members;
  size_t count;
  int *codes; // those of `joint`, where there are several members
} bundle;

// In the table's order, so the numbers come first.
typedef struct {
  const table *x;
  bundle *all;
  size_t count, most_levels;
} bundles;

static void join_codes(void *context, size_t index, int worker) {
  (void)worker;
  const bundles *set = context;
  const span rows = nth_block(index, BLOCK, set->x->rows);
  for (const bundle *own = set->all; own < set->all + set->count; own++) {
    if (own->count == 1) continue;
    int *codes = memcpy(own->codes + rows.first, own->members->integers + rows.first,
                        rows.count * sizeof *codes);
    int step = (int)own->members->levels;
    for (const column *next = own->members + 1; next < own->members + own->count;
         step *= (int)next++->levels) {
      const int *levels = next->integers + rows.first;
#pragma GCC unroll 4
      for (size_t i = 0; i < rows.count; i++) codes[i] += (levels[i] - 1) * step;
    }
  }
}

static bundles bundles_of(const table *x) {
  const size_t columns = x->numbers + x->factors;
  const size_t limit = size_min((size_t)sqrt((double)x->rows / ROWS_TO_A_CELL), MAX_JOINT_LEVELS);
  bundles set = {x, scratch(columns, sizeof(bundle)), 0, 1};
  size_t joined = 0;
  for (size_t j = 0; j < columns; set.count++) {
    bundle own = {x->columns[j], x->columns + j, 1, NULL};
    for (j++; own.joint.levels && j < columns && own.joint.levels * x->columns[j].levels <= limit;
         own.count++)
      own.joint.levels *= x->columns[j++].levels;
    joined += own.count > 1;
    set.most_levels = size_max(own.joint.levels, set.most_levels);
    set.all[set.count] = own;
  }
  if (joined == 0) return set;
  int *codes = scratch(joined * x->rows, sizeof *codes);
  for (bundle *own = set.all; own < set.all + set.count; own++) {
    if (own->count > 1) own->joint.integers = own->codes = codes + --joined * x->rows;
  }
  parallel_for(blocks_of(x->rows, BLOCK), (double)(x->rows * x->factors), join_codes, &set);
  return set;
}

// Adds up the runs of `sums` that share a level of one member. There is a run for each joint level.
static double *member_sums(const bundle *own, size_t member, double *sums, size_t run,
                           double *out) {
  if (own->count == 1) return sums;
  const size_t levels = own->members[member].levels;
  size_t step = 1;
  for (size_t m = 0; m < member; m++) step *= own->members[m].levels;
  memset(out, 0, levels * run * sizeof *out);
  for (size_t joint = 0; joint < own->joint.levels; joint++)
    kernels->add_scaled(1, sums + joint * run, run, out + joint / step % levels * run);
  return out;
}

// Each bundle of factors in `a` against each of the first `b_count` bundles of `b`.
typedef struct {
  bundles a, b;
  size_t b_count;
  double *out;
  size_t down, across; // the steps in `out` for a feature of a, and of b
  const double *masses; // by row: the product of the tables' row scales, or NULL
  double *sums; // by worker: room for three cross tables
  size_t capacity; // of one
} tabulation;

// Turns sums over plain indicators into sums over centred and scaled ones,
// using the fact that a factor's indicators add up to one.
static void encode_sums(const table *x, const column *factor, double *sums, size_t step) {
  double total = 0;
  for (size_t level = 0; level < factor->levels; level++) total += sums[level * step];
  for (size_t level = 0; level < factor->levels; level++) {
    const size_t feature = factor->feature + level;
    sums[level * step] =
        (sums[level * step] - table_center(x, feature) * total) / table_scale(x, feature);
  }
}

// What each row adds to its cell.
static const double *read_terms(const tabulation *job, const column *other, span rows,
                                double *buffer) {
  if (other->levels && job->masses) return job->masses + rows.first;
  if (other->levels) {
    for (size_t i = 0; rows.first == 0 && i < rows.count; i++) buffer[i] = 1;
    return buffer;
  }
  table_read(job->b.x, other->feature, rows, buffer);
  if (job->a.x->row_scale)
    kernels->multiply_each(buffer, job->a.x->row_scale + rows.first, rows.count, buffer);
  return buffer;
}

// Uses several copies of `sums`, if there is room for them.
static void sum_by_level(const tabulation *job, const column *factor, const column *other,
                         double *sums) {
  const size_t height = factor->levels, cells = height * size_max(other->levels, 1);
  const size_t apart = COPIES * cells <= MIN_ROOM ? cells : 0;
  double buffer[BLOCK];
  memset(sums, 0, (cells + (COPIES - 1) * apart) * sizeof *sums);
  for (size_t first = 0; first < job->a.x->rows; first += BLOCK) {
    const span rows = span_from(first, BLOCK, (span){0, job->a.x->rows});
    const double *terms = read_terms(job, other, rows, buffer);
    // Each call is compiled for its own case.
    if (other->levels) {
      add_by_level(factor->integers + first, other->integers + first, height, terms, rows.count,
                   sums, apart);
    } else {
      add_by_level(factor->integers + first, NULL, 0, terms, rows.count, sums, apart);
    }
  }
  for (size_t copy = 1; apart && copy < COPIES; copy++)
    kernels->add_scaled(1, sums + copy * apart, cells, sums);
}

static void write_table(const tabulation *job, const column *factor, const column *other,
                        double *sums) {
  const size_t height = factor->levels, width = size_max(other->levels, 1);
  for (size_t j = 0; j < width; j++) encode_sums(job->a.x, factor, sums + j * height, 1);
  for (size_t i = 0; other->levels && i < height; i++)
    encode_sums(job->b.x, other, sums + i, height);
  for (size_t j = 0; j < width; j++) {
    for (size_t i = 0; i < height; i++) {
      const size_t row = factor->feature + i, col = other->feature + j;
      job->out[row * job->down + col * job->across] = sums[i + j * height];
      if (job->a.x == job->b.x)
        job->out[col * job->down + row * job->across] = sums[i + j * height];
    }
  }
}

static void tabulate_pair(void *context, size_t index, int worker) {
  const tabulation *job = context;
  const bundle *down = job->a.all + job->a.x->numbers + index / job->b_count,
               *across = job->b.all + index % job->b_count;
  if (job->a.x == job->b.x && across > down) return; // the mirror image fills it
  const size_t height = down->joint.levels;
  double *joint = job->sums + 3 * job->capacity * worker, *half = joint + job->capacity,
         *own = half + job->capacity;
  sum_by_level(job, &down->joint, &across->joint, joint);
  for (size_t o = 0; o < across->count; o++) {
    const column *other = across->members + o;
    double *by_other = member_sums(across, o, joint, height, half);
    for (size_t f = 0; f < down->count; f++) {
      for (size_t j = 0; j < size_max(other->levels, 1); j++)
        member_sums(down, f, by_other + j * height, 1, own + j * down->members[f].levels);
      write_table(job, down->members + f, other, down->count == 1 ? by_other : own);
    }
  }
}

static void tabulate(tabulation job) {
  const size_t pairs = (job.a.count - job.a.x->numbers) * job.b_count;
  job.capacity = size_max(job.a.most_levels * job.b.most_levels, MIN_ROOM);
  job.sums = scratch(3 * job.capacity * parallel_workers(), sizeof *job.sums);
  parallel_for(pairs, (double)(pairs * job.a.x->rows), tabulate_pair, &job);
}

static const double *row_masses(const table *a, const table *b) {
  if (!a->row_scale || !b->row_scale) return a->row_scale ? a->row_scale : b->row_scale;
  double *masses = scratch(a->rows, sizeof *masses);
  kernels->multiply_each(a->row_scale, b->row_scale, a->rows, masses);
  return masses;
}

void cross_indicators(const table *a, const table *b, double *out) {
  const void *mark = scratch_mark();
  const bundles of_a = bundles_of(a), of_b = a == b ? of_a : bundles_of(b);
  const double *masses = a->factors && b->factors ? row_masses(a, b) : NULL;
  tabulate((tabulation){of_a, of_b, of_b.count, out, 1, a->width, masses, NULL, 0});
  if (a != b) tabulate((tabulation){of_b, of_a, a->numbers, out, a->width, 1, NULL, NULL, 0});
  scratch_release(mark);
}

lookup *level_effects(const table *x, const double *right, size_t columns) {
  lookup *lookups = scratch(x->factors, sizeof *lookups);
  const size_t width = round_up(columns, 8);
  for (size_t f = 0; f < x->factors; f++) {
    const span levels = {table_factor(x, f)->feature, table_factor(x, f)->levels};
    double *entries = scratch_zeroed(levels.count * width, sizeof *entries);
    for (size_t j = 0; j < columns; j++) {
      double average = 0;
      for (size_t i = 0, feature = levels.first; i < levels.count; i++, feature++) {
        entries[i * width + j] = right[feature + j * x->width] / table_scale(x, feature);
        average += table_center(x, feature) * entries[i * width + j];
      }
      for (size_t i = 0; i < levels.count; i++) entries[i * width + j] -= average;
    }
    lookups[f] = (lookup){table_factor(x, f)->integers, entries, width};
  }
  return lookups;
}
