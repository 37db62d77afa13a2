#' Work through the selection of a linear model
#'
#' Finds the best model of each size, by adding a term at a time, dropping one, or trying every
#' subset. The criterion then chooses among the sizes. That is the textbook's search, which runs to
#' its end. [select_stepwise()] stops at the first step that does not help, and the working says so
#' where that gives another model.
#'
#' With `d` coefficients besides the intercept, and `s^2` the full model's `RSS / (n - d - 1)`:
#'
#' | `criterion` | Formula |
#' |---|---|
#' | `"aic"` | `n log(RSS / n) + 2 (d + 1)`, as [stats::extractAIC()] |
#' | `"bic"` | `n log(RSS / n) + log(n) (d + 1)` |
#' | `"cp"` | `(RSS + 2 d s^2) / n` |
#' | `"adjr2"` | `1 - (RSS / (n - d - 1)) / (TSS / (n - 1))`, of which the highest is best |
#'
#' @param x A numeric vector of residual sums of squares, named `"1"` for the intercept alone, then
#'   `"a"`, `"a+b"` and so on. It needs only the models that the search visits. Or a formula. The
#'   limit is 10 terms, or 6 for an exhaustive search.
#' @param n A whole number: the rows that the models were fitted to. With a formula, the data frame.
#' @param direction A string: `"forward"`, `"backward"` or `"exhaustive"`.
#' @param criterion A string: one of the criteria below.
#' @param data A data frame, for a formula, in place of `n`.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is a character vector of the chosen terms.
#' @examples
#' rss <- c("1" = 200, a = 110, b = 120, c = 130, "a+b" = 90, "a+c" = 95, "b+c" = 60, "a+b+c" = 59)
#' work_selection(rss, n = 30)
#' work_selection(rss, n = 30, "exhaustive", "cp")$answer
#' work_selection(mpg ~ wt + hp + qsec, mtcars, "backward", "bic")
#' @export
work_selection <- function(
  x,
  n = NULL,
  direction = c("forward", "backward", "exhaustive"),
  criterion = c("aic", "bic", "cp", "adjr2"),
  data = NULL,
  ...
) {
  check_dots(...)
  check_given(x, "x", "named residual sums of squares, or a formula")
  direction <- check_choice(direction, c("forward", "backward", "exhaustive"), "direction")
  criterion <- check_choice(criterion, c("aic", "bic", "cp", "adjr2"), "criterion")
  if (is.null(n) == is.null(data)) {
    stop_occam("Give either {.arg n} for sums of squares, or {.arg data} for a formula.")
  }
  models <- if (inherits(x, "formula")) fitted_rss(x, data %||% n) else typed_rss(x, n)
  count <- length(models$terms)
  exhaustive <- direction == "exhaustive"
  instead <- if (exhaustive) "select_exhaustive" else "select_stepwise"
  check_readable(count, if (exhaustive) 6 else 10, "terms", instead)
  full <- rss_rows(models, matrix(TRUE, count))
  null <- rss_rows(models, matrix(FALSE, count))
  if (models$n <= full$d + 1 || full$RSS <= 1e-12 * null$RSS) {
    stop_occam(
      "The full model fits its {models$n} row{?s} exactly, so no criterion can judge it.",
      i = "It needs more rows than its {full$d + 1} coefficients, and an RSS above 0."
    )
  }
  rule <- rss_criterion(criterion, models$n, full, null$RSS)
  stages <- rss_search(models, direction, rule)
  path <- vctrs::vec_rbind(!!!lapply(stages, `[[`, "best"))
  loss <- rule$loss(path)
  best <- which(near(loss, min(loss)))
  chosen <- best[which.min(path$d[best])]
  stops <- which.max(c(diff(loss) >= 0, TRUE))
  ending <- list(
    rss_search_size(count, direction, sum(vapply(stages, `[[`, 0L, "tried"))),
    c(
      "RSS never rises with another term, so it cannot choose among sizes.",
      if (models$single) rule$words
    ),
    criterion = with_rss_criterion(path, rule),
    say(
      "The {if (rule$sign > 0) 'lowest' else 'highest'} {rule$name} is
       {shown_number(rule$sign * loss[chosen])}, so choose {rss_model_words(path$model[chosen])}.",
      if (length(best) > 1) "Of the tied models, that is the smallest.",
      if (!exhaustive && stops != chosen) {
        "A search that stops at the first step that does not help, as R's step() does, ends at
         {rss_model_words(path$model[stops])}."
      }
    )
  )
  stages[[1]]$tied <- length(best) > 1
  opening <- say(
    "There are {models$n} rows, and {count} term{?s} to choose from. RSS is a model's residual sum
     of squares, and model 1 has the intercept alone.",
    if (!models$single) {
      "The terms differ in their numbers of coefficients, so each step compares the {rule$name}."
    }
  )
  axes <- c("Coefficients besides the intercept", sentence_case(rule$name))
  shown <- size_scene("The best model of each size", path$d, rule$sign * loss, axes, path$d[chosen])
  answer <- models$terms[stages[[chosen]]$model]
  working_of_stages(answer, stages, list(opening), ending, list(shown))
}

rss_model_words <- function(name) {
  if (name == "1") "the intercept alone" else name
}

rss_model_name <- function(model, terms) {
  if (any(model)) paste(terms[model], collapse = "+") else "1"
}

# A model is a logical vector over the `terms`. `fit()` gives its RSS, and its coefficients besides
# the intercept. `margins` say which terms need which, and `single` that each has one coefficient.
fitted_rss <- function(formula, data) {
  problem <- selection_problem(formula, data, stats::gaussian(), NULL, NULL)
  list(
    terms = problem$labels,
    n = problem$observed,
    margins = problem$margins,
    single = sum(is_term(problem$term)) == length(problem$labels),
    fit = function(model) {
      fit <- fit_models(problem, model, precise = TRUE)
      c(fit$deviance, fit$rank - 1)
    }
  )
}

typed_rss <- function(x, n) {
  parts <- if (is.numeric(x) && all(is.finite(x) & x >= 0) && all(validEnc(rlang::names2(x)))) {
    lapply(strsplit(rlang::names2(x), "+", fixed = TRUE), trimws)
  }
  terms <- setdiff(unlist(parts), "1")
  if (length(terms) == 0 || any(lengths(parts) == 0) || "" %in% terms) {
    stop_occam(
      "{.arg x} must be a formula, or sums of squares that are each named by their model.",
      i = 'Write them as {.code c("1" = 90, a = 50, b = 60, "a+b" = 45)}.'
    )
  }
  check_readable(length(x), 1024, "models", "select_exhaustive")
  models <- matrix(vapply(parts, function(part) terms %in% part, terms == ""), length(terms))
  names <- apply(models, 2, rss_model_name, terms)
  if (anyDuplicated(names)) {
    stop_occam("{.arg x} has the model {.val {names[duplicated(names)][1]}} twice.")
  }
  rss <- as.double(x)
  rises <- which(crossprod(models, !models) == 0 & outer(rss, rss, "<"), arr.ind = TRUE)
  if (nrow(rises)) {
    stop_occam(
      "{.val {names[rises[1, 2]]}} has a larger RSS than {.val {names[rises[1, 1]]}}, which it
       contains.",
      i = "Another term cannot make the fit worse. Check those two numbers."
    )
  }
  list(
    terms = terms,
    n = check_count(n, "n"),
    margins = matrix(FALSE, length(terms), length(terms)),
    single = TRUE,
    fit = function(model) {
      name <- rss_model_name(model, terms)
      if (!name %in% names) {
        stop_occam("The search needs the RSS of the model {.val {name}}, which is not in {.arg x}.")
      }
      c(rss[names == name], sum(model))
    }
  )
}

# A row for each column of `candidates`.
rss_rows <- function(models, candidates) {
  fits <- apply(candidates, 2, models$fit)
  new_frame(
    model = apply(candidates, 2, rss_model_name, models$terms),
    d = as.integer(fits[2, ]),
    RSS = fits[1, ]
  )
}

# The least `loss` is best, and `sign` turns it into the criterion.
rss_criterion <- function(criterion, n, full, total) {
  rule <- function(name, words, value, working, sign = 1) {
    list(
      name = name,
      words = c(words, say("Here {math('d')} counts the coefficients besides the intercept.")),
      sign = sign,
      loss = function(rows) sign * value(rows$RSS, rows$d),
      working = function(rows) working(shown_number(rows$RSS), rows$d)
    )
  }
  penalized <- function(name, price, symbol, shown) {
    formula <- paste(name, "= n log(RSS / n) +", symbol, "(d + 1)")
    rule(
      name,
      say("Leaving out a constant that all the models share, {math(formula)}."),
      function(rss, d) n * log(rss / n) + price * (d + 1),
      function(rss, d) paste0(n, " x log(", rss, " / ", n, ") + ", shown, " x ", d + 1)
    )
  }
  variance <- full$RSS / (n - full$d - 1)
  estimate <- paste0(shown_number(full$RSS), " / (", n, " - ", full$d, " - 1)")
  switch(
    criterion,
    aic = penalized("AIC", 2, "2", "2"),
    bic = penalized("BIC", log(n), "log(n)", paste0("log(", n, ")")),
    cp = rule(
      "Cp",
      say(
        "Use {math('Cp = (RSS + 2 d s^2) / n')}, with the full model's estimate of the variance:
         {sum_equals(paste('s^2 = RSS / (n - d - 1) =', estimate), variance)}."
      ),
      function(rss, d) (rss + 2 * d * variance) / n,
      function(rss, d) paste0("(", rss, " + 2 x ", d, " x ", shown_number(variance), ") / ", n)
    ),
    adjr2 = rule(
      "adjusted R2",
      say(
        "The adjusted {math('R^2 = 1 - (RSS / (n - d - 1)) / (TSS / (n - 1))')}, where TSS is the
         RSS of the intercept alone, {shown_number(total)}."
      ),
      function(rss, d) clean_difference(1, (rss / (n - d - 1)) / (total / (n - 1))),
      function(rss, d) {
        paste0("1 - (", rss, " / ", n - d - 1, ") / (", shown_number(total), " / ", n - 1, ")")
      },
      sign = -1
    )
  )
}

with_rss_criterion <- function(rows, rule) {
  rows[c("working", rule$name)] <- list(math(rule$working(rows)), rule$sign * rule$loss(rows))
  rows
}

# A stage for each size, in the order of the search.
rss_search <- function(models, direction, rule) {
  by_rss <- models$single
  count <- length(models$terms)
  model <- rep(direction == "backward", count)
  start <- rss_rows(models, cbind(model))
  words <- c(
    say("Start from {rss_model_words(start$model)}, whose RSS is {shown_number(start$RSS)}."),
    if (!by_rss) rule$words
  )
  stages <- list(list(model = model, best = start, tried = 1L, tied = FALSE, steps = list(words)))
  for (step in seq_len(count)) {
    candidates <- if (direction == "exhaustive") {
      utils::combn(count, step, function(terms) seq_len(count) %in% terms)
    } else {
      vapply(which(model == (direction == "backward")), FUN.VALUE = model, function(term) {
        replace(model, term, !model[term])
      })
    }
    candidates <- matrix(candidates, count)
    # An interaction comes with the terms that it contains.
    whole <- apply(candidates, 2, function(model) !any(models$margins[!model, model]))
    candidates <- candidates[, whole, drop = FALSE]
    rows <- rss_rows(models, candidates)
    loss <- if (by_rss) rows$RSS else rule$loss(rows)
    best <- which(near(loss, min(loss)))
    model <- candidates[, best[1]]
    move <- switch(
      direction,
      forward = "Add each remaining term in turn.",
      backward = "Drop each remaining term in turn.",
      exhaustive = say("Fit every model with {step} term{?s}.")
    )
    shown <- if (by_rss) rows[c("model", "RSS")] else with_rss_criterion(rows, rule)
    stages[[step + 1]] <- list(
      model = model,
      best = rows[best[1], ],
      tried = nrow(rows),
      tied = length(best) > 1,
      steps = numbered_steps(
        step,
        say(
          "Step {step}. {move}",
          "Keep {rss_model_words(rows$model[best[1]])}, which has the
           {if (by_rss) 'least RSS' else paste('best', rule$name)}.",
          if (length(best) > 1) "It is the first of {length(best)} that tie."
        ),
        models = shown
      )
    )
  }
  stages
}

rss_search_size <- function(count, direction, tried) {
  every <- sum_equals(paste0("2^p = 2^", count), 2^count)
  greedy <- 1 + count * (count + 1) / 2
  stepwise <- sum_equals(
    paste0("1 + p (p + 1) / 2 = 1 + (", count, " x ", count + 1, ") / 2"),
    greedy
  )
  exhaustive <- direction == "exhaustive"
  say(
    "With {math('p')} terms, a {if (exhaustive) 'full' else direction} search fits
     {if (exhaustive) every else stepwise} models, where a {if (exhaustive) 'stepwise' else 'full'}
     one fits {if (exhaustive) stepwise else every}.",
    if (tried < if (exhaustive) 2^count else greedy) {
      "An interaction needs the terms that it contains, which leaves {tried} here."
    }
  )
}
