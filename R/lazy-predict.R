# The lazy table `newdata` with columns added. `scores` are computed from the encoder's columns,
# and the new columns from those, by the named SQL in `added`. An incomplete row gets NULL.
lazy_predict <- function(encoder, newdata, scores, added) {
  source <- lazy_source(newdata)
  given <- names(source$first)
  positions <- match_columns(encoder, list(names = given, kinds = given), "newdata")
  inputs <- vapply(seq_along(positions), FUN.VALUE = "", function(j) {
    name <- given[positions[j]]
    if (encoder$sizes[j] == 0) {
      check_same_kind(lazy_kind(name, source), encoder$kinds[j], name, "newdata")
      return(sql_finite(sql_double(source, name)))
    }
    levels <- encoder$levels[[j]]
    values <- lazy_distinct(source, name)
    # The query may run when the table has other rows.
    if (is.character(values) || is.factor(values)) {
      values <- union(as.character(values), levels)
    }
    code_sql(source, name, values, match_codes(values, name, levels))
  })
  # The user's columns travel under names that cannot clash with those used here.
  kept <- paste0("u", seq_along(given))
  columns <- sprintf("c%d", seq_along(inputs))
  source <- select_from(source, paste(c(sql_name(source, given), inputs), "AS", c(kept, columns)))
  names <- c(given, sql_new_names(source, names(added), given))
  query <- select_text(
    with_scores(source, scores),
    paste(
      c(kept, sprintf("CASE WHEN %s IS NOT NULL THEN %s END", sql_sum(columns), added)),
      "AS",
      sql_name(source, names)
    )
  )
  dplyr::tbl(source$con, dbplyr::sql(query))
}

# Engines ignore the case of a name, and Spark reads a dot as the start of a field.
sql_new_names <- function(source, names, given) {
  if (is_spark(source)) {
    names <- gsub("[.`]", "_", names)
  }
  folded <- tolower(names)
  distinct <- make.unique(c(tolower(given), folded), sep = "_")[-seq_along(given)]
  paste0(names, substring(distinct, nchar(folded) + 1))
}

check_lazy_type <- function(type, types) {
  if (!type %in% types) {
    stop_occam("In a database, {.arg type} can only be {.or {.val {types}}}.")
  }
}

lazy_scores <- function(encoder, newdata, loadings, names, offsets = 0) {
  if (anyNA(encoder$center)) {
    stop_lazy("newdata")
  }
  scores <- mapply(linear_sql, list(encoder), matrix_columns(loadings), -offsets)
  lazy_predict(encoder, newdata, scores, stats::setNames(paste0("s", seq_along(names)), names))
}

lazy_clusters <- function(state, newdata, type) {
  check_lazy_type(type, "cluster")
  lazy_predict(
    state$encoder,
    newdata,
    center_scores(state$encoder, state$centers),
    c(cluster = least_sql(seq_len(nrow(state$centers))))
  )
}

lazy_classes <- function(fit, newdata, type, cutoff) {
  state <- state_of(fit)
  if (!is.null(state$design)) {
    stop_lazy("newdata")
  }
  if (type == "scores") {
    return(lazy_scores(
      state$encoder,
      newdata,
      state$scores$map,
      colnames(fit$scaling),
      state$scores$center
    ))
  }
  model <- state$model
  # Minus the logarithm of each posterior, but for a term that they share.
  scores <- vapply(seq_along(fit$lev), FUN.VALUE = "", function(class) {
    own <- (class - 1) * model$rank + seq_len(model$rank)
    constant <- min(-model$constants[class], 1e300)
    if (is.null(model$offsets)) {
      return(linear_sql(state$encoder, -model$transforms[, own], constant))
    }
    gaps <- vapply(
      own,
      function(j) linear_sql(state$encoder, model$transforms[, j], -model$offsets[j]),
      ""
    )
    sql_sum(c(sql_number(constant), sprintf("POWER(%s, 2) / 2", gaps)))
  })
  odds <- sprintf(
    "EXP(CASE WHEN s%1$d - least_score > 700 THEN -700 ELSE least_score - s%1$d END)",
    seq_along(scores)
  )
  prob <- stats::setNames(paste(odds, "/", sql_sum(odds)), paste0("prob_", fit$lev))
  classes <- sql_value(list(con = dbplyr::remote_con(newdata)), fit$lev)
  added <- if (type == "prob") {
    prob
  } else if (is.null(cutoff)) {
    c(class = least_sql(classes))
  } else {
    check_cutoff(cutoff, length(classes))
    c(class = sql_case("", paste(prob[2], c("<=", ">"), sql_number(cutoff)), classes))
  }
  lazy_predict(state$encoder, newdata, scores, added)
}
