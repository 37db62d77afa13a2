#' Latent semantic indexing
#'
#' Takes the leading singular vectors of a matrix of terms, with no centring.
#' Documents that share no word can then still be near, if their words tend to occur
#' together.
#'
#' @param x A character vector of documents, or a matrix of counts, dense or sparse,
#'   with documents in rows.
#' @param rank A whole number of dimensions. If the data has fewer, it gets those.
#' @param weighting A string: `"tfidf"` or `"count"`, as in [text_matrix()]. Give
#'   `"count"` for a matrix that is weighted already.
#' @param ... Must be empty.
#' @return A list of class `occam_lsi`: the singular values `d`, the documents'
#'   coordinates `documents` (U times D), and the terms' loadings `terms` (V). It has
#'   methods to [predict][predict.occam_lsi] and [plot][plot.occam_nmf], and
#'   [component_loadings()] lists each dimension's terms.
#' @references Deerwester, Dumais, Furnas, Landauer and Harshman (1990), Indexing by
#'   latent semantic analysis.
#' @examplesIf requireNamespace("Matrix", quietly = TRUE)
#' notes <- c(
#'   "burst pipe flooded kitchen", "kitchen floor water damage", "water leak from pipe",
#'   "car bumper dented", "car door scratched", "bumper and door replaced"
#' )
#' fit <- fit_lsi(notes, rank = 2)
#' fit
#' predict(fit, "flooded", type = "similarity", top = 3)
#' @export
fit_lsi <- function(x, rank, weighting = c("tfidf", "count"), ...) {
  check_dots(...)
  weighting <- check_choice(weighting, c("tfidf", "count"), "weighting")
  keep <- rank_rule(check_count(rank, "rank"))
  check_given(x, "x", "some text")
  # A document with no words is still one, but NA is none.
  empty <- if (anyNA(if (!is.function(x) && !isS4(x)) x)) find_empty_rows(x)
  x <- without_empty(x, empty)
  counts <- if (is_text(x)) count_terms(as_text(x, "x")) else as_counts(as_table(x, "x", TRUE), "x")
  if (nrow(counts) == 0 || ncol(counts) == 0) {
    stop_occam("{.arg x} has no words.")
  }
  idf <- if (weighting == "tfidf") inverse_frequencies(counts)
  data <- read_columns(weight_terms(counts, idf), "x", TRUE)
  check_magnitude(max(data$values@x, 0), data)
  total <- sum(data$values@x^2)
  if (total == 0) {
    stop_occam(
      "No term of {.arg x} has any weight.",
      i = 'TF-IDF gives none to a term in every document: try {.code weighting = "count"}.'
    )
  }
  result <- leading_svd(data, NULL, keep, min(dim(counts)), total)
  dimensions <- component_names(ncol(result$x), "LSI")
  fields <- list(
    d = result$d[seq_along(dimensions)],
    documents = name_matrix(result$x, data$row_names, dimensions),
    terms = name_matrix(result$rotation, data$names, dimensions)
  )
  with_empty_rows(new_fit(fields, "occam_lsi", idf = idf, total = total), empty, "documents")
}

is_text <- function(x) {
  if (is.data.frame(x) && length(x) == 1) {
    x <- x[[1]]
  }
  is.null(dim(x)) && holds_text(x)
}

# A table of counts as a dgCMatrix.
as_counts <- function(data, arg, allow_missing = FALSE) {
  need_package("Matrix", "A matrix of terms")
  if (any(data$sizes > 0)) {
    stop_occam(
      "Column {.field {column_label(data, which(data$sizes > 0)[1])}} of {.arg {arg}} is text.",
      i = "Give one vector of text, or a table of counts."
    )
  }
  check_complete(data, arg, allow_missing)
  check_not_negative(data, arg, "LSI")
  counts <- if (isS4(data$values)) {
    data$values
  } else {
    sparse_table(feature_matrix(NULL, data), arg, TRUE)$values
  }
  dimnames(counts) <- list(data$row_names, data$names)
  counts
}

#' Fold in new documents, and search
#'
#' Weights new documents as the training ones were, and projects them on the same
#' dimensions. Unknown words are ignored. A document with no known word is at the
#' origin, and has similarity 0 to all, with a warning.
#'
#' @param object,x A result of [fit_lsi()].
#' @param newdata A character vector, a matrix of counts with the training columns,
#'   or `NULL` for the training documents.
#' @param type A string: `"scores"` for coordinates, or `"similarity"` for the cosine
#'   with each training document.
#' @param top With `"similarity"`, a whole number: list that many best documents for
#'   each query.
#' @param matrix A string: `"terms"` or `"documents"`.
#' @param data A data frame with a row for each training document, or `NULL`.
#' @param ... Must be empty.
#' @return `predict()` gives a matrix with a row for each new document, or with `top`
#'   a data frame of `query`, `rank`, `document` and `similarity`. `tidy()` gives a
#'   tibble with a row for each entry of `matrix`, `glance()` one row, and `augment()`
#'   the data with the coordinates added.
#' @examplesIf requireNamespace("Matrix", quietly = TRUE)
#' fit <- fit_lsi(c(a = "hail dented roof", b = "hail storm", c = "stolen car"), rank = 2)
#' predict(fit, "storm")
#' predict(fit, "storm", type = "similarity")
#' @export
predict.occam_lsi <- function(
  object,
  newdata = NULL,
  type = c("scores", "similarity"),
  top = NULL,
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("scores", "similarity"), "type")
  if (type == "scores" && !is.null(top)) {
    stop_occam('{.arg top} goes with {.code type = "similarity"}.')
  }
  if (is.null(newdata) || type == "similarity") {
    check_has_rows(object)
  }
  scores <- if (is.null(newdata)) object$documents else fold_in(object, newdata)
  if (type == "scores") {
    return(scores)
  }
  unknown <- which(rowSums(scores != 0) == 0)
  if (length(unknown) && !is.null(newdata)) {
    warn_occam(
      "Row {unknown[1]} of {.arg newdata} has no word that the fit knows and gives weight to, so
       it is similar to no document."
    )
  }
  # What is left of a document outside these dimensions is rounding, and has no direction.
  unit <- function(x) {
    lengths <- sqrt(rowSums(x^2))
    x / ifelse(lengths > 1e-10 * max(object$d) / sqrt(nrow(object$documents)), lengths, Inf)
  }
  documents <- t(unit(object$documents))
  cosines <- function(rows) {
    check_distances_fit(length(rows), ncol(documents))
    .Call(C_project, read_columns(unit(scores[rows, , drop = FALSE]), "newdata"), documents, job())
  }
  if (is.null(top)) {
    return(name_matrix(cosines(seq_len(nrow(scores))), rownames(scores), colnames(documents)))
  }
  best_documents(cosines, scores, documents, min(check_count(top, "top"), ncol(documents)))
}

best_documents <- function(cosines, scores, documents, top) {
  found <- lapply(row_blocks(nrow(scores), 2^22 / ncol(documents)), function(rows) {
    apply(cosines(rows), 1, function(row) {
      best <- order(-row)[seq_len(top)]
      rbind(replace(best, is.na(row[best]), NA), row[best])
    })
  })
  found <- matrix(as.double(unlist(found)), 2)
  new_frame(
    query = rep(rownames(scores) %||% seq_len(nrow(scores)), each = top),
    rank = rep(seq_len(top), nrow(scores)),
    document = (colnames(documents) %||% seq_len(ncol(documents)))[found[1, ]],
    similarity = found[2, ]
  )
}

fold_in <- function(fit, newdata) {
  terms <- rownames(fit$terms)
  if (is_text(newdata)) {
    terms %||%
      stop_occam("This fit's terms have no names, so {.arg newdata} must be a matrix of counts.")
    text <- as_text(newdata, "newdata", allow_missing = TRUE)
    counts <- count_terms(text, terms)
    gaps <- is.na(text)
  } else {
    counts <- as_counts(
      match_table(numeric_columns(nrow(fit$terms), terms), newdata, sparse = TRUE),
      "newdata",
      TRUE
    )
    gaps <- counts@i[is.na(counts@x)] + 1L
  }
  data <- read_columns(weight_terms(counts, state_of(fit)$idf), "newdata", TRUE)
  scores <- .Call(C_project, data, fit$terms, job())
  scores[gaps, ] <- NA
  name_matrix(scores, data$row_names, colnames(fit$terms))
}

#' @rdname predict.occam_lsi
#' @export
tidy.occam_lsi <- function(x, matrix = c("terms", "documents"), ...) {
  check_dots(...)
  matrix <- check_choice(matrix, c("terms", "documents"), "matrix")
  long_matrix(if (matrix == "terms") x$terms else predict(x), sub("s$", "", matrix), "component")
}

#' @rdname predict.occam_lsi
#' @export
glance.occam_lsi <- function(x, ...) {
  check_dots(...)
  as_tidy(list(
    nobs = row_count(x, "documents"),
    terms = nrow(x$terms),
    rank = length(x$d),
    explained = sum(x$d^2) / state_of(x)$total
  ))
}

#' @rdname predict.occam_lsi
#' @export
augment.occam_lsi <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  data <- newdata %||% data
  augment_scores(predict(x, newdata), if (is.character(data)) data.frame(text = data) else data)
}

# "pipe, water, -car": a minus sign marks the far end of the dimension.
top_terms <- function(loadings, names, width) {
  top <- utils::head(order(-abs(loadings)), 12)
  top <- top[abs(loadings[top]) >= 0.05 * abs(loadings[top[1]])]
  fitting_terms(paste0(ifelse(loadings[top] < 0, "-", ""), short_names(names[top], 20)), width)
}

#' @export
report_of.occam_lsi <- function(x, brief) {
  weighting <- if (is.null(state_of(x)$idf)) "count" else "TF-IDF"
  new_report(
    description = say(
      "Latent semantic index of {row_count(x, 'documents')} document{?s} (rows) and
      {nrow(x$terms)} term{?s}, weighted by {weighting}, in {length(x$d)} dimension{?s}."
    ),
    dimensions = component_table(x, brief, top_terms, "top terms")
  )
}

#' @rdname plot.occam_nmf
#' @export
plot.occam_lsi <- function(x, choices = NULL, ...) {
  show_figure(loading_grid(x$terms, choices, "Top terms of each dimension"), ...)
}

#' @rdname plot.occam_nmf
#' @export
biplot.occam_lsi <- function(x, choices = 1:2, color = NULL, arrows = 10, ...) {
  show_view(component_view(x, choices, arrows, predict), "Documents and terms", ..., color = color)
}
