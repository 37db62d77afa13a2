#' Prices from a rating table
#'
#' Multiplies the base rate, each row's relativities and its exposure. Unless you have changed the
#' relativities, that is the model's own prediction.
#'
#' @param object A result of [rating_table()].
#' @param newdata A data frame of raw rows, or such a table in a database.
#' @inheritParams predict.occam_glm
#' @return A numeric vector, with `NA` for a row that the table cannot price. For a table in a
#'   database, that table with the column `fitted` added.
#' @examples
#' model <- fit_glm(claim_count ~ region + cover, policies, poisson, exposure = "exposure")
#' table <- rating_table(model, policies)
#' table$relativity <- round(table$relativity, 2)
#' predict(table, data.frame(region = "city", cover = "full"), exposure = 1)
#' @export
predict.occam_rating_table <- function(
  object,
  newdata,
  type = c("response", "link"),
  exposure = NULL,
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("response", "link"), "type")
  table <- as_any_table(newdata, "newdata")
  state <- pricing_state(object, table, exposure)
  if (is_lazy(newdata)) {
    query <- predicted_query(planned_query(table, state$plan$steps), state, type, exposure)
    return(as_lazy_table(query, c(table$sql, fitted = query$added)))
  }
  rows <- table$first
  timed <- intersect(state$plan$timed, names(rows))
  rows[timed] <- lapply(rows[timed], in_years)
  predict_glm(planned_rows(rows, state$plan$steps), state, type, exposure)
}

# The state of a GLM whose design has each term's `effects`, by cell, from the relativities as they
# now stand. The first is the base's.
pricing_state <- function(object, table, exposure = NULL) {
  state <- state_of(list(occam = attr(object, "occam")))
  needed <- setdiff(state$plan$needed, if (!is.null(exposure)) state$exposure$name)
  check_has_columns(table$first, needed)
  cells <- state$design$cells
  effects <- log(listed_relativities(object, cells)) - cells$bend
  sizes <- c(1, vapply(state$design$terms, function(axes) prod(vapply(axes, axis_size, 0L)), 0))
  state$design$effects <- lapply(seq_along(sizes), function(place) {
    own <- cells$place == place
    replace(numeric(sizes[place]), cells$cell[own], effects[own])
  })
  state
}

listed_relativities <- function(object, cells) {
  keys <- .subset(object, c("term", "level"))
  rows <- if (is.character(keys$term) && is.character(keys$level)) {
    vctrs::vec_match(cells[c("term", "level")], frame_of(keys))
  }
  values <- object$relativity[rows]
  if (length(values) == 0 || anyNA(rows) || !is.numeric(values) || any(values <= 0, na.rm = TRUE)) {
    stop_occam(
      "This rating table has lost a row or a name, or has a relativity that is not above 0.",
      i = "Change only the numbers in {.field relativity}."
    )
  }
  values
}

# Whether the table has a price for an unseen level of an axis. If not, that level is warned of.
prices_unseen <- function(axis, design) {
  alone <- Position(function(axes) identical(term_title(axes), axis$title), design$terms)
  !is.na(design$effects[[alone + 1]][axis_size(axis) - 1])
}

# The distinct `axes` of the terms, whether each prices `unseen` levels, and which go `by_term`.
distinct_axes <- function(design) {
  axes <- as.list(unlist(design$terms, FALSE))
  ids <- as.vector(vctrs::vec_group_id(lapply(axes, `[`, c("column", "cuts"))))
  axes <- axes[!duplicated(ids)]
  list(
    axes = axes,
    unseen = vapply(axes, prices_unseen, TRUE, design),
    by_term = unname(split(ids, rep(seq_along(design$terms), lengths(design$terms))))
  )
}

#' @export
model_frame.occam_rated <- function(state, newdata) {
  newdata
}

#' @export
linear_predictor.occam_rated <- function(state, frame) {
  design <- state$design
  own <- distinct_axes(design)
  codes <- Map(
    function(axis, unseen) axis_codes(axis, frame[[axis$column]], unseen),
    own$axes,
    own$unseen
  )
  eta <- rep(design$effects[[1]], nrow(frame))
  for (i in seq_along(design$terms)) {
    cell <- cell_codes(codes[own$by_term[[i]]], vapply(design$terms[[i]], axis_size, 0L))
    eta <- eta + design$effects[[i + 1]][cell]
  }
  if (!is.null(design$curve)) {
    inputs <- expecting_unseen(model_frame(design$curve, frame))
    eta <- eta + linear_predictor(design$curve, inputs)
  }
  stats::setNames(eta, if (.row_names_info(frame) > 0) rownames(frame))
}

#' @export
with_predictor.occam_rated <- function(state, query) {
  design <- state$design
  own <- distinct_axes(design)
  query <- with_axis_codes(query, own$axes, own$unseen)
  terms <- vapply(seq_along(design$terms), FUN.VALUE = "", function(i) {
    cell <- sql_cell(query$added[own$by_term[[i]]], vapply(design$terms[[i]], axis_size, 0L))
    effects <- sql_values(query, design$effects[[i + 1]])
    sql_lookup(query, cell, seq_along(effects), effects)
  })
  if (!is.null(design$curve)) {
    query <- expecting_unseen(with_predictor(design$curve, query))
    terms <- c(terms, query$added)
  }
  with_columns(query, sql_sum(c(sql_numbers(query, design$effects[[1]]), terms)))
}
