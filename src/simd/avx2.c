#include "simd/kernels.h"

#ifdef OCCAM_WIDE_VECTORS
#include <immintrin.h>

#define KERNEL_SET avx2_kernels
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 4
#define REGISTERS 16
#define VECTOR_REGISTER "+x"
#define NATIVE_MIN _mm256_min_pd
#define NATIVE_MAX _mm256_max_pd
#define NATIVE_SQRT _mm256_sqrt_pd
#define NATIVE_AT_MOST(a, b) _mm256_movemask_pd((vector)((a) <= (b)))
#define NATIVE_NARROW_AT_MOST(a, b) _mm256_movemask_ps((__m256)((a) <= (b)))
#include "simd/kernel_set.h"
#endif
