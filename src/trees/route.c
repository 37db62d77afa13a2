#include "trees/route.h"

#include "base/scratch.h"

bool link_rows(pairwise *source, linkage method, route way, double *masses, size_t room,
               merges out) {
  if (way == ROUTE_ROUNDS) return link_in_rounds(&source->set, method, masses, room, out);
  if (way == ROUTE_CENTERS) return link_centers(&source->set, method, masses, out);
  if (way == ROUTE_SPANNING) return link_single(&source->set, out);
  if (way == ROUTE_DIVISIVE) return divide_rows(source, masses, out);
  const size_t size = source->count;
  double *cells = scratch(triangle_row(size, size), sizeof *cells);
  store_triangle(source, cells);
  return link_stored(cells, size, method, masses, out);
}
