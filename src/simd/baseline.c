// Two lanes: SSE2, NEON, or whatever the compiler makes of them elsewhere.
#define KERNEL_SET baseline_kernels
#define TARGET
#define LANES 2
#define REGISTERS 16

#if defined(__SSE2__)
#include <emmintrin.h>
#define VECTOR_REGISTER "+x"
#define NATIVE_MIN _mm_min_pd
#define NATIVE_MAX _mm_max_pd
#define NATIVE_SQRT _mm_sqrt_pd
#define NATIVE_AT_MOST(a, b) _mm_movemask_pd((vector)((a) <= (b)))
#define NATIVE_NARROW_AT_MOST(a, b) _mm_movemask_ps((__m128)((a) <= (b)))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define VECTOR_REGISTER "+w"
#define NATIVE_SQRT vsqrtq_f64
#else
#include <math.h>
#define VECTOR_REGISTER "+m"
#define NATIVE_SQRT(a) ((vector){sqrt((a)[0]), sqrt((a)[1])})
#endif

// NEON's own minimum will not do: it lets R's NA through, which is a signalling NaN.
#ifndef __SSE2__
#define NATIVE_MIN(a, b) pick((a) < (b), a, b)
#define NATIVE_MAX(a, b) pick((a) > (b), a, b)
#define NATIVE_AT_MOST(a, b) (((a)[0] <= (b)[0]) | ((a)[1] <= (b)[1]) << 1)
#define NATIVE_NARROW_AT_MOST(a, b)                                                                \
  (NATIVE_AT_MOST(a, b) | ((a)[2] <= (b)[2]) << 2 | ((a)[3] <= (b)[3]) << 3)
#endif

#include "simd/kernel_set.h"
