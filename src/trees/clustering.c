#include "trees/clustering.h"

clustering singletons(size_t count, linkage method, double *masses) {
  clustering groups = {method, count, scratch(count, sizeof(int)), new_sets(count), masses, NULL};
  if (method != LINKAGE_COMPLETE) groups.shares = scratch(count, sizeof(double));
  for (size_t i = 0; i < count; i++) {
    groups.names[i] = (int)i;
    if (groups.shares) groups.shares[i] = 1;
  }
  return groups;
}

static double scale_shares(const clustering *groups, int name, double total) {
  const double share = groups->method == LINKAGE_AVERAGE ? groups->masses[name] / total : 0.5;
  int row = name;
  for (int t = 0; groups->shares && t < groups->rows.size[name]; t++, row = groups->rows.next[row])
    groups->shares[row] *= share;
  return share;
}

double join_clusters(const clustering *groups, int a, int b) {
  const double total = groups->masses[a] + groups->masses[b];
  scale_shares(groups, a, total);
  const double share = scale_shares(groups, b, total);
  groups->masses[a] = total;
  unite(groups->rows, a, b);
  return share;
}
