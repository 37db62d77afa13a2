text_measures <- c("matching_words", "tfidf_cosine", "levenshtein", "embedding_distance")

#' Compare pairs of texts
#'
#' Words are those of [text_matrix()]. A pair with an `NA` gets `NA`.
#'
#' * `matching_words`: the number of distinct words in both.
#' * `tfidf_cosine`: 1 less the cosine between their TF-IDF vectors. A count is multiplied by
#'   `1 + log((1 + texts) / (1 + texts with the word))`, over all of `a` and `b`, so that no word
#'   weighs nothing. That is not the formula of [text_matrix()], under which two equal texts alone
#'   would have no weight at all. Two empty texts are 0 apart, and an empty one is 1 from any other.
#' * `levenshtein`: the fewest insertions, deletions and replacements of code points, once accents
#'   are composed. Case counts.
#' * `embedding_distance`: the Euclidean distance between the means of their known words' vectors.
#'   A text with no known word is at the origin.
#'
#' @param a,b Character vectors of the same length, or one of length 1.
#' @param measures A character vector of the measures below. By default all that can be computed.
#' @param embeddings A matrix with a row for each word, named by it, such as word2vec's or GloVe's;
#'   or a result of [fit_lsi()].
#' @param ... Must be empty.
#' @return A data frame with a row for each pair, and a column for each measure.
#' @concept Levenshtein edit distance
#' @concept cosine similarity
#' @examples
#' text_compare(c("rear bumper dented", "hail damage"), c("dent in rear bumper", "theft"))
#' @export
text_compare <- function(a, b, measures = NULL, embeddings = NULL, ...) {
  check_dots(...)
  if (missing(a) || missing(b)) {
    stop_occam("Give both {.arg a} and {.arg b}.")
  }
  measures <- measures %||% text_measures[c(TRUE, TRUE, TRUE, !is.null(embeddings))]
  measures <- unique(vapply(
    measures,
    check_choice,
    "",
    text_measures,
    "measures",
    USE.NAMES = FALSE
  ))
  if ("embedding_distance" %in% measures && is.null(embeddings)) {
    stop_occam("{.val embedding_distance} needs {.arg embeddings}.")
  }
  compare_texts(a, b, measures, as_embeddings(embeddings))
}

as_embeddings <- function(embeddings) {
  if (is.null(embeddings)) {
    return(NULL)
  }
  if (inherits(embeddings, "occam_lsi")) {
    embeddings <- embeddings$terms
  }
  if (
    !is.matrix(embeddings) ||
      !is.numeric(embeddings) ||
      is.null(rownames(embeddings)) ||
      !all(is.finite(embeddings))
  ) {
    stop_argument(embeddings, "embeddings", "a matrix of finite numbers with words as row names")
  }
  rownames(embeddings) <- fold_case(as_text(rownames(embeddings), "embeddings"))
  embeddings
}

compare_texts <- function(a, b, measures, embeddings, frequencies = NULL) {
  # Edit distances check only the text that is not ASCII.
  read <- function(x, arg) {
    if (is.character(x) && is.null(dim(x)) && identical(measures, "levenshtein")) {
      x
    } else {
      as_text(x, arg, TRUE)
    }
  }
  a <- read(a, "a")
  b <- read(b, "b")
  pairs <- if (length(a) == 1) length(b) else length(a)
  if (!length(b) %in% c(1, pairs)) {
    stop_occam(
      "{.arg a} has {length(a)} texts, and {.arg b} has {length(b)}.",
      i = "Give the same number, or one."
    )
  }
  if (length(a) != pairs) {
    a <- rep(a, pairs)
  }
  if (length(b) != pairs) {
    b <- rep(b, pairs)
  }
  out <- list(levenshtein = if ("levenshtein" %in% measures) edit_distances(a, b))
  if (any(measures != "levenshtein")) {
    gaps <- is.na(a) | is.na(b)
    texts <- replace(c(a, b), is.na(c(a, b)), "")
    by_words <- compare_words(
      unname(texts),
      pairs,
      frequencies,
      if ("embedding_distance" %in% measures) embeddings
    )
    out <- c(out, lapply(by_words, replace, gaps, NA))
  }
  frame_of(out[measures], n = pairs)
}

edit_distances <- function(a, b) {
  distances <- .Call(C_levenshtein, a, b, 0L, job())
  wide <- if (anyNA(distances)) which(is.na(distances) & !is.na(a) & !is.na(b))
  if (length(wide)) {
    texts <- c(as_text(a, "a", TRUE)[wide], as_text(b, "b", TRUE)[wide])
    points <- lapply(unname(utf8::utf8_normalize(texts)), utf8ToInt)
    alphabet <- unique(unlist(points))
    letters <- split(
      match(unlist(points), alphabet) - 1L,
      as_cluster_factor(rep(seq_along(points), lengths(points)), length(points))
    )
    distances[wide] <- .Call(
      C_levenshtein,
      letters[seq_along(wide)],
      letters[-seq_along(wide)],
      length(alphabet),
      job()
    )
  }
  distances
}

# `texts` has the first of each pair, and then the second.
compare_words <- function(texts, pairs, frequencies, embeddings) {
  slots <- term_slots(texts)
  found <- if (is.null(frequencies)) {
    diff(slots$p)
  } else {
    c(frequencies$found, 0)[match(slots$terms, frequencies$terms, length(frequencies$terms) + 1)]
  }
  overlaps <- .Call(
    C_pair_overlaps,
    slots,
    1 + log((1 + frequencies$documents %||% length(texts)) / (1 + found)),
    pairs
  )
  first <- seq_len(pairs)
  squares <- list(overlaps$squares[first], overlaps$squares[pairs + first])
  cosine <- overlaps$products / sqrt(squares[[1]] * squares[[2]])
  empty <- which(is.nan(cosine))
  cosine[empty] <- squares[[1]][empty] == squares[[2]][empty]
  out <- list(matching_words = overlaps$shared, tfidf_cosine = pmax(1 - cosine, 0))
  if (!is.null(embeddings)) {
    rows <- match(c(slots$terms, NA), rownames(embeddings))
    vectors <- cbind(embeddings[rows, , drop = FALSE], 1)
    vectors[is.na(rows), ] <- 0
    # An empty last column keeps the matrix from having none.
    counts <- slots_matrix(
      c(slots[c("i", "x")], list(p = c(slots$p, length(slots$i)), terms = c(slots$terms, ""))),
      texts
    )
    sums <- .Call(C_project, read_columns(counts, "a", TRUE), vectors, job())
    means <- sums[, -ncol(sums), drop = FALSE] / pmax(sums[, ncol(sums)], 1)
    out$embedding_distance <- sqrt(rowSums(
      (means[first, , drop = FALSE] - means[pairs + first, , drop = FALSE])^2
    ))
  }
  out
}
