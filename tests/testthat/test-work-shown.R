# What a working shows: its sums, the user's names, and its picture.

test_that("every printed sum comes to its printed value", {
  workings <- withr::with_seed(1, drawn_workings())
  for (name in names(workings)) {
    holds <- checked_sums(workings[[name]])
    expect_gt(length(holds), 2, label = name)
    expect_identical(names(holds)[!holds %in% TRUE], character(), label = name)
    expect_no_match(printed(workings[[name]]), "0{8}|NaN|\\bNA\\b|[\002\003\021]", label = name)
  }
})

test_that("large amounts keep their cents", {
  amounts <- printed(work_scale(c(10000.25, 10000.5, 10000.75)))
  expect_match(amounts, "10000.25 - 10000.5 -0.25", fixed = TRUE)
})

test_that("a wrong sum is caught, in a sentence and in a table", {
  math <- occam:::math
  table <- data.frame(working = math(c("sqrt(3^2 + 4^2)", "|1 - 2| / 8")), value = c(5, 0.126))
  steps <- list(math("m = (1 / 2, 2 x (-3)) = (0.5, 6)"), sums = table)
  expect_equal(unname(checked_sums(occam:::new_working(0, steps))), c(FALSE, TRUE, FALSE))
})

test_that("a user's names stay text at the console and in documents", {
  skip_if_not_installed("knitr")
  odd <- c("QQ^2 $a$", "{QQ} *b*", "<QQ>|\\c")
  x <- matrix(c(1, 4, 9, 2, 0, 5), 3, dimnames = list(odd, odd[1:2]))
  workings <- list(
    work_kmeans(x, odd[c(1, 1, 2)], iterations = 1),
    work_silhouette(x, odd[c(1, 1, 2)]),
    work_hclust(x, "centroid", k = 2),
    work_linkage(x, odd[1], odd[2:3]),
    work_pam(x, odd[1], 1),
    work_knn(x, odd, 1:2, 2, scale = TRUE),
    work_lda(1:2, x[1:2, ], list(diag(2), diag(2))),
    work_information(x),
    work_pca(x),
    work_mds(x, 1:3),
    work_credibility(c(1, 2, 8, 9), odd[c(1, 1, 2, 2)]),
    work_lift(odd[1:2], c(0.2, 0.7)),
    work_selection(setNames(c(9, 5), c("1", odd[1])), 10)
  )
  for (working in workings) {
    expect_match(printed(working), odd[1], fixed = TRUE)
    markdown <- as.character(knitr::knit_print(working))
    expect_match(markdown, "QQ&#94;2 &#36;a&#36;", fixed = TRUE)
    formulas <- regmatches(markdown, gregexpr("[$][^$]*[$]", markdown))[[1]]
    expect_no_match(paste(formulas, collapse = ""), "QQ")
    expect_no_match(markdown, "QQ\\^|[{<]QQ|[*]b|[\002\003\021]")
  }
  tex <- knitr::knit(text = c("<<echo = FALSE>>=", "workings[[7]]", "@"), quiet = TRUE)
  expect_match(tex, "\\caption{The inverse covariance of class \\{QQ\\} *b*}", fixed = TRUE)
  expect_no_match(tex, "QQ\\^|[^\\]\\{QQ\\}")
})

test_that("a picture marks the query, the centres' moves and the cut", {
  x <- cbind(c(0, 1, 2, 6, 7), c(0, 2, 1, 5, 8))
  places <- function(working, kind, columns = c("x", "y")) {
    drawn <- plot(working, .render = identity)$data
    unname(as.matrix(drawn[drawn$kind == kind, columns]))
  }
  ends <- c("xend", "yend")
  neighbors <- work_knn(x, 1:5, c(5, 5), 2)
  expect_equal(places(neighbors, "query"), cbind(5, 5))
  expect_equal(places(neighbors, "line"), x[4:5, ])
  expect_equal(places(work_lda(c(5, 5), x[1:2, ], diag(2)), "query"), cbind(5, 5))
  step <- work_kmeans(x, centers = x[c(1, 5), ], iterations = 1)
  expect_equal(places(step, "mark"), x[c(1, 5), ])
  expect_equal(places(step, "move", ends), rbind(c(1, 1), c(6.5, 6.5)))
  swap <- work_pam(x, 1:2, 1)
  expect_equal(places(swap, "ring"), x[1:2, ])
  expect_equal(places(swap, "move", ends), x[4, , drop = FALSE])
  expect_equal(
    tail(places(work_hclust(x, "centroid"), "mark"), 2),
    rbind(c(1, 1), c(6.5, 6.5)),
    ignore_attr = TRUE
  )
  expect_equal(places(work_bins(c(0, 1, 9), 3, "width"), "cut", "x"), cbind(c(3, 6)))
  expect_equal(places(work_elbow(c(200, 110, 40, 34, 30)), "ring"), cbind(3, 40))
  expect_equal(places(work_mds(x, 2 * x), "point"), 2 * x)
  expect_equal(places(work_correlation(x[, 1], x[, 2]), "mark"), cbind(3.2, 3.2))
  expect_equal(places(work_lift(0:1, c(0.2, 0.7)), "point"), cbind(c(0, 0, 1), c(0, 1, 1)))
  marks <- plot(work_hclust(x, h = 5), .render = identity)$marks
  expect_equal(Find(function(mark) attr(mark, "type") == "rule", marks)$y, 5)
})

test_that("the workings that 0.1.0 saved still knit", {
  skip_if_not_installed("knitr")
  saved <- readRDS(test_path("saved", "format-1.rds"))
  for (name in grep("^work_", names(saved), value = TRUE)) {
    expect_match(knitr::knit_print(saved[[name]]$object), "\nTable: ", label = name)
  }
})
