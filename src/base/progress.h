// How far the current stage has come. The main thread names the stage and
// reports it; any thread advances it.
#ifndef OCCAM_PROGRESS_H
#define OCCAM_PROGRESS_H

#include <stddef.h>

void progress_begin(const char *stage, size_t total);
void progress_advance(size_t amount);

// An iterative method holds the bar at its own share, so that the stages within
// an iteration do not show.
void progress_hold(const char *stage, double share);
// The same, for a gain that has to fall from about 1 to `tolerance`.
void progress_converging(const char *stage, double gain, double tolerance);
void progress_release(void);

const char *progress_stage(void);
double progress_share(void);

#endif
