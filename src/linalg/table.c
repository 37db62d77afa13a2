#include "linalg/table.h"

#include <math.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "simd/kernels.h"

table table_of_columns(const column *columns, size_t count, size_t rows) {
  table x = {.rows = rows};
  for (size_t j = 0; j < count; j++) {
    x.width += size_max(columns[j].levels, 1);
    x.factors += columns[j].levels > 0;
  }
  x.numbers = count - x.factors;
  column *sorted = scratch(count, sizeof *sorted);
  const column **source = scratch(x.width, sizeof(const column *));
  size_t next_number = 0, next_factor = x.numbers, feature = 0;
  for (size_t j = 0; j < count; j++) {
    column *placed = sorted + (columns[j].levels ? next_factor++ : next_number++);
    *placed = columns[j];
    placed->feature = feature;
    for (size_t level = 0; level < size_max(placed->levels, 1); level++) source[feature++] = placed;
  }
  x.columns = sorted;
  x.source = source;
  return x;
}

table table_of_matrix(const double *values, size_t rows, size_t width) {
  column *columns = scratch(width, sizeof *columns);
  for (size_t j = 0; j < width; j++) columns[j] = (column){.reals = values + j * rows};
  return table_of_columns(columns, width, rows);
}

typedef struct {
  const table *x;
  const int *rows;
  size_t count;
  double *workspace;
  column *columns;
} row_copy;

static void copy_column(void *context, size_t index, int worker) {
  (void)worker;
  const row_copy *job = context;
  const column *from = job->x->columns + index;
  double *reals = job->workspace + index * job->count;
  if (from->levels) {
    int *codes = (int *)reals;
    for (size_t i = 0; i < job->count; i++) codes[i] = from->integers[job->rows[i]];
    job->columns[index] = (column){NULL, codes, from->levels, from->feature};
    return;
  }
  const double center = table_center(job->x, from->feature);
  for (size_t i = 0; i < job->count; i++) reals[i] = value_at(from, job->rows[i]) - center;
  job->columns[index] = (column){reals, NULL, 0, from->feature};
}

table centred_rows(const table *x, const int *rows, size_t count, double *workspace) {
  const size_t columns = x->numbers + x->factors;
  row_copy job = {x, rows, count, workspace, scratch(columns, sizeof(column))};
  parallel_for(columns, (double)(columns * count), copy_column, &job);
  const column **source = scratch(x->width, sizeof(const column *));
  for (size_t j = 0; j < x->width; j++) source[j] = job.columns + (x->source[j] - x->columns);
  return (table){count,  x->width, x->numbers, x->factors, job.columns,
                 source, NULL,     x->scale,   NULL};
}

const double *column_values(const column *from, span rows, double *buffer) {
  if (from->reals) return from->reals + rows.first;
  kernels->to_doubles(from->integers + rows.first, rows.count, buffer);
  return buffer;
}

void table_read(const table *x, size_t feature, span rows, double *out) {
  const column *from = x->source[feature];
  const double *values = out;
  if (from->levels) {
    const int code = (int)(feature - from->feature) + 1;
    for (size_t i = 0; i < rows.count; i++) {
      const int level = from->integers[rows.first + i];
      out[i] = level == MISSING_INTEGER ? NAN : (double)(level == code);
    }
  } else {
    values = column_values(from, rows, out);
  }
  kernels->standardize(values, rows.count, table_center(x, feature), table_scale(x, feature), out);
  if (x->row_scale) kernels->multiply_each(out, x->row_scale + rows.first, rows.count, out);
}
