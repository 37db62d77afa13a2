#include "model/gaussian.h"

#include <string.h>

#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"
#include "linalg/moments.h"
#include "linalg/products.h"

void measure_classes(const table *x, const int *labels, size_t classes, const double *weights,
                     class_moments out) {
  const size_t width = x->width, cells = width * width;
  const grouping groups = group_rows(labels, x->rows, classes, NULL);
  size_t largest = 0;
  for (size_t c = 0; c < classes; c++)
    largest = size_max(groups.starts[c + 1] - groups.starts[c], largest);
  double *workspace = scratch(largest * (x->numbers + x->factors), sizeof *workspace);
  double *masses = weights ? scratch(largest, sizeof *masses) : NULL,
         *unused = scratch(3 * width, sizeof *unused);
  double *scatter = out.scatter ? scratch(cells, sizeof *scatter) : NULL;
  if (scatter) memset(out.scatter, 0, cells * (out.pooled ? 1 : classes) * sizeof *scatter);
  for (size_t c = 0; c < classes; c++) {
    const void *mark = scratch_mark();
    const int *rows = groups.members + groups.starts[c];
    table own = centred_rows(x, rows, groups.starts[c + 1] - groups.starts[c], workspace);
    for (size_t i = 0; masses && i < own.rows; i++) masses[i] = weights[rows[i]];
    own.center = out.means + c * width;
    measure_features(
        &own, masses,
        (feature_moments){out.means + c * width, unused, unused + width, unused + 2 * width});
    out.freedom[c] = degrees_of_freedom(masses, own.rows);
    if (scatter) {
      const table weighted = weighted_table(&own, masses);
      table_cross(&weighted, &weighted, scatter);
      kernels->add_scaled(1, scatter, cells, out.scatter + (out.pooled ? 0 : c * cells));
    }
    scratch_release(mark);
  }
}

typedef struct {
  discriminants model;
  size_t rows;
  double *out;
} scoring;

static void score_block(void *context, span rows, span columns, double *block, size_t stride) {
  const scoring *job = context;
  const discriminants model = job->model;
  for (size_t j = columns.first; j < span_end(columns); j++, block += stride) {
    double *scores = job->out + j / model.rank * job->rows + rows.first;
    if (j % model.rank == 0) {
      for (size_t i = 0; i < rows.count; i++) scores[i] = model.constants[j / model.rank];
    }
    if (model.offsets) {
      kernels->standardize(block, rows.count, model.offsets[j], 1, block);
      kernels->take_squares(block, rows.count);
    }
    kernels->add_scaled(model.offsets ? -0.5 : 1, block, rows.count, scores);
  }
  if (span_end(columns) == model.classes * model.rank) {
    kernels->softmax(job->out + rows.first, rows.count, model.classes, job->rows);
  }
}

void find_posteriors(const table *x, discriminants model, double *out) {
  scoring job = {model, x->rows, out};
  reduce_product(x, model.transforms, model.classes * model.rank,
                 (block_reducer){score_block, &job, true});
}
