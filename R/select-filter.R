#' @rdname score_features
#' @export
select_filter <- function(
  formula,
  data,
  max_correlation = 0.9,
  alpha = 0.05,
  max_features = NULL,
  weights = NULL,
  bins = NULL,
  exposure = NULL,
  ...
) {
  check_dots(...)
  check_formula(formula)
  max_correlation <- check_number(max_correlation, "max_correlation", 0, 1)
  alpha <- check_number(alpha, "alpha", 0, 1)
  most <- if (is.null(max_features)) Inf else check_count(max_features, "max_features")
  training <- filter_data(formula, data, weights, exposure)
  scored <- scored_features(training, bins)
  scores <- scored$scores
  labels <- feature_labels_of(scores$feature, training$design)
  reasons <- ifelse(
    scores$p_value > alpha,
    sprintf("independent of the outcome (p = %s)", signif(scores$p_value, 2)),
    NA
  )
  identifier <- scored$data$sizes[scored$order] >
    identifier_share * max(identifier_rows, scored$data$rows)
  reasons[identifier] <- "independent of the outcome (an identifier)"
  dependent <- which(is.na(reasons))
  compared <- dependent[scored$data$sizes[scored$order[dependent]] <= max_levels]
  survivors <- table_columns(scored$data, scored$order[compared])
  check_memory(
    6 * length(feature_columns(survivors))^2,
    "Comparing these features",
    "Lower `alpha`."
  )
  alike <- if (length(compared)) abs(associations(survivors, survivors, scored$weights))
  kept <- logical(nrow(scores))
  for (i in dependent) {
    rivals <- if (i %in% compared) alike[match(i, compared), ] * kept[compared] else 0
    reasons[i] <- if (max(rivals) > max_correlation + 1e-12) {
      say(
        "redundant with {scores$feature[compared[which.max(rivals)]]} (correlation
         {signif(max(rivals), 2)})"
      )
    } else if (sum(kept) >= most) {
      "beyond max_features"
    } else {
      "informative"
    }
    kept[i] <- reasons[i] == "informative"
  }
  path <- new_frame(
    feature = scores$feature,
    adjusted = scores$adjusted,
    p_value = scores$p_value,
    kept = kept,
    reason = reasons
  )
  selected <- labels[kept][order(scored$order[kept])]
  new_fit(
    list(selected = selected, path = path),
    c("occam_filter", "occam_selection"),
    formula = portable_formula(selected_formula(formula, selected), colnames(data)),
    outcome = scored$outcome,
    rows = scored$data$rows,
    gaps = gap_record(NULL, scored$empty)
  )
}

# Features as term labels.
feature_labels_of <- function(features, design) {
  labels <- ifelse(features %in% design$labels, features, quoted_names(features))
  if (
    !is.null(design) && (!all(labels %in% design$labels) || any(colSums(design$coding > 0) > 1))
  ) {
    stop_occam(
      "A filter takes terms of one column each, and no interactions.",
      i = "Use {.fn select_stepwise} for those."
    )
  }
  labels
}

#' @export
report_of.occam_filter <- function(x, brief) {
  state <- state_of(x)
  features <- new_frame(
    feature = short_names(x$path$feature, 20),
    " " = ifelse(x$path$kept, "keep", "drop"),
    reason = format(shorten(x$path$reason, getOption("width") - 28))
  )
  new_report(
    description = c(
      say("Filter selection for {shorten(state$outcome, 30)} ({state$rows} row{?s})."),
      describe_kept(x, nrow(x$path))
    ),
    features = captioned(screen_table(features, brief, 14), "Why each feature is kept or dropped")
  )
}

#' @export
plot.occam_filter <- function(x, ...) {
  groups <- ifelse(x$path$kept, 1, ifelse(startsWith(x$path$reason, "redundant"), 3, 2))
  show_figure(
    information_figure(x$path, groups, c("Kept", "Too weak", "Redundant"), state_of(x)$outcome),
    ...
  )
}

#' @evalNamespace sprintf("S3method(%s, occam_filter, no_model)", c("coef", "fitted", "residuals"))
no_model <- function(object, ...) {
  stop_occam("A filter fits no model.", i = "Fit one to {.code formula(selection)}.")
}
