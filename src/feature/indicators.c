#include "feature/indicators.h"

#include <string.h>

#include "base/threads.h"
#include "linalg/table.h"

typedef int four_codes __attribute__((vector_size(16)));

typedef struct {
  const int *codes, *levels;
  size_t rows;
  int *const *columns;
} filling;

static void fill_column(void *context, size_t index, int worker) {
  (void)worker;
  const filling job = *(const filling *)context;
  const int level = job.levels[index];
  int *out = job.columns[index];
  size_t i = 0;
  for (four_codes codes; i + 4 <= job.rows; i += 4) {
    memcpy(&codes, job.codes + i, sizeof codes);
    codes = ((codes == level) & 1) | ((codes == MISSING_INTEGER) & codes);
    memcpy(out + i, &codes, sizeof codes);
  }
  for (; i < job.rows; i++)
    out[i] = job.codes[i] == MISSING_INTEGER ? MISSING_INTEGER : job.codes[i] == level;
}

void fill_indicators(const int *codes, size_t rows, const int *levels, size_t count,
                     int *const *columns) {
  parallel_for(count, (double)(rows * count), fill_column,
               &(filling){codes, levels, rows, columns});
}
