#' Text as a matrix of terms
#'
#' Counts the terms in each document. A term is a run of letters, digits and marks,
#' with any apostrophes inside it; a Han character is a term by itself. Case and
#' Unicode's alternative spellings of a character are folded. Nothing is dropped:
#' there is no stop list and no stemming.
#'
#' TF-IDF multiplies a count by `log(documents / documents with the term)`, and then
#' scales each document to unit length. A term found in every document so weighs
#' nothing. An empty document is a row of zeros. [text_compare()] uses a smoothed formula instead.
#'
#' @param x A character vector or factor, with a document in each element.
#' @param weighting A string: `"tfidf"` or `"count"`.
#' @param ... Must be empty.
#' @return A sparse matrix of package Matrix, with documents in rows, and terms in
#'   columns in the order of their code points.
#' @concept bag of words
#' @concept document-term matrix
#' @concept TF-IDF
#' @examplesIf requireNamespace("Matrix", quietly = TRUE)
#' notes <- c("Rear bumper dented", "Windscreen cracked", "Rear light cracked")
#' text_matrix(notes, weighting = "count")
#' @export
text_matrix <- function(x, weighting = c("tfidf", "count"), ...) {
  check_dots(...)
  weighting <- check_choice(weighting, c("tfidf", "count"), "weighting")
  counts <- count_terms(as_text(x, "x"))
  weight_terms(counts, if (weighting == "tfidf") inverse_frequencies(counts))
}

holds_text <- function(x) {
  is.character(x) || is.factor(x) || (is.logical(x) && all(is.na(x)))
}

# As UTF-8.
as_text <- function(x, arg, allow_missing = FALSE) {
  check_given(x, arg, "some text")
  if (is.data.frame(x) && length(x) == 1) {
    x <- x[[1]]
  }
  if (!holds_text(x) || NCOL(x) > 1) {
    stop_argument(x, arg, "a character vector, with a document in each element")
  }
  text <- stats::setNames(as.character(x), names(x))
  if (!allow_missing && anyNA(text)) {
    stop_occam(
      "{.arg {arg}} is NA in row {which(is.na(text))[1]}.",
      i = 'Write an empty document as {.code ""}.'
    )
  }
  if (!all(utf8::utf8_valid(text), na.rm = TRUE)) {
    stop_encoding(say("Row {which(!utf8::utf8_valid(text))[1]} of `{arg}`"))
  }
  utf8::as_utf8(text)
}

# A word, which is kept, or any other character.
word_pattern <- paste0(
  "(*UTF)(\\p{Han}|(?&run)(?:'(?&run))*)|(?s:.)",
  "(?(DEFINE)(?<run>(?:(?!\\p{Han})[\\p{L}\\p{M}\\p{N}])++))"
)

fold_case <- function(text) {
  text <- utf8::utf8_normalize(text, map_compat = TRUE, map_quote = TRUE, remove_ignorable = TRUE)
  # In the same pass, a letter with a separate accent would keep its case.
  utf8::utf8_normalize(text, map_case = TRUE)
}

# The `words` of all the chunks, and how many each has.
split_words <- function(chunks) {
  chunks <- fold_case(chunks)
  marked <- gsub(word_pattern, "\\1 ", chunks, perl = TRUE)
  words <- strsplit(marked, " ", fixed = TRUE)
  owners <- rep.int(seq_along(words), lengths(words))
  words <- as.character(unlist(words))
  list(words = words[nzchar(words)], counts = tabulate(owners[nzchar(words)], length(chunks)))
}

# With `terms`, counts those alone.
count_terms <- function(text, terms = NULL) {
  slots_matrix(term_slots(text, terms), text)
}

# The `terms`, and the slots of a dgCMatrix of their counts.
term_slots <- function(text, terms = NULL) {
  chunked <- .Call(C_chunks, text, job()) %||%
    stop_occam("This text has over a billion words: use a part of it.")
  split <- split_words(chunked$chunks)
  terms <- terms %||% sort(unique(split$words), method = "radix")
  words <- match(split$words, terms)
  starts <- c(0L, cumsum(!is.na(words)))[c(0L, cumsum(split$counts)) + 1L]
  slots <- .Call(C_count_terms, chunked, starts, words[!is.na(words)], length(terms), job())
  c(slots, list(terms = terms))
}

slots_matrix <- function(slots, text) {
  need_package("Matrix", "A matrix of terms")
  terms <- slots$terms
  methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    p = slots$p,
    i = slots$i,
    x = slots$x,
    Dim = c(length(text), length(terms)),
    Dimnames = list(names(text), terms)
  )
}

inverse_frequencies <- function(counts) {
  found <- diff(counts@p)
  if (any(counts@x == 0)) {
    found <- diff(c(0, cumsum(counts@x != 0))[counts@p + 1])
  }
  ifelse(found > 0, log(nrow(counts) / found), 0)
}

# With no `idf`, the counts stay as they are.
weight_terms <- function(counts, idf) {
  if (is.null(idf)) {
    return(counts)
  }
  rows <- counts@i + 1L
  values <- counts@x * rep.int(idf, diff(counts@p))
  lengths <- sqrt(group_sums(rows, nrow(counts), values^2))
  counts@x <- values / replace(lengths, which(lengths == 0), 1)[rows]
  counts
}
