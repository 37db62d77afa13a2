#include "base/progress.h"

#include <math.h>
#include <stdatomic.h>

static const char *current_stage = "";
static const char *held_stage;
static double held_share;
static size_t current_total;
static atomic_size_t done;

void progress_begin(const char *stage, size_t total) {
  current_stage = stage;
  current_total = total;
  done = 0;
}

void progress_advance(size_t amount) { done += amount; }

void progress_hold(const char *stage, double share) {
  held_stage = stage;
  held_share = share;
}

void progress_converging(const char *stage, double gain, double tolerance) {
  const double share = fmin(log(gain) / log(tolerance), 1);
  progress_hold(stage, fmax(share, held_stage ? held_share : 0));
}

void progress_release(void) { held_stage = NULL; }

const char *progress_stage(void) { return held_stage ? held_stage : current_stage; }

double progress_share(void) {
  if (held_stage) return held_share;
  return current_total ? fmin(1, (double)done / (double)current_total) : 0;
}
