#include "simd/kernels.h"

#ifdef OCCAM_WIDE_VECTORS
#include <immintrin.h>

#define KERNEL_SET avx512_kernels
#define TARGET __attribute__((target("avx512f,avx512dq,fma")))
#define LANES 8
#define REGISTERS 32
#define VECTOR_REGISTER "+v"
#define NATIVE_MIN _mm512_min_pd
#define NATIVE_MAX _mm512_max_pd
#define NATIVE_SQRT _mm512_sqrt_pd
#define NATIVE_AT_MOST(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ)
#define NATIVE_NARROW_AT_MOST(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ)
#include "simd/kernel_set.h"
#endif
