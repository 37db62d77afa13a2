#' Steps that use other fits
#'
#' `feat_reduce()` replaces columns by their components, and `feat_cluster()` by a
#' clustering of them. The plan's exposure becomes the weights of a fit that takes them.
#' The scores of [fit_lda()] and [fit_ppr()] are out of fold for the training rows.
#' `feat_select()` keeps the columns that a selection keeps, and gives it the plan's exposure.
#'
#' @inheritParams feat_impute
#' @param with A function. For `feat_reduce()`: [fit_pca()], [fit_nmf()], [fit_lsi()], [fit_mds()],
#'   [fit_lda()] or [fit_ppr()]. For `feat_cluster()`: [fit_kmeans()], [fit_pam()] or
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
#'   feat_cluster(c(long, lat, postcode), k = 4, name = "territory") |>
#'   feat_select(with = select_stepwise, family = poisson()) |>
#'   fit_features(policies)
#' @export
feat_reduce <- function(plan, cols, with = fit_pca, ...) {
  supervised <- identical(with, fit_lda) || identical(with, fit_ppr)
  add_step(
    plan,
    "reduce",
    rlang::enquo(cols),
    with = plan_function(with),
    arguments = list(...),
    supervised = supervised
  )
}

# One of occam's own is kept by name, so that a saved plan runs the installed version of it.
plan_function <- function(with) {
  if (!is.function(with)) {
    stop_argument(with, "with", "a function, such as fit_pca")
  }
  Find(function(name) identical(with, get(name, topenv())), getNamespaceExports(topenv())) %||% with
}

# The function that a step calls, or NULL. One of occam's own is kept by name.
step_function <- function(step) {
  if (is.character(step$with)) get(step$with, topenv()) else step$with
}

# `first` are the leading arguments. They go by name, so that the call holds no data.
call_with <- function(step, first, weights, exposure = NULL) {
  own <- !is.function(step$with)
  with <- step_function(step)
  more <- Filter(length, list(weights = weights, exposure = exposure))
  taken <- vapply(names(more), FUN.VALUE = TRUE, function(name) {
    if (own) name %in% names(formals(with)) else takes_argument(with, name)
  })
  if (!own && !all(taken)) {
    stop_swallowed("with", names(more)[!taken][1], "the plan's exposure")
  }
  more <- more[taken]
  call <- as.call(c(
    quote(with),
    lapply(names(first), as.name),
    step$arguments,
    lapply(stats::setNames(nm = names(more)), as.name)
  ))
  eval(call, c(first, more, list(with = with)))
}

# A step's own fit keeps the training rows only if it predicts from them.
lean_fit <- function(fit) {
  if (predicts_from_rows(fit)) fit else drop_training(fit)
}

fit_holds_rows <- function(state) {
  predicts_from_rows(state$fit)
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
  standard <- lapply(list(own, whole), function(scores) scale(scores[training, , drop = FALSE]))
  spread <- lapply(standard, function(scores) pmax(attr(scores, "scaled:scale"), 1e-300))
  center <- lapply(standard, attr, "scaled:center")
  cross <- crossprod(standard[[1]], standard[[2]])
  turn <- svd(replace(cross, is.na(cross), 0))
  turned <- scale(own, center[[1]], spread[[1]]) %*% tcrossprod(turn$u, turn$v)
  t(t(replace(turned, is.na(turned), 0)) * spread[[2]] + center[[2]])
}

kind_reduce <- list(
  holds_rows = fit_holds_rows,
  learn = function(columns, step, context) {
    first <- c(list(x = frame_of(columns)), if (step$supervised) list(y = outcome_rate(context)))
    list(
      fit = lean_fit(call_with(step, first, context$mass)),
      columns = names(columns),
      supervised = step$supervised,
      step = if (step$supervised) step[c("with", "arguments")]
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
      own <- suppressWarnings(predict(fit, rows, type = "scores"), classes = "occam_unseen")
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
    paste0(
      toString(state$columns),
      ": reduced by ",
      toupper(sub("occam_", "", class(state$fit)[1])),
      if (!is.null(state$step)) "; out of fold",
      "."
    )
  },
  table = function(state) {
    if (inherits(state$fit, "occam_mds")) {
      new_frame(column = state$columns)
    } else {
      component_loadings(state$fit)
    }
  }
)

#' @rdname feat_reduce
#' @export
feat_cluster <- function(
  plan,
  cols,
  k,
  with = fit_kmeans,
  output = c("cluster", "center", "distance"),
  name = "cluster",
  ...
) {
  k <- check_count(k, "k")
  kept <- plan_function(with)
  arguments <- c(
    if (!identical(kept, "fit_hclust") && takes_argument(with, "k")) list(k = k),
    list(...)
  )
  add_step(
    plan,
    "cluster",
    rlang::enquo(cols),
    with = kept,
    arguments = arguments,
    k = k,
    output = check_choice(output, cluster_types, "output"),
    name = check_name(name) %||% "cluster"
  )
}

kind_cluster <- list(
  holds_rows = fit_holds_rows,
  learn = function(columns, step, context) {
    fit <- call_with(step, list(x = frame_of(columns)), context$mass)
    cut <- if (inherits(fit, "hclust")) step$k
    c(
      step[c("k", "output", "name")],
      list(
        fit = lean_fit(fit),
        columns = names(columns),
        cut = cut,
        profile = cluster_outline(fit, cut)
      )
    )
  },
  apply = function(columns, state, all) {
    predicted <- rlang::exec(
      predict,
      state$fit,
      frame_of(columns),
      state$output,
      !!!if (!is.null(state$cut)) list(k = state$cut)
    )
    if (is.matrix(predicted)) {
      matrix_columns(predicted, paste0(state$name, "_", colnames(predicted)))
    } else {
      stats::setNames(list(predicted), state$name)
    }
  },
  words = function(state) {
    paste0(state$name, ": ", count_of(state$k, "cluster"), " of ", toString(state$columns), ".")
  },
  table = function(state) {
    vctrs::vec_cbind(column = state$name, state$profile)
  }
)

cluster_outline <- function(fit, cut) {
  profile <- cluster_profile(fit, k = cut)
  new_frame(
    level = as.character(profile$cluster),
    share = profile$weight / sum(profile$weight),
    distinctive = profile$distinctive
  )
}

#' @rdname feat_reduce
#' @export
feat_select <- function(plan, with = select_filter, ...) {
  add_step(
    plan,
    "select",
    NULL,
    with = plan_function(with),
    arguments = list(...),
    supervised = TRUE
  )
}

kind_select <- list(
  learn = function(columns, step, context) {
    outcome <- names_beside(context$outcome, columns)
    # A plan passes over the outcome of a row with no exposure.
    y <- context$y
    y[context$exposure == 0] <- if (is.factor(y)) levels(y)[1] else 0
    data <- frame_of(c(columns, stats::setNames(list(y), outcome)))
    formula <- stats::as.formula(call("~", as.name(outcome), 1), baseenv())
    formula <- selected_formula(formula, quoted_names(names(columns)))
    # More than two classes have no rate, so the exposure weights them.
    first <- list(formula = formula, data = data)
    selection <- if (nlevels(context$y) > 2) {
      call_with(step, first, context$mass)
    } else {
      call_with(step, first, context$weights, context$exposure)
    }
    list(
      columns = names(columns),
      kept = intersect(names(columns), all.vars(str2expression(selection$selected)))
    )
  },
  apply = function(columns, state, all) columns[state$kept],
  words = function(state) {
    dropped <- setdiff(state$columns, state$kept)
    paste0(
      "Keeps ",
      length(state$kept),
      " of ",
      count_of(length(state$columns), "column"),
      if (length(dropped)) paste(", and drops", toString(dropped)),
      "."
    )
  },
  table = function(state) new_frame(column = state$columns, kept = state$columns %in% state$kept)
)
