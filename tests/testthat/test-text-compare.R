test_that("edit distances are adist's, at any length and in any script", {
  withr::local_seed(1)
  for (alphabet in list(letters[1:3], c("a", "\u00e9", "\u4fdd", "\U0001F697"))) {
    text <- function() {
      vapply(
        c(0:5, 62:66, 126:130, 300),
        function(n) paste(sample(alphabet, n, TRUE), collapse = ""),
        ""
      )
    }
    pairs <- expand.grid(a = text(), b = text(), stringsAsFactors = FALSE)
    expect_equal(
      text_compare(pairs$a, pairs$b, "levenshtein")$levenshtein,
      as.vector(mapply(adist, pairs$a, pairs$b))
    )
  }
})

test_that("word measures follow their formulas, for empty and odd texts too", {
  found <- text_compare(c("a b b", "", "", "Caf\u00e9", NA), c("b c", "", "x", "Cafe\u0301", "x"))
  idf <- 1 + log(11 / 2:3)
  expect_equal(
    found$tfidf_cosine,
    c(1 - 2 * idf[2]^2 / sqrt((idf[1]^2 + 4 * idf[2]^2) * sum(idf^2)), 0, 1, 0, NA)
  )
  expect_identical(found$matching_words, c(1L, 0L, 0L, 1L, NA))
  expect_identical(found$levenshtein, c(3L, 0L, 1L, 0L, NA))
  expect_refusal(text_compare(letters[1:4], letters[1:2]), "4 texts")
  skip_if_not_installed("Matrix")
  vectors <- rbind(Car = c(1, 0), van = c(0, 2))
  expect_equal(
    text_compare(c("car car van", "zebra"), "van", embeddings = vectors)$embedding_distance,
    c(sqrt(20) / 3, 2)
  )
})

test_that("an accented letter counts once, wherever it stands in a text of any length", {
  lengths <- rep(c(1:20, 79:90, 161), c(1:20, 79:90, 161))
  plain <- strrep("a", lengths)
  accented <- paste0(strrep("a", sequence(unique(lengths)) - 1), "\u00e9")
  accented <- paste0(accented, strrep("a", lengths - nchar(accented)))
  expect_identical(unique(text_compare(plain, accented, "levenshtein")$levenshtein), 1L)
})
