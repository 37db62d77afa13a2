#include "base/scratch.h"

#include <R_ext/Memory.h>
#include <stdint.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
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

void *scratch(size_t count, size_t size) {
  char *block = R_alloc(count * size + CACHE_LINE, 1);
  prefer_huge_pages(block, count * size);
  return block + gap_to_boundary(block, CACHE_LINE);
}

void *scratch_zeroed(size_t count, size_t size) {
  return memset(scratch(count, size), 0, count * size);
}

const void *scratch_mark(void) { return vmaxget(); }

void scratch_release(const void *mark) { vmaxset(mark); }
