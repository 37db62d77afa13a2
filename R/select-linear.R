# Mallows's Cp and adjusted R-squared, which judge only linear models.

# By the user's name for a criterion, its column in a path.
criterion_columns <- c(aic = "AIC", bic = "BIC", cp = "Cp", adjr2 = "adj_r_squared")

is_linear_criterion <- function(criterion) {
  criterion %in% c("cp", "adjr2")
}

check_criterion_suits <- function(problem, criterion) {
  if (is_linear_criterion(criterion) && !problem$linear) {
    stop_occam(
      '{.code criterion = "{criterion}"} is for linear models, and this one has the
       {traits_of(problem$family)$name} family and the {problem$family$link} link.',
      i = 'Use {.code "aic"} or {.code "bic"}.'
    )
  }
}

# The problem as a search by this criterion scores it. With criterion_penalty(), that orders the
# models as Cp or adjusted R-squared does.
searched_problem <- function(problem, criterion) {
  if (criterion == "adjr2") {
    problem$criterion <- gaussian_criterion(problem$observed, 0)
  } else if (criterion == "cp") {
    all <- rep(TRUE, length(problem$labels))
    if (fit_models(problem, all, precise = TRUE)$rank >= problem$observed) {
      stop_occam(
        "Cp takes its variance from the model with every term, which fits these
         {problem$observed} rows exactly.",
        i = 'Use {.code criterion = "bic"}, or fewer terms.'
      )
    }
    problem$criterion <- pearson_criterion(problem, all)
  }
  problem
}

# The `path` with both statistics. `full` is the fit of every term.
with_linear_criteria <- function(path, problem, full) {
  rows <- problem$nobs
  total <- fit_models(problem, rep(FALSE, length(problem$labels)), precise = TRUE)$deviance
  path$Cp <- if (full$rank < rows) {
    path$deviance / full$deviance * (rows - full$rank) - rows + 2 * path$df
  } else {
    NA_real_
  }
  path$adj_r_squared <- 1 - path$deviance / (rows - path$df) / (total / (rows - 1))
  path
}

# These take a criterion's column.
is_higher_better <- function(criterion) {
  criterion == "adj_r_squared"
}

criterion_title <- function(criterion) {
  if (criterion == "adj_r_squared") "adjusted R-squared" else criterion
}
