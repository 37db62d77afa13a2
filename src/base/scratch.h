// Working memory that R frees when the call ends, by an interrupt or not.
// Main thread only.
#ifndef OCCAM_SCRATCH_H
#define OCCAM_SCRATCH_H

#include <stddef.h>

// Aligned to a cache line.
void *scratch(size_t count, size_t size);
void *scratch_zeroed(size_t count, size_t size);

// Gives back all that was taken since the mark.
const void *scratch_mark(void);
void scratch_release(const void *mark);

// Call before first touching a large buffer: it fills two to three times faster.
void prefer_huge_pages(void *start, size_t bytes);

#endif
