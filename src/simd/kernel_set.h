// Included once by each instruction set's file, after it has described itself.
#include "simd/distance_kernels.h"
#include "simd/edit_kernels.h"
#include "simd/filter_kernels.h"
#include "simd/fit_kernels.h"
#include "simd/gap_kernels.h"
#include "simd/glm_kernels.h"
#include "simd/product_kernels.h"
#include "simd/scan_kernels.h"
#include "simd/shape_kernels.h"
#include "simd/tile_kernels.h"

const kernel_set KERNEL_SET = {
    .distances = distances,
    .box_distances = box_distances,
    .mark_within = mark_within,
    .fold_tile = fold_tile,
    .gather_points = gather_points,
    .fold_minima = fold_minima,
    .fold_sums = fold_sums,
    .add_clamped = add_clamped,
    .sort_few = sort_few,
    .position_of_least = position_of_least,
    .add_cross = add_cross,
    .add_product = add_product,
    .add_cross_in_place = add_cross_in_place,
    .add_product_in_place = add_product_in_place,
    .sum_lookups = sum_lookups,
    .to_doubles = to_doubles,
    .range_of_codes = range_of_codes,
    .standardize = standardize,
    .take_roots = take_roots,
    .multiply_each = multiply_each,
    .softmax = softmax,
    .take_squares = take_squares,
    .take_powers = take_powers,
    .extend_range = extend_range,
    .sum_deviations = sum_deviations,
    .sum_observed = sum_observed,
    .add_observed = add_observed,
    .split_gaps = split_gaps,
    .fill_gaps = fill_gaps,
    .dot = dot,
    .add_scaled = add_scaled,
    .sum_magnitudes = sum_magnitudes,
    .capped_sum = capped_sum,
    .segment_costs = segment_costs,
    .mean_gaps = mean_gaps,
    .update_symmetric = update_symmetric,
    .sum_lines = sum_lines,
    .shift_rows = shift_rows,
    .pull_point = pull_point,
    .sweep_nonnegative = sweep_nonnegative,
    .solve_each = solve_each,
    .add_outer_each = add_outer_each,
    .extrapolate = extrapolate,
    .score_panel = score_panel,
    .mark_scores = mark_scores,
    .glm_terms = glm_terms,
    .model_tile = MODEL_TILE,
    .start_models = start_models,
    .predict_models = predict_models,
    .score_models = score_models,
    .sum_scores = sum_scores,
    .multiply_band = multiply_band,
    .multiply_slope = multiply_slope,
    .multiply_group = multiply_group,
    .clear_gaps = clear_gaps,
    .take_logs = take_logs,
    .tally_rows = tally_rows,
    .spread_rows = spread_rows,
    .find_bins = find_bins,
    .edit_sweep = edit_sweep,
};
