#' Steps that use other fits
#'
#' `feat_reduce()` replaces columns by their components, and `feat_cluster()` by a
#' clustering of them. The plan's exposure becomes the weights of a fit that takes them.
#' A reduction with an argument `y`, such as [fit_lda()], [fit_ppr()] or your own function around
#' one, gets the plan's outcome, and its scores are out of fold for the training rows.
#' `feat_select()` keeps the columns that a selection keeps, and gives it the plan's exposure.
#'
#' @inheritParams feat_impute
#' @param with A function. For `feat_reduce()`: [fit_pca()], [fit_nmf()], [fit_lsi()], [fit_mds()],
#'   [fit_lda()], [fit_pls()] or [fit_ppr()]. For `feat_cluster()`: [fit_kmeans()], [fit_pam()] or
#'   [fit_hclust()]. For `feat_select()`: [select_filter()], [select_stepwise()],
#'   [select_exhaustive()] or [select_lasso()].
#' @param k A whole number of clusters.
#' @param output A string: `"cluster"` for a factor, `"center"` for each row's centre as
#'   `<name>_<column>`, or `"distance"` for its distance to each centre as
#'   `<name>_<cluster>`.
#' @param name A string: the name of the new column, or the start of their names.
#' @param ... More arguments for `with`, such as `rank` or `family`.
#' @return The plan, with the step added.
#' @examples
#' set.seed(1)
#' feat_plan(claim_count ~ long + lat + postcode + power + fuel, exposure = "exposure") |>
#'   feat_target(postcode) |>
#'   feat_cluster(c(long, lat, postcode), k = 4, name = "segment") |>
#'   feat_select(with = select_stepwise, family = poisson()) |>
#'   fit_features(policies)
#' @order 1
#' @include feat-kind.R feat-with.R
#' @export
feat_reduce <- function(plan, cols, with = fit_pca, ...) {
  if ("y" %in% ...names()) {
    stop_occam(
      "A step gets its outcome {.arg y} from the plan, which keeps it out of fold.",
      i = "Put it on the left of the plan's formula."
    )
  }
  add_step(plan, "reduce", rlang::enquo(cols), with = plan_function(with), arguments = list(...))
}

takes_outcome <- function(step) {
  "y" %in% names(formals(step_function(step)))
}

outcome_rate <- function(context) {
  if (is.factor(context$y) || is.null(context$exposure)) {
    context$y
  } else {
    ifelse(context$exposure > 0, context$y / context$exposure, 0)
  }
}

# A fold's axes may have other signs, or another order. They are turned and scaled to be most like
# the `whole` fit's in the fold's `training` rows. A row with a level new to the fold gets the mean.
aligned_scores <- function(own, whole, training) {
  # A fit that chooses its own rank may find no axis.
  if (ncol(own) == 0 || ncol(whole) == 0) {
    return(rep(1, nrow(whole)) %o% colMeans(whole[training, , drop = FALSE]))
  }
  standard <- lapply(list(own, whole), function(scores) scale(scores[training, , drop = FALSE]))
  spread <- lapply(standard, function(scores) pmax(attr(scores, "scaled:scale"), 1e-300))
  center <- lapply(standard, attr, "scaled:center")
  cross <- crossprod(standard[[1]], standard[[2]])
  turn <- svd(replace(cross, is.na(cross), 0))
  turned <- scale(own, center[[1]], spread[[1]]) %*% tcrossprod(turn$u, turn$v)
  t(t(replace(turned, is.na(turned), 0)) * spread[[2]] + center[[2]])
}

define_kind(
  "reduce",
  feat_reduce,
  supervision = function(step) if (takes_outcome(step)) "fit" else "none",
  settings = function(step) fit_settings(step, "cols"),
  holds_rows = fit_holds_rows,
  learn = function(columns, step, context) {
    supervised <- takes_outcome(step)
    first <- c(list(x = frame_of(columns)), if (supervised) list(y = outcome_rate(context)))
    list(
      fit = lean_fit(call_with(step, first, context$mass)),
      columns = names(columns),
      supervised = supervised,
      step = if (supervised) step[c("with", "arguments")]
    )
  },
  hold_out = function(columns, state, context) {
    rows <- frame_of(columns)
    y <- outcome_rate(context)
    scores <- whole <- predict(state$fit, rows, type = "scores")
    map_steps(seq_len(max(context$folds)), "Fold", function(fold) {
      held <- context$folds == fold
      fit <- call_with(
        state$step,
        list(x = vctrs::vec_slice(rows, !held), y = y[!held]),
        context$mass[!held]
      )
      own <- expecting_unseen(predict(fit, rows, type = "scores"))
      scores[held, ] <<- aligned_scores(own, whole, !held)[held, ]
    })
    matrix_columns(scores)
  },
  apply = function(columns, state, all) {
    rows <- frame_of(columns)
    matrix_columns(
      if (state$supervised) predict(state$fit, rows, type = "scores") else predict(state$fit, rows)
    )
  },
  words = function(state) {
    method <- toupper(sub("occam_", "", class(state$fit)[1]))
    say(
      "{toString(state$columns)}: reduced by {method}{if (!is.null(state$step)) '; out of fold'}."
    )
  },
  table = function(state) {
    if (inherits(state$fit, "occam_mds")) {
      new_frame(column = state$columns)
    } else {
      component_loadings(state$fit)
    }
  },
  sql = function(query, inputs, state) {
    fit <- if (inherits(state$fit, c("occam_pca", "occam_lda"))) state_of(state$fit)
    if (inherits(state$fit, "occam_pca")) {
      linear_query(query, fit$encoder, state$fit$rotation, 0, !is.null(fit$encoder$gaps))
    } else if (!is.null(fit)) {
      linear_query(query, fit$encoder, fit$scores$map, -fit$scores$center)
    }
  }
)
