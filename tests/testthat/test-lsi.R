skip_if_not_installed("Matrix")

# The index terms of the nine titles in Deerwester et al. (1990).
titles <- c(
  c1 = "human interface computer",
  c2 = "survey user computer system response time",
  c3 = "eps user interface system",
  c4 = "system human system eps",
  c5 = "user response time",
  m1 = "trees",
  m2 = "graph trees",
  m3 = "graph minors trees",
  m4 = "graph minors survey"
)

test_that("Deerwester's titles have the known singular values and neighbours", {
  expect_equal(round(fit_lsi(titles, 4, "count")$d, 4), c(3.3409, 2.5417, 2.3539, 1.6445))
  fit <- fit_lsi(titles, 2, "count")
  found <- predict(fit, "Human-computer interaction", "similarity", top = 5)
  expect_setequal(found$document, paste0("c", 1:5))
  expect_gt(min(found$similarity), 0.9)
  expect_equal(
    found$similarity,
    predict(fit, "human computer", "similarity")[1, found$document],
    ignore_attr = TRUE
  )
})

test_that("terms are counted whatever their case, accents or punctuation", {
  text <- c(
    "A caf\u00e9, a CAFE\u0301!",
    "",
    "don\u2019t\tre-use\u00a0x1 'quoted'",
    "\u4fdd\u967a \ufb01re"
  )
  counts <- as.matrix(text_matrix(text, "count"))
  terms <- c("a", "caf\u00e9", "don't", "fire", "quoted", "re", "use", "x1", "\u4fdd", "\u967a")
  expect_identical(colnames(counts), terms)
  expect_equal(counts[1, 1:2], c(2, 2), ignore_attr = TRUE)
  expect_equal(rowSums(counts), c(4, 0, 5, 3))
  expect_identical(dim(text_matrix(c("", "?"))), c(2L, 0L))
})

test_that("many documents count as table() does", {
  withr::local_seed(1)
  words <- matrix(paste0("w", sample(3000, 2e4, TRUE, 1 / (1:3000))), 400)
  counts <- as.matrix(text_matrix(apply(words, 1, paste, collapse = " "), "count"))
  expect_equal(counts, unclass(table(row(words), words))[, colnames(counts)], ignore_attr = TRUE)
})

test_that("TF-IDF follows its formula, and the fit is its SVD", {
  counts <- as.matrix(text_matrix(titles, "count"))
  weighted <- t(t(counts) * log(9 / colSums(counts > 0)))
  weighted <- weighted / sqrt(rowSums(weighted^2))
  expect_equal(as.matrix(text_matrix(titles)), weighted)
  fit <- fit_lsi(titles, 3)
  expect_equal(fit$d, svd(weighted)$d[1:3])
  expect_equal(fit$documents, weighted %*% fit$terms)
  expect_equal(fit_lsi(counts, 3)[1:3], fit[1:3])
  expect_equal(predict(fit, titles[3:2]), fit$documents[3:2, ])
  expect_equal(predict(fit, counts[3:2, 12:1]), fit$documents[3:2, ])
})

test_that("empty documents, unknown words and a high rank are defined", {
  fit <- fit_lsi(c(titles, empty = ""), 50)
  expect_length(fit$d, 9)
  expect_equal(unname(fit$documents["empty", ]), numeric(9))
  expect_warning(similarity <- predict(fit, c("zebra", NA, "trees"), "similarity"), "Row 1")
  expect_equal(unname(similarity[, "m1"]), c(0, NA, 1))
  expect_equal(similarity[[3, "empty"]], 0)
  expect_identical(dim(predict(fit, character())), c(0L, 9L))

  expect_refusal(fit_lsi(c("", "!"), 1), "no words")
  expect_refusal(fit_lsi(c("a b", "b a"), 1), "count")
  expect_refusal(text_matrix(c("ok", "caf\xe9")), "Row 2", "encoding")
  expect_refusal(text_matrix(1:3), "character")
})

test_that("the methods show the top terms", {
  local_null_device()
  fit <- fit_lsi(titles, 2, "count")
  expect_output(print(fit), "system, user")
  expect_identical(component_loadings(fit)$variable[13:15], c("graph", "trees", "minors"))
  expect_identical(nrow(plot(fit)), 24L)
  expect_identical(biplot(fit)$scores$label, names(titles))
  expect_equal(scree(fit)$share, fit$d^2 / 31)
  expect_identical(
    c(nrow(tidy(fit)), nrow(augment(fit, titles)), glance(fit)$terms),
    c(24L, 9L, 12L)
  )
})
