#include "base/progress.h"

#include <math.h>
#include <stdatomic.h>

static const char *current_stage = "";
static size_t current_total;
static atomic_size_t done;

void progress_begin(const char *stage, size_t total) {
  current_stage = stage;
  current_total = total;
  done = 0;
}

void progress_advance(size_t amount) { done += amount; }

const char *progress_stage(void) { return current_stage; }

double progress_share(void) {
  return current_total ? fmin(1, (double)done / (double)current_total) : 0;
}
