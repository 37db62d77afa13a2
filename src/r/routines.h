// The entry points of .Call(), each C_<name> in R.
#ifndef OCCAM_ROUTINES_H
#define OCCAM_ROUTINES_H

#include <Rinternals.h>

SEXP call_distances(SEXP encoded, SEXP measure, SEXP job);
SEXP call_cross_distances(SEXP x, SEXP y, SEXP measure, SEXP job);
SEXP call_undirected_row(SEXP encoded, SEXP measure, SEXP job);
SEXP call_pair_totals(SEXP encoded, SEXP measure, SEXP job);
SEXP call_improve_factors(SEXP encoded, SEXP weights, SEXP gapped, SEXP model, SEXP job);
SEXP call_complete_gaps(SEXP encoded, SEXP gapped, SEXP model, SEXP job);
SEXP call_gap_scatter(SEXP encoded, SEXP weights, SEXP gapped, SEXP model, SEXP job);
SEXP call_feature_values(SEXP data, SEXP atoms, SEXP parts, SEXP job);
SEXP call_feature_sums(SEXP data, SEXP atoms, SEXP parts, SEXP coefficients, SEXP offset, SEXP job);
SEXP call_feature_moments(SEXP data, SEXP atoms, SEXP parts, SEXP working, SEXP size, SEXP job);
SEXP call_propose(SEXP data, SEXP atoms, SEXP parts, SEXP working, SEXP request, SEXP job);
SEXP call_choose_features(SEXP request, SEXP job);
SEXP call_working(SEXP problem, SEXP eta, SEXP job);
SEXP call_nearest_listed(SEXP source, SEXP measure, SEXP targets, SEXP job);
SEXP call_summaries(SEXP encoded, SEXP groups, SEXP request, SEXP weights, SEXP job);
SEXP call_order_in_time(SEXP groups, SEXP times, SEXP job);
SEXP call_find_times(SEXP line, SEXP groups, SEXP times);
SEXP call_span_summaries(SEXP encoded, SEXP spans, SEXP request, SEXP weights, SEXP job);
SEXP call_number_keys(SEXP keys);
SEXP call_cuts(SEXP encoded, SEXP weights, SEXP bins, SEXP job);
SEXP call_bins(SEXP values, SEXP cuts, SEXP job);
SEXP call_quartiles(SEXP values);
SEXP call_gap_sums(SEXP y, SEXP groups, SEXP exposure, SEXP rates, SEXP unit, SEXP job);
SEXP call_experience(SEXP y, SEXP groups, SEXP exposure, SEXP job);
SEXP call_indicators(SEXP codes, SEXP levels, SEXP job);
SEXP call_class_moments(SEXP encoded, SEXP labels, SEXP count, SEXP weights, SEXP matrices,
                        SEXP job);
SEXP call_posteriors(SEXP encoded, SEXP model, SEXP job);
SEXP call_lasso(SEXP folds, SEXP request, SEXP job);
SEXP call_fit_models(SEXP problem, SEXP models, SEXP near, SEXP request, SEXP job);
SEXP call_drop_costs(SEXP inverse, SEXP coefficients, SEXP widths, SEXP job);
SEXP call_best_subsets(SEXP problem, SEXP request, SEXP near, SEXP job);
SEXP call_tweedie_series(SEXP y, SEXP weights, SEXP dispersion, SEXP power);
SEXP call_link(SEXP source, SEXP measure, SEXP method, SEXP way, SEXP weights, SEXP room, SEXP job);
SEXP call_describe_tree(SEXP low, SEXP high);
SEXP call_cut_tree(SEXP merge, SEXP k);
SEXP call_tree_layout(SEXP merge);
SEXP call_dependence(SEXP encoded, SEXP outcome, SEXP weights, SEXP bins, SEXP job);
SEXP call_stop_threads(void);
SEXP call_pieces(SEXP borders);
SEXP call_regions(SEXP tallies, SEXP borders, SEXP request, SEXP job);
SEXP call_flag_borders(SEXP places, SEXP nearest, SEXP job);
SEXP call_smooth_rates(SEXP borders, SEXP mass, SEXP request, SEXP totals, SEXP job);
SEXP call_kmeans(SEXP encoded, SEXP weights, SEXP request, SEXP job);
SEXP call_kmeans_assign(SEXP encoded, SEXP centers, SEXP want_distances, SEXP job);
SEXP call_svd(SEXP encoded, SEXP weights, SEXP request, SEXP job);
SEXP call_eigen(SEXP matrix, SEXP job);
SEXP call_project(SEXP encoded, SEXP loadings, SEXP job);
SEXP call_cholesky(SEXP matrix, SEXP tolerance, SEXP job);
SEXP call_cross(SEXP first, SEXP second, SEXP weights, SEXP job);
SEXP call_classical(SEXP source, SEXP measure, SEXP dimensions, SEXP job);
SEXP call_stress(SEXP source, SEXP measure, SEXP method, SEXP start, SEXP max_iter, SEXP job);
SEXP call_place_rows(SEXP distances, SEXP points, SEXP sammon, SEXP job);
SEXP call_moments(SEXP encoded, SEXP weights, SEXP job);
SEXP call_gaps(SEXP encoded, SEXP job);
SEXP call_finite_range(SEXP values, SEXP job);
SEXP call_total(SEXP values, SEXP job);
SEXP call_powers(SEXP values, SEXP unit, SEXP power, SEXP job);
SEXP call_group_sums(SEXP groups, SEXP count, SEXP values);
SEXP call_features(SEXP encoded, SEXP job);
SEXP call_occurring(SEXP codes, SEXP count);
SEXP call_neighbors(SEXP x, SEXP groups, SEXP query, SEXP measure, SEXP wanted, SEXP job);
SEXP call_votes(SEXP x, SEXP query, SEXP measure, SEXP request, SEXP job);
SEXP call_nmf(SEXP encoded, SEXP request, SEXP job);
SEXP call_nmf_rows(SEXP encoded, SEXP h, SEXP job);
SEXP call_pam(SEXP source, SEXP measure, SEXP weights, SEXP request, SEXP job);
SEXP call_pursue(SEXP x, SEXP y, SEXP roots, SEXP terms, SEXP job);
SEXP call_ridges(SEXP projections, SEXP coefficients);
SEXP call_cluster_gaps(SEXP source, SEXP measure, SEXP labels, SEXP k, SEXP weights, SEXP job);
SEXP call_deal(SEXP sizes, SEXP strata, SEXP shares);
SEXP call_shuffle(SEXP values, SEXP seed);
SEXP call_chunks(SEXP texts, SEXP job);
SEXP call_count_terms(SEXP chunked, SEXP starts, SEXP words, SEXP terms, SEXP job);
SEXP call_levenshtein(SEXP a, SEXP b, SEXP alphabet, SEXP job);
SEXP call_pair_overlaps(SEXP slots, SEXP weights, SEXP count);

#endif
