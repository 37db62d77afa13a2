#include "base/scratch.h"

#include <R_ext/Memory.h>
#include <stdint.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum { CACHE_LINE = 64, HUGE_PAGE = 1 << 21 };

static size_t gap_to_boundary(const void *address, size_t boundary) {
  return (boundary - (uintptr_t)address % boundary) % boundary;
}

void prefer_huge_pages(void *start, size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < 2 * (size_t)HUGE_PAGE) return;
  const size_t gap = gap_to_boundary(start, HUGE_PAGE);
  madvise((char *)start + gap, (bytes - gap) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
  (void)start;
  (void)bytes;
#endif
}

// The padding takes the block out of R's pools of small ones, where a sanitizer cannot see it.
void *scratch(size_t count, size_t size) {
  const size_t bytes = count * size, padded = bytes + 3 * (size_t)CACHE_LINE;
  char *block = R_alloc(padded, 1), *start = block + gap_to_boundary(block, CACHE_LINE);
  prefer_huge_pages(block, bytes);
#ifdef __SANITIZE_ADDRESS__
  ASAN_POISON_MEMORY_REGION(block, padded);
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
#endif
  return start;
}

void *scratch_zeroed(size_t count, size_t size) {
  return memset(scratch(count, size), 0, count * size);
}

const void *scratch_mark(void) { return vmaxget(); }

void scratch_release(const void *mark) { vmaxset(mark); }
