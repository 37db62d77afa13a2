// How far the current stage has come. The main thread names the stage and
// reports it; any thread advances it.
#ifndef OCCAM_PROGRESS_H
#define OCCAM_PROGRESS_H

#include <stddef.h>

void progress_begin(const char *stage, size_t total);
void progress_advance(size_t amount);

const char *progress_stage(void);
double progress_share(void);

#endif
