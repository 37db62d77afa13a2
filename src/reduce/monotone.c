// Pools adjacent violators.
#include "reduce/monotone.h"

#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"

enum { FEW_TIES = 48, AHEAD = 32 };

monotone_fit new_monotone_fit(const double *keys, size_t count) {
  monotone_fit fit = {count, sort_order(keys, count), scratch(count + 1, sizeof(bool)),
                      scratch(count, sizeof(double)), scratch(count, sizeof(int))};
  for (size_t i = 0; i <= count; i++) {
    // Distances that are equal on paper can differ by rounding.
    fit.tied[i] = i > 0 && i < count && keys[fit.order[i]] <= keys[fit.order[i - 1]] * (1 + 1e-13);
  }
  return fit;
}

// The order is kept from call to call, so a short run is nearly sorted already.
static void sort_run(const monotone_fit *fit, const double *values, size_t first, size_t count) {
  int *run = fit->order + first;
  if (count <= FEW_TIES) {
    for (size_t i = 1; i < count; i++) {
      const int moving = run[i];
      size_t to = i;
      for (; to > 0 && values[run[to - 1]] > values[moving]; to--) run[to] = run[to - 1];
      run[to] = moving;
    }
    return;
  }
  const void *mark = scratch_mark();
  for (size_t i = 0; i < count; i++) {
    fit->sums[i] = values[run[i]];
    fit->ends[i] = run[i];
  }
  const int *order = sort_order(fit->sums, count);
  for (size_t i = 0; i < count; i++) run[i] = fit->ends[order[i]];
  scratch_release(mark);
}

void fit_monotone(const monotone_fit *fit, double *values) {
  for (size_t first = 0, end = 1; end <= fit->count; end++) {
    if (fit->tied[end]) continue;
    if (end - first > 1) sort_run(fit, values, first, end - first);
    first = end;
  }
  size_t blocks = 0;
  for (size_t i = 0; i < fit->count; i++) {
    if (i + AHEAD < fit->count) __builtin_prefetch(values + fit->order[i + AHEAD]);
    if (i % (1 << 20) == 0) checkpoint();
    double sum = values[fit->order[i]], size = 1;
    for (; blocks > 0; blocks--) {
      const double before = fit->ends[blocks - 1] - (blocks > 1 ? fit->ends[blocks - 2] : 0);
      if (fit->sums[blocks - 1] * size < sum * before) break;
      sum += fit->sums[blocks - 1];
      size += before;
    }
    fit->sums[blocks] = sum;
    fit->ends[blocks++] = (int)i + 1;
  }
  for (size_t block = 0, i = 0; block < blocks; block++) {
    const double mean = fit->sums[block] / (double)(fit->ends[block] - i);
    for (; i < (size_t)fit->ends[block]; i++) values[fit->order[i]] = mean;
  }
}
