#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "r/routines.h"

// The first cast tells the compiler that the second is meant.
#define ROUTINE(name, arguments)                                                                   \
  { #name, (DL_FUNC)(void (*)(void))call_##name, arguments }

static const R_CallMethodDef routines[] = {
    ROUTINE(distances, 3),
    ROUTINE(cross_distances, 4),
    ROUTINE(undirected_row, 3),
    ROUTINE(nearest_listed, 4),
    ROUTINE(summaries, 5),
    ROUTINE(order_in_time, 3),
    ROUTINE(find_times, 3),
    ROUTINE(span_summaries, 5),
    ROUTINE(number_keys, 1),
    ROUTINE(cuts, 4),
    ROUTINE(bins, 3),
    ROUTINE(experience, 4),
    ROUTINE(gap_sums, 5),
    ROUTINE(indicators, 3),
    ROUTINE(class_moments, 6),
    ROUTINE(posteriors, 3),
    ROUTINE(fit_models, 5),
    ROUTINE(tweedie_series, 4),
    ROUTINE(drop_costs, 4),
    ROUTINE(best_subsets, 4),
    ROUTINE(link, 7),
    ROUTINE(describe_tree, 2),
    ROUTINE(cut_tree, 2),
    ROUTINE(tree_layout, 1),
    ROUTINE(dependence, 5),
    ROUTINE(stop_threads, 0),
    ROUTINE(pieces, 1),
    ROUTINE(regions, 4),
    ROUTINE(flag_borders, 3),
    ROUTINE(smooth_rates, 5),
    ROUTINE(kmeans, 4),
    ROUTINE(kmeans_assign, 4),
    ROUTINE(svd, 4),
    ROUTINE(eigen, 2),
    ROUTINE(project, 3),
    ROUTINE(cholesky, 3),
    ROUTINE(cross, 4),
    ROUTINE(classical, 4),
    ROUTINE(stress, 6),
    ROUTINE(place_rows, 4),
    ROUTINE(moments, 3),
    ROUTINE(gaps, 2),
    ROUTINE(finite_range, 2),
    ROUTINE(group_sums, 3),
    ROUTINE(features, 2),
    ROUTINE(occurring, 2),
    ROUTINE(neighbors, 6),
    ROUTINE(votes, 5),
    ROUTINE(nmf, 3),
    ROUTINE(nmf_rows, 3),
    ROUTINE(pam, 5),
    ROUTINE(pursue, 5),
    ROUTINE(ridges, 2),
    ROUTINE(cluster_gaps, 6),
    ROUTINE(deal, 3),
    ROUTINE(shuffle, 2),
    ROUTINE(chunks, 2),
    ROUTINE(count_terms, 5),
    ROUTINE(levenshtein, 4),
    ROUTINE(pair_overlaps, 3),
    ROUTINE(pair_totals, 3),
    ROUTINE(improve_factors, 5),
    ROUTINE(complete_gaps, 4),
    ROUTINE(gap_scatter, 5),
    ROUTINE(feature_values, 4),
    ROUTINE(feature_sums, 6),
    ROUTINE(feature_moments, 6),
    ROUTINE(propose, 6),
    ROUTINE(choose_features, 2),
    ROUTINE(working, 3),
    {NULL, NULL, 0},
};

void attribute_visible R_init_occam(DllInfo *library) {
  R_registerRoutines(library, NULL, routines, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}
