#include "regions/borders.h"

#include <math.h>
#include <stdbool.h>

#include "base/sizes.h"
#include "base/threads.h"

enum { BLOCK = 256 };

typedef struct {
  const double *places;
  size_t count, k;
  const int *nearest;
  int *flags;
} bordering;

typedef struct {
  double x, y;
} offset;

static offset offset_to(const bordering *job, size_t place, size_t rank) {
  const size_t other = job->nearest[place + job->count * rank];
  const double *x = job->places, *y = job->places + job->count;
  return (offset){x[other] - x[place], y[other] - y[place]};
}

// The points equally far from both places are to / 2 + t * (-to.y, to.x). Each other neighbour is
// nearer for the t on one side of a limit.
static bool cells_touch(const bordering *job, size_t place, size_t rank) {
  const offset to = offset_to(job, place, rank), last = offset_to(job, place, job->k - 1);
  const double ratio = (last.x * last.x + last.y * last.y) / (to.x * to.x + to.y * to.y);
  double high = sqrt(real_max(ratio - 1, 1e-6)) / 2, low = -high;
  // Cells that meet at a corner alone, as on a grid, have no border.
  for (size_t r = 0; r < job->k && high - low > 1e-6; r++) {
    if (r == rank) continue;
    const offset rival = offset_to(job, place, r);
    const double slope = rival.y * to.x - rival.x * to.y,
                 room = (rival.x * (rival.x - to.x) + rival.y * (rival.y - to.y)) / 2;
    if (slope > 0) high = real_min(high, room / slope);
    if (slope < 0) low = real_max(low, room / slope);
    if (slope == 0 && room < 0) return false;
  }
  return high - low > 1e-6;
}

static void flag_block(void *context, size_t index, int worker) {
  (void)worker;
  const bordering *job = context;
  const span places = nth_block(index, BLOCK, job->count);
  for (size_t place = places.first; place < span_end(places); place++) {
    for (size_t rank = 0; rank < job->k; rank++)
      job->flags[place + job->count * rank] = cells_touch(job, place, rank);
  }
}

void flag_borders(const double *places, size_t count, const int *nearest, size_t k, int *flags) {
  bordering job = {places, count, k, nearest, flags};
  parallel_for(blocks_of(count, BLOCK), 20 * (double)(count * k), flag_block, &job);
}
