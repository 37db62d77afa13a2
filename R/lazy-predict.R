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
      return(sql_double(source, name))
    }
    values <- lazy_distinct(source, name)
    found <- match_levels(
      raw_table(list(values), name, length(values), NULL),
      1,
      encoder$levels[[j]],
      FALSE
    )
    if (length(found$unseen)) {
      warn_unseen("newdata", found$unseen)
    }
    code_sql(source, name, values, found$codes)
  })
  # The user's columns travel under names that cannot clash with those used here.
  kept <- paste0("u", seq_along(given))
  columns <- paste0("c", seq_along(inputs))
  source <- select_from(source, paste(c(sql_name(source, given), inputs), "AS", c(kept, columns)))
  names <- make.unique(c(given, names(added)), sep = "_")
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
