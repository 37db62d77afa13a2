# Standard errors, intervals and tests of a fitted GLM.

pearson_dispersion <- function(fit) {
  newer_field(state_of(fit), "pearson") / stats::df.residual(fit)
}

dispersion_of <- function(fit) {
  if (estimates_dispersion(state_of(fit)$family)) pearson_dispersion(fit) else 1
}

#' @export
vcov.occam_glm <- function(object, ...) {
  check_dots(...)
  names <- names(object$coefficients)
  known <- !is.na(object$coefficients)
  covariance <- matrix(NA_real_, length(names), length(names), dimnames = list(names, names))
  covariance[known, known] <- newer_field(state_of(object), "covariance") * dispersion_of(object)
  covariance
}

# The fit's own problem again, with its `model` and its `fit`.
refitted <- function(object, centred = TRUE) {
  check_has_rows(object)
  state <- state_of(object)
  problem <- training_problem(state, state$family, state$model$terms, centred)
  problem$model <- seq_along(problem$labels) %in% state$model$terms
  problem$fit <- fit_models(problem, problem$model, precise = TRUE)
  problem
}

#' @rdname predict.occam_glm
#' @export
confint.occam_glm <- function(
  object,
  parm = TRUE,
  level = 0.95,
  method = c("profile", "wald"),
  ...
) {
  check_dots(...)
  method <- check_choice(method, c("profile", "wald"), "method")
  tails <- (1 + c(-1, 1) * check_number(level, "level", 0, 1)) / 2
  coefficients <- object$coefficients
  chosen <- stats::setNames(seq_along(coefficients), names(coefficients))[parm]
  if (anyNA(chosen)) {
    stop_argument(parm, "parm", "the names or positions of coefficients")
  }
  widths <- sqrt(diag(stats::vcov(object)))[chosen] %o% stats::qnorm(tails)
  # A linear model's profile is a parabola.
  if (method == "profile" && !is_linear(state_of(object)$family)) {
    widths[] <- profile_widths(object, chosen, widths, stats::qnorm(tails[2]))
  }
  name_matrix(
    coefficients[chosen] + widths,
    names(chosen),
    paste(format(100 * tails, trim = TRUE, digits = 3), "%")
  )
}

# How far each coefficient can move, with the others refitted, before the root of the rise in scaled
# deviance is `reach`. The search starts from Wald's `widths`.
profile_widths <- function(object, chosen, widths, reach) {
  centred <- refitted(object)
  dispersion <- dispersion_of(object)
  features <- which(!is.na(centred$term))[chosen]
  found <- map_steps(seq_along(chosen), "Coefficient", function(i) {
    if (is.na(widths[i, 1])) {
      return(c(NA, NA))
    }
    # Centring would tie the intercept to the other coefficients.
    problem <- if (features[i] == 1) refitted(object, FALSE) else centred
    root <- profile_root(problem, features[i], dispersion)
    vapply(widths[i, ], reach_width, 0, root, reach)
  })
  do.call(rbind, found)
}

# The root of the rise in scaled deviance, as a function of one feature's move.
profile_root <- function(problem, feature, dispersion) {
  best <- problem$fit
  unit <- replace(numeric(length(problem$term)), feature, 1)
  column <- .Call(C_project, problem$table, matrix(unit), job())[, 1]
  offset <- problem$offset
  # The feature becomes a term of its own, which the model lacks.
  problem$term[feature] <- length(problem$labels) + 1L
  problem$labels <- c(problem$labels, "")
  function(move) {
    held <- best$coefficients[feature, 1] + move * problem$table$scale[feature]
    problem$offset <- offset + held * column
    near <- problem$start <- best$coefficients[, 1] - held * unit
    problem$start[feature] <- 0
    fit <- fit_models(problem, c(problem$model, FALSE), near)
    sqrt(max(fit$deviance - best$deviance, 0) / dispersion)
  }
}

# The root rises nearly in proportion to the move. NA if it never gets there, as under separation.
reach_width <- function(width, root, reach) {
  below <- c(move = 0, root = 0)
  above <- NULL
  for (step in 1:60) {
    found <- root(width)
    if (isTRUE(abs(found - reach) < 1e-5)) {
      return(width)
    }
    if (isTRUE(found < reach)) {
      below <- c(width, found)
    } else {
      above <- c(width, found)
    }
    if (!is.null(above)) {
      share <- (reach - below[2]) / (above[2] - below[2])
      share <- if (is.finite(share) && step %% 4 > 0) share else 0.5
      width <- below[1] + (above[1] - below[1]) * share
    } else if (step <= 8) {
      width <- width * min(reach / found, 3)
    } else {
      break
    }
  }
  NA_real_
}

#' @rdname predict.occam_glm
#' @export
drop1.occam_glm <- function(
  object,
  scope = NULL,
  test = c("none", "LRT", "Chisq", "F"),
  k = 2,
  ...
) {
  check_dots(...)
  test <- check_choice(test, c("none", "LRT", "Chisq", "F"), "test")
  k <- check_number(k, "k", 0, Inf)
  problem <- refitted(object)
  terms <- scope_terms(problem, scope)
  models <- outer(seq_along(problem$model), c(0, terms), "!=") & problem$model
  fits <- fit_models(problem, models, problem$fit$coefficients[, 1])
  deviance <- fits$deviance
  freedom <- c(NA, fits$rank[1] - fits$rank[-1])
  scaled <- if (is_gaussian(problem$family)) {
    length(problem$training$y) * log(deviance)
  } else {
    deviance / dispersion_of(object)
  }
  rise <- scaled - scaled[1]
  table <- data.frame(
    Df = freedom,
    Deviance = deviance,
    AIC = stats::AIC(object, k = k) + rise - k * c(0, freedom[-1]),
    row.names = c("<none>", problem$labels[terms])
  )
  tested <- replace(freedom, freedom == 0, NA)
  if (test == "F") {
    left <- stats::df.residual(object)
    table[["F value"]] <- pmax(deviance - deviance[1], 0) / tested / (deviance[1] / left)
    table[["Pr(>F)"]] <- stats::pf(table[["F value"]], tested, left, lower.tail = FALSE)
  } else if (test != "none") {
    table[[if (dispersion_of(object) == 1) "LRT" else "scaled dev."]] <- c(NA, pmax(rise[-1], 0))
    table[["Pr(>Chi)"]] <- stats::pchisq(rise, tested, lower.tail = FALSE)
  }
  if (all(is.na(table$AIC))) {
    table$AIC <- NULL
  }
  heading <- c("Single term deletions", "\nModel:", deparse(state_of(object)$formula))
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

scope_terms <- function(problem, scope) {
  model <- problem$model
  if (is.null(scope)) {
    return(droppable_terms(problem, model))
  }
  if (inherits(scope, "formula")) {
    all <- selected_formula(y ~ 1, problem$labels[model])
    scope <- attr(stats::terms(stats::update(all, scope)), "term.labels")
  }
  if (!is.character(scope) || !all(scope %in% problem$labels[model])) {
    stop_argument(scope, "scope", "some of the model's terms")
  }
  match(scope, problem$labels)
}
