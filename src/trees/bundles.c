#include "trees/bundles.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "base/sort.h"
#include "base/threads.h"

// A short cluster repeats its points, with no share.
static void fill_lane(const points *set, const clustering *groups, const bundles *all,
                      size_t slot) {
  const size_t bundle = slot / PANEL, first = all->first_panel[bundle];
  const int name = groups->names[all->cluster[size_min(slot, all->clusters - 1)]];
  int row = name;
  for (size_t t = 0; first + t < all->first_panel[bundle + 1]; t++, row = groups->rows.next[row]) {
    const size_t place = (first + t) * PANEL + slot % PANEL;
    copy_point(set, row, &all->members, place);
    if (all->shares)
      all->shares[place] = t < (size_t)groups->rows.size[name] ? groups->shares[row] : 0;
  }
}

bundles make_bundles(const points *set, const clustering *groups) {
  bundles all = {.count = blocks_of(groups->count, PANEL), .clusters = groups->count};
  double *keys = scratch(groups->count, sizeof *keys);
  for (size_t c = 0; c < groups->count; c++) keys[c] = -groups->rows.size[groups->names[c]];
  all.cluster = sort_order(keys, groups->count);
  all.first_panel = scratch_zeroed(all.count + 1, sizeof *all.first_panel);
  for (size_t b = 0; b < all.count; b++) {
    all.first_panel[b + 1] =
        all.first_panel[b] + groups->rows.size[groups->names[all.cluster[b * PANEL]]];
  }
  const size_t places = all.first_panel[all.count] * PANEL;
  all.members = new_points(set->shape, places);
  if (groups->shares) all.shares = scratch(places, sizeof *all.shares);
  for (size_t slot = 0; slot < all.count * PANEL; slot++) fill_lane(set, groups, &all, slot);
  return all;
}

void bundle_tile(const bundles *all, size_t a, size_t b, double *tile) {
  const size_t *first = all->first_panel;
  const bool singles = first[a + 1] - first[a] == 1 && first[b + 1] - first[b] == 1;
  _Alignas(64) double part[PANEL * PANEL];
  if (!singles) memset(tile, 0, sizeof part);
  const size_t tiles = (first[a + 1] - first[a]) * (first[b + 1] - first[b]);
  // The farthest pair has the largest square, so one root serves many tiles.
  const bool squared = tiles >= 16 && !all->shares && all->members.shape.form == FORM_EUCLIDEAN;
  points members = all->members;
  if (squared) members.shape.form = FORM_EUCLIDEAN_SQUARED;
  for (size_t s = first[a] * PANEL; s < first[a + 1] * PANEL; s += PANEL) {
    if (tiles >= 1024) checkpoint();
    for (size_t t = first[b] * PANEL; t < first[b + 1] * PANEL; t += PANEL) {
      distance_tile(&members, run_of((span){s, PANEL}), &members, (span){t, PANEL},
                    singles ? tile : part, PANEL);
      if (singles) return;
      kernels->fold_tile(part, all->shares ? all->shares + s : NULL,
                         all->shares ? all->shares + t : NULL, tile);
    }
  }
  for (int i = 0; squared && i < PANEL * PANEL; i++) tile[i] = sqrt(tile[i]);
}
