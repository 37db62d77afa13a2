# Classes and their probabilities, for new rows in a database.

# Beyond this gap in log-odds, exp() underflows, which some engines treat as an error.
largest_log_odds <- 700

#' @export
predict_discriminant.tbl_lazy <- function(newdata, fit, type, cutoff) {
  state <- state_of(fit)
  if (!is.null(state$design)) {
    check_in_memory(newdata, "newdata")
  }
  if (type == "scores") {
    return(linear_table(
      newdata,
      state$encoder,
      state$scores$map,
      -state$scores$center,
      colnames(fit$scaling)
    ))
  }
  query <- encoded_query(newdata, state$encoder)
  query <- with_scores(query, class_scores(query, state$encoder, state$model))
  gaps <- translate(query, ~ query$scores - query$least)
  odds <- translate(
    query,
    ~ exp(-case_when(gaps > largest_log_odds ~ largest_log_odds, TRUE ~ gaps))
  )
  total <- sql_sum(odds)
  prob <- stats::setNames(translate(query, ~ odds / total), paste0("prob_", fit$lev))
  classes <- sql_text(query, fit$lev)
  added <- if (type == "prob") {
    prob
  } else if (is.null(cutoff)) {
    c(class = sql_best(query, classes))
  } else {
    cutoff <- check_cutoff(cutoff, length(classes))
    c(class = translate(query, ~ case_when(prob[2] > cutoff ~ classes[2], TRUE ~ classes[1])))
  }
  scored_table(query, added)
}

# Minus the logarithm of each posterior, but for a term that they share.
class_scores <- function(query, encoder, model) {
  constants <- pmin(-model$constants, largest_number)
  if (is.null(model$offsets)) {
    return(sql_linear(query, encoder, -model$transforms, constants))
  }
  gaps <- sql_linear(query, encoder, model$transforms, -model$offsets)
  halves <- matrix(translate(query, ~ gaps^2L / 2), model$rank)
  apply(rbind(sql_numbers(query, constants), halves), 2, sql_sum)
}
