#' Work through the comparison of two texts
#'
#' Finds each measure of [text_compare()], which defines them: the words in both texts, 1 less the
#' cosine between their TF-IDF vectors, and Levenshtein's distance, with its table and its edits.
#'
#' @param a,b Strings of 1 to 50 characters.
#' @inheritParams text_compare
#' @return A [working][workings]. Its `answer` is the data frame that [text_compare()] gives.
#' @examples
#' work_text("hail dent", "dent on dent")
#' work_text("kitten", "sitting")$tables$edits
#' @export
work_text <- function(a, b, embeddings = NULL, ...) {
  check_dots(...)
  texts <- c(one_short_text(a, "a"), one_short_text(b, "b"))
  answer <- text_compare(texts[1], texts[2], embeddings = embeddings)
  distance <- without_dust(answer$tfidf_cosine, 1)
  slots <- term_slots(texts)
  counts <- matrix(0, 2, length(slots$terms), dimnames = list(NULL, slots$terms))
  counts[cbind(slots$i + 1, rep(seq_along(slots$terms), diff(slots$p)))] <- slots$x
  if (any(rowSums(counts) == 0)) {
    stop_occam("{.arg {c('a', 'b')[rowSums(counts) == 0][1]}} has no word in it.")
  }
  steps <- c(
    tfidf_steps(counts, distance),
    levenshtein_steps(texts),
    if (!is.null(embeddings)) {
      word_vector_steps(counts, as_embeddings(embeddings), answer$embedding_distance)
    },
    list(measures = replace(answer, "tfidf_cosine", distance))
  )
  new_working(answer, steps)
}

one_short_text <- function(text, arg) {
  text <- as_text(text, arg)
  if (length(text) != 1) {
    stop_occam(
      "{.arg {arg}} must be one text, and has {length(text)}.",
      i = "Use {.fn text_compare} for many pairs."
    )
  }
  text <- utf8::utf8_normalize(unname(text))
  check_readable(nchar(text), 50, "characters", "text_compare")
  text
}

tfidf_steps <- function(counts, distance) {
  shared <- colSums(counts > 0) == 2
  idf <- 1 + log(3 / (2 + shared))
  weights <- t(counts) * idf
  product <- sum(weights[, 1] * weights[, 2])
  products <- paste(shown_number(weights[shared, 1]), "x", shown_number(weights[shared, 2]))
  sizes <- sqrt(colSums(weights^2))
  size_of <- function(j) {
    sum_equals(paste0("sqrt(", sum_of(squares_of(weights[counts[j, ] > 0, j])), ")"), sizes[j])
  }
  cosine <- paste0(shown_number(product), " / (", paste(shown_number(sizes), collapse = " x "), ")")
  list(
    say(
      "Split the texts into words, without case or punctuation.",
      if (any(shared)) {
        "They have {sum(shared)} matching word{?s}: {toString(colnames(counts)[shared])}."
      } else {
        "They have no matching word."
      }
    ),
    say(
      "A word's TF-IDF weight is its count times its IDF. If m of the N texts have the word, its IDF
       is {math('1 + log((1 + N) / (1 + m))')}. That is {math('1 + log(3 / 3) = 1')} for a word in
       both, and {sum_equals('1 + log(3 / 2)', 1 + log(3 / 2))} for a word in one."
    ),
    words = new_frame(
      word = colnames(counts),
      `count in a` = counts[1, ],
      `count in b` = counts[2, ],
      IDF = idf,
      `weight in a` = weights[, 1],
      `weight in b` = weights[, 2]
    ),
    say(
      "Only matching words add to the product of the two vectors, which is
       {if (any(shared)) sum_equals(sum_of(products), product) else 0}. Their lengths are
       {size_of(1)} and {size_of(2)}."
    ),
    say(
      "The cosine is the product over both lengths: {sum_equals(cosine, product / prod(sizes))}. As
       a distance it is {sum_equals(paste('1 -', shown_number(product / prod(sizes))), distance)}."
    )
  )
}

# Entry [i + 1, j + 1] is the distance from the first i letters of `a` to the first j of `b`.
levenshtein_table <- function(a, b) {
  table <- outer(0:length(a), 0:length(b), "+")
  for (i in seq_along(a)) {
    for (j in seq_along(b)) {
      table[i + 1, j + 1] <- min(
        table[i, j + 1] + 1L,
        table[i + 1, j] + 1L,
        table[i, j] + (a[i] != b[j])
      )
    }
  }
  table
}

# One shortest list of edits. They are made from the end, so that no position moves.
levenshtein_edits <- function(table, a, b) {
  i <- length(a)
  j <- length(b)
  edits <- list()
  quoted <- function(letter) encodeString(letter, quote = '"')
  while (table[i + 1, j + 1] > 0) {
    here <- table[i + 1, j + 1]
    if (i > 0 && j > 0 && here == table[i, j] + (a[i] != b[j])) {
      edit <- if (a[i] != b[j]) paste("replace", quoted(a[i]), "with", quoted(b[j]))
      i <- i - 1
      j <- j - 1
    } else if (i > 0 && here == table[i, j + 1] + 1) {
      edit <- paste("delete", quoted(a[i]))
      i <- i - 1
    } else {
      edit <- paste("insert", quoted(b[j]))
      j <- j - 1
    }
    if (!is.null(edit)) {
      text <- paste(c(a[seq_len(i)], b[seq_along(b) > j]), collapse = "")
      edits <- c(edits, list(new_frame(edit = edit, gives = quoted(text))))
    }
  }
  if (length(edits)) vctrs::vec_rbind(!!!edits)
}

levenshtein_steps <- function(texts) {
  letters <- strsplit(texts, "")
  a <- letters[[1]]
  b <- letters[[2]]
  table <- levenshtein_table(a, b)
  i <- length(a)
  j <- length(b)
  distance <- table[i + 1, j + 1]
  corner <- paste0(
    "min(",
    toString(paste(c(table[i, j + 1], table[i + 1, j], table[i, j]), "+", c(1, 1, a[i] != b[j]))),
    ")"
  )
  visible <- function(letters) c("start", sub("\\s", "_", letters))
  columns <- c(list(visible(a)), lapply(seq_len(j + 1), function(column) table[, column]))
  list(
    c(
      "Levenshtein's distance counts the fewest insertions, deletions and replacements of letters.",
      "Each cell is the distance from a as far as its row, to b as far as its column. It is the",
      "least of the cell above plus 1, the cell to the left plus 1, and the cell above and to the",
      "left plus 1, or plus 0 if the two letters match. The first row and column count up from 0.",
      if (any(grepl("\\s", texts))) "A space is shown as _."
    ),
    edit_distances = frame_of(stats::setNames(columns, c("letter", visible(b)))),
    say(
      "The distance is the last cell: {sum_equals(corner, distance)}.",
      if (distance > 0) "Tracing back from there gives one shortest way from a to b."
    ),
    edits = levenshtein_edits(table, a, b)
  )
}

word_vector_steps <- function(counts, embeddings, distance) {
  check_readable(ncol(embeddings), 10, "dimensions", "text_compare")
  known <- intersect(colnames(counts), rownames(embeddings))
  vectors <- embeddings[known, , drop = FALSE]
  words <- lapply(1:2, function(i) vectors[rep(seq_along(known), counts[i, known]), , drop = FALSE])
  means <- lapply(words, function(rows) colSums(rows) / max(nrow(rows), 1))
  mean_words <- function(i) {
    if (nrow(words[[i]]) == 0) {
      return("the origin, as none of its words has a vector")
    }
    sum <- sum_of(apply(words[[i]], 1, tuple))
    math(paste0("(", sum, ") / ", nrow(words[[i]]), " = ", tuple(means[[i]])))
  }
  list(say(
    "A text's vector is the mean of those of its known words. For a it is {mean_words(1)}, and for
       b it is {mean_words(2)}. The distance between them is
       {sum_equals(distance_sum(means[[1]], means[[2]]), distance)}."
  ))
}
