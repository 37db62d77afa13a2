#' @rdname work_knn
#' @export
work_lda <- function(query, means, covariance, prior = NULL, ...) {
  check_dots(...)
  means <- work_points(means, "fit_lda", "means", most = 10)
  query <- work_points(query, "fit_lda", "query", colnames(means), 10)
  classes <- rownames(means)
  if (length(classes) < 2 || missing(covariance)) {
    stop_occam("Give {.arg means} for at least two classes, and a {.arg covariance}.")
  }
  quadratic <- is.list(covariance) && !is.data.frame(covariance)
  covariance <- by_class(
    if (quadratic) covariance else rep(list(covariance), length(classes)),
    classes,
    "covariance"
  )
  covariance <- lapply(covariance, work_covariance, "fit_lda", ncol(means), TRUE)
  equal <- is.null(prior)
  prior <- by_class(prior %||% rep(1 / length(classes), length(classes)), classes, "prior")
  if (!is.numeric(prior) || !isTRUE(all(prior > 0) && abs(sum(prior) - 1) < 0.011)) {
    stop_occam("{.arg prior} must be positive probabilities that add up to 1.")
  }
  done <- lapply(seq_len(nrow(query)), function(i) {
    discriminant_stage(i, query[i, ], means, covariance, prior, quadratic)
  })
  formula <- if (quadratic) {
    "-(x - m)' S^-1 (x - m) / 2 - log(det S) / 2 + log(p)"
  } else {
    "x' S^-1 m - m' S^-1 m / 2 + log(p)"
  }
  opening <- say(
    "For a class with mean {math('m')}, covariance {math('S')} and prior {math('p')}, the
     discriminant of {math('x')} is {math(formula)}. It is the log of prior times density, less what
     all classes share.",
    if (equal) "The priors are equal: {sum_equals(paste('p = 1 /', length(classes)), prior[1])}."
  )
  inverses <- if (quadratic) {
    do.call(c, unname(Map(inverse_steps, covariance, list(colnames(means)), classes)))
  } else {
    inverse_steps(covariance[[1]], colnames(means))
  }
  posterior <- name_matrix(do.call(rbind, lapply(done, `[[`, "posterior")), NULL, classes)
  shown <- class_scene(query, means, covariance, prior, max.col(posterior, "first"))
  working_of_stages(posterior, done, c(list(opening), inverses), scenes = list(shown))
}

# With one variable, each class's prior times its density. With two, a contour of each density.
class_scene <- function(query, means, covariance, prior, best) {
  if (ncol(means) > 2) {
    return(NULL)
  }
  labels <- paste0("query", if (nrow(query) > 1) paste("", rownames(query)))
  if (ncol(means) == 1) {
    deviations <- sqrt(unlist(covariance))
    weighted <- function(x, j) {
      heights <- prior[j] * stats::dnorm(x, means[j], deviations[j])
      name_matrix(cbind(x, heights), NULL, c(colnames(means), "Prior times density"))
    }
    curve <- function(j) weighted(means[j] + deviations[j] * seq(-3.5, 3.5, 0.1), j)
    places <- `rownames<-`(weighted(c(means), seq_along(means)), rownames(means))
    asked <- weighted(c(query), best)
    link <- scene_part("cut", query)
    note <- "The likeliest class has the highest curve at the query."
  } else {
    angles <- seq(0, 2 * pi, length.out = 61)
    curve <- function(j) {
      t(means[j, ] + t(cbind(cos(angles), sin(angles)) %*% chol(covariance[[j]])))
    }
    places <- means
    asked <- query
    link <- center_lines(query, best, means)
    note <- "A ring is one deviation from a mean. A line joins the query to its likeliest class."
  }
  classes <- seq_len(nrow(means))
  scene(
    "The classes and the query",
    places,
    classes,
    vctrs::vec_rbind(!!!lapply(classes, function(j) scene_part("curve", curve(j), j))),
    link,
    scene_part("query", asked, label = labels),
    note = note,
    equal = ncol(means) == 2
  )
}

by_class <- function(values, classes, arg) {
  if (length(values) != length(classes)) {
    stop_occam(
      "{.arg {arg}} needs an entry for each of {length(classes)} classes, and has {length(values)}."
    )
  }
  if (setequal(names(values), classes)) values[classes] else values
}

clean_inverse <- function(s) {
  inverse <- solve(s)
  without_dust(inverse, sqrt(outer(diag(inverse), diag(inverse))))
}

# The inverse of the covariance `s` of one `class`, or with none of them all.
inverse_steps <- function(s, variables, class = NULL) {
  inverse <- name_matrix(clean_inverse(s), variables, variables)
  owner <- if (is.null(class)) "all classes" else paste("class", class)
  minor <- s[-1, -1, drop = FALSE]
  cofactor <- if (nrow(s) > 2) paste0("(", determinant_sum(minor), ")") else term(det(minor))
  first <- paste(cofactor, "/", shown_number(det(s)))
  words <- say(
    "For {owner},",
    if (nrow(s) == 1) {
      "{math('S')} is the variance {shown_number(s)}, so
       {sum_equals(paste('S^-1 =', first), inverse[1])}."
    } else {
      "{sum_equals(paste('det S =', determinant_sum(s)), det(s))}."
    },
    if (nrow(s) == 2) {
      "To invert {math('S')}, swap its diagonal, change the sign of the rest, and divide by that."
    },
    if (nrow(s) > 2) "Each entry of {math('S^-1')} is its cofactor in {math('S')} over that.",
    if (nrow(s) > 1) "The first entry is {sum_equals(first, inverse[1])}, and so on."
  )
  table <- matrix_table(inverse, paste0(math("S^-1"), if (!is.null(class)) paste(" of", class)))
  attr(table, "caption") <- paste("The inverse covariance of", owner)
  stats::setNames(list(words, table), c("", paste(c("inverse", class), collapse = "_")))
}

# The three `terms` of one class's discriminant at `x`, and the `words` that derive them.
class_terms <- function(x, mean, covariance, prior, quadratic, class) {
  by <- if (quadratic) x - mean else mean
  inverse <- clean_inverse(covariance)
  weights <- c(clean_product(inverse, by))
  form <- -clean_sum(by * weights) / 2
  terms <- if (quadratic) {
    c(form, -without_dust(determinant(covariance)$modulus, 1) / 2, log(prior))
  } else {
    c(clean_sum(x * weights), form, log(prior))
  }
  listed <- function(sums, values) paste(tuple(sums), "=", tuple(values))
  product <- listed(apply(inverse, 1, products_of, by), weights)
  half <- paste0("-(", products_of(by, weights), ") / 2")
  formulas <- if (quadratic) {
    c(
      sum_equals("x - m", listed(gaps_of(x, mean), by)),
      sum_equals("S^-1 (x - m)", product),
      sum_equals(paste("-(x - m)' S^-1 (x - m) / 2 =", half), terms[1]),
      sum_equals(sprintf("-log(det S) / 2 = -log(%s) / 2", shown_number(det(covariance))), terms[2])
    )
  } else {
    c(
      sum_equals("S^-1 m", product),
      sum_equals(paste("x' S^-1 m =", products_of(x, weights)), terms[1]),
      sum_equals(paste("-m' S^-1 m / 2 =", half), terms[2])
    )
  }
  formulas <- c(formulas, sum_equals(sprintf("log(p) = log(%s)", shown_number(prior)), terms[3]))
  opening <- say(
    "Class {class} has {sum_equals('m', tuple(mean))}, so at {sum_equals('x', tuple(x))}:"
  )
  list(terms = terms, words = as.list(c(opening, formulas)))
}

discriminant_stage <- function(number, x, means, covariance, prior, quadratic) {
  classes <- rownames(means)
  each <- lapply(seq_along(classes), function(j) {
    class_terms(x, means[j, ], covariance[[j]], prior[[j]], quadratic, classes[j])
  })
  terms <- vapply(each, `[[`, numeric(3), "terms")
  scores <- colSums(terms)
  posterior <- exp(scores - max(scores)) / sum(exp(scores - max(scores)))
  best <- classes[near(posterior, max(posterior))]
  shift <- if (abs(max(scores)) > 10) max(scores) else 0
  powers <- shown_number(exp(scores - shift))
  total <- sum(exp(scores - shift))
  added <- paste(
    sum_of(paste0("exp(", shown_number(scores - shift), ")"), 10),
    "=",
    sum_of(powers, 10)
  )
  shares <- sum_equals(paste(powers, "/", shown_number(total)), shown_number(posterior))
  steps <- numbered_steps(
    number,
    !!!do.call(c, lapply(each, `[[`, "words")),
    discriminants = new_frame(
      class = classes,
      working = math(apply(terms, 2, function(each) sum_of(term(each)))),
      discriminant = scores,
      posterior = posterior
    ),
    say(
      "A posterior is the exponential of the class's discriminant, over the sum of them all.",
      if (shift != 0) {
        "Taking {shown_number(shift)} from every discriminant changes no posterior, and keeps the
         numbers in range."
      },
      "The sum is {sum_equals(added, total)}. So the posteriors are
       {paste(shares, 'for', classes)}."
    ),
    say("At {math(tuple(x))} the likeliest class is {paste(best, collapse = ', tied with ')}.")
  )
  list(posterior = posterior, tied = length(best) > 1, steps = steps)
}
