// For tools/test-windows: runs kernels on the thread pool, on each instruction set that the
// processor has, and prints a sum of each one's results.
#include "simd/kernels.h"

#include <stdio.h>
#include <string.h>

#include "base/threads.h"

enum { TASKS = 64, SIDE = 32, CELLS = SIDE * SIDE, CHECKS = 12 };

static double results[TASKS][CHECKS];

static double checksum(const double *values, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += values[i] * (double)(1 + i % 7);
  return sum;
}

static void run_kernels(size_t index, double *sums) {
  _Alignas(64) double x[CELLS], y[CELLS], out[CELLS] = {0}, roots[CELLS];
  for (size_t i = 0; i < CELLS; i++) {
    x[i] = (double)(1 + (i * 37 + index) % 101) / 128;
    y[i] = (double)((i * 11 + index) % 4);
  }
  kernels->add_cross(x, SIDE, y, SIDE, SIDE, SIDE, false, out);
  *sums++ = checksum(out, CELLS);
  kernels->add_product(x, SIDE, SIDE, (strided){y, 1, SIDE}, SIDE, SIDE, false, out);
  *sums++ = checksum(out, CELLS);
  const distance_form forms[] = {FORM_SQUARES, FORM_EUCLIDEAN, FORM_MANHATTAN, FORM_MINKOWSKI};
  for (size_t f = 0; f < 4; f++) {
    const geometry shape = {.form = forms[f], .numbers = 9, .depth = 9, .power = 3, .unit = 1};
    kernels->distances(&shape, x, run_of((span){0, SIDE}), y, run_of((span){0, SIDE / PANEL}),
                       (destination){out, SIDE, false});
    *sums++ = checksum(out, CELLS);
  }
  const glm_family families[] = {{VARIANCE_POISSON, 0}, {VARIANCE_POWER, 1.5}};
  for (size_t f = 0; f < 2; f++) {
    memcpy(out, x, sizeof out);
    *sums++ = kernels->glm_terms(families[f], LINK_LOG, y, x, CELLS - 3, out, roots).deviance;
  }
  kernels->start_models(x, SIDE, out);
  kernels->score_models(families[0], LINK_LOG, y, x, SIDE, out, roots);
  *sums++ = roots[0];
  memcpy(out, y, sizeof out);
  kernels->softmax(out, SIDE, SIDE, SIDE);
  *sums++ = checksum(out, CELLS);
  *sums++ = kernels->dot(x + 1, y, CELLS - 1);
  *sums = (double)kernels->position_of_least(x, y, CELLS);
}

// Each task moves the stack by another 16 bytes, so that the kernels meet every alignment.
static void run_task(void *context, size_t index, int worker) {
  (void)context, (void)worker;
  volatile char *shift = __builtin_alloca(16 * (1 + index % 4));
  *shift = 0;
  void (*volatile run)(size_t, double *) = run_kernels;
  run(index, results[index]);
}

static void never_stop(void) {}

int main(void) {
  static const char *const names[] = {"baseline", "avx2", "avx512"};
  threads_configure(3, never_stop);
  for (instruction_set set = SIMD_BASELINE; set <= SIMD_AVX512; set++) {
    const kernel_set *before = kernels;
    use_instruction_set(set);
    if (set != SIMD_BASELINE && kernels == before) break;
    parallel_for(TASKS, 1e9, run_task, NULL);
    printf("%s", names[set]);
    for (size_t check = 0; check < CHECKS; check++) {
      double total = 0;
      for (size_t task = 0; task < TASKS; task++) total += results[task][check];
      printf(" %.9g", total);
    }
    printf("\n");
  }
  threads_stop();
  return 0;
}
