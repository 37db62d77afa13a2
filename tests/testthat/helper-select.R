# A random rating problem: factors, weights, an offset, and some terms that do not matter.
rating_problem <- function(seed, rows = 250) {
  withr::local_seed(seed)
  data <- data.frame(
    a = rnorm(rows),
    b = runif(rows, 1, 9),
    f = sample(c("p", "q", "r", "s"), rows, TRUE),
    g = factor(sample(3, rows, TRUE)),
    flag = runif(rows) < 0.4,
    expo = runif(rows, 0.3, 1),
    w = sample(3, rows, TRUE)
  )
  data$c <- data$a + rnorm(rows)
  eta <- with(data, 0.3 * a + 0.2 * c * flag + 0.3 * (f == "q") + 0.05 * b * (seed %% 2))
  families <- list(
    gaussian(),
    poisson(),
    binomial(),
    Gamma("log"),
    binomial("cloglog"),
    binomial("probit"),
    gaussian("log"),
    poisson("sqrt"),
    Gamma(),
    inverse.gaussian("log"),
    binomial("cauchit")
  )
  family <- families[[(seed - 1) %% length(families) + 1]]
  data$y <- switch(
    family$family,
    gaussian = exp(eta + 2) + rnorm(rows),
    poisson = rpois(rows, exp(eta + 2) * data$expo),
    binomial = rbinom(rows, 1, plogis(2 * eta)),
    rgamma(rows, 8, 8) * exp(eta / 3)
  )
  formula <- if (seed %% 3) y ~ a + log(b) + f + g + flag + c else y ~ a * f + f * g + c * flag
  if (family$link == "log") {
    formula <- update(formula, ~ . + offset(log(expo)))
  }
  environment(formula) <- environment()
  data$y <- abs(data$y)
  list(formula = formula, data = data, family = family)
}

base_glm <- function(problem, labels) {
  offset <- if (problem$family$link == "log") "offset(log(expo))"
  arguments <- list(
    reformulate(c("1", labels, offset), "y"),
    problem$family,
    problem$data,
    problem$data$w
  )
  suppressWarnings(do.call(glm, c(arguments, list(control = list(epsilon = 1e-12, maxit = 200)))))
}

sorted_terms <- function(labels) {
  sort(vapply(
    strsplit(as.character(labels), ":"),
    function(parts) paste(sort(parts), collapse = ":"),
    ""
  ))
}

# By default glmnet stops well short of the minimum. Its newer versions take the limit in a list.
converged_glmnet <- function(...) {
  limit <- list(thresh = 1e-14)
  listed <- "control" %in% names(formals(glmnet::glmnet))
  do.call(glmnet::cv.glmnet, c(list(...), if (listed) list(control = limit) else limit))
}
