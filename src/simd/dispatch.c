#include "simd/kernels.h"

extern const kernel_set baseline_kernels, avx2_kernels, avx512_kernels;

const kernel_set *kernels = &baseline_kernels;

static instruction_set best_instruction_set(void) {
#ifdef OCCAM_WIDE_VECTORS
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) return SIMD_AVX512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return SIMD_AVX2;
#endif
  return SIMD_BASELINE;
}

void use_instruction_set(instruction_set wanted) {
  static const kernel_set *const sets[] = {
      &baseline_kernels,
#ifdef OCCAM_WIDE_VECTORS
      &avx2_kernels,
      &avx512_kernels,
#endif
  };
  kernels = sets[size_min(wanted, best_instruction_set())];
}
