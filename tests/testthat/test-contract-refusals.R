with_column <- function(values, rows = 120) {
  x <- blobs(rows)
  x$bad <- rep(values, length.out = rows)
  x
}

for_each_fit("missing values are used or refused, and infinite ones refused", function(method) {
  refuses <- "gaps" %in% method$lacks
  for (value in c(Inf, -Inf, if (refuses) c(NA, NaN))) {
    expect_refusal(method$fit(with_column(c(1:6, value))), "bad", "row 7", format(value))
  }
  if (refuses) {
    expect_refusal(method$fit(with_column(c("a", "b", NA))), "bad", "row 3")
    expect_refusal(method$fit(with_column(c("a", " ", "b"))), "bad", "row 2", "blank")
    expect_refusal(method$fit(cbind(1:9, c(1:8, NA))), "V2", "row 9")
  } else {
    x <- holed(portfolio(), 0.1)
    all <- withr::with_options(list(occam.threads = 1), method$predict(method$fit(x), x))
    expect_false(anyNA(all))
    expect_identical(method$predict(method$fit(x), x), all)
    expect_equal(unname(method$predict(method$fit(x), x[7, ])), unname(rows_of(all, 7)))
  }
  fit <- method$fit(blobs())
  expect_refusal(method$predict(fit, data.frame(x1 = 1, x2 = c(0, Inf), x3 = 1)), "x2", "row 2")
})

for_each_fit("numbers and dates as text are refused", function(method) {
  texts <- list(
    c("1,234.50", "80"),
    c("12,5", "7,25"),
    c("$80", "$95"),
    c("5%", "7%"),
    c("1 200", "950"),
    c("\u20ac 80", "95 \u20ac"),
    c("n/a", "1", "2"),
    c("tbc", "10", "20", "30"),
    c("(80)", "95"),
    c("31/12/2020", "01/02/2021"),
    c("2020-12-31", "2021-02-01"),
    c("31-Dec-20", "1-Feb-21"),
    c("Dec 31, 2020", "Feb 1, 2021"),
    c("2020-12-31 10:00:00", "2021-02-01 08:30:00")
  )
  for (text in texts) {
    expect_refusal(method$fit(with_column(text)), "bad", "as text", "row 1")
    expect_refusal(method$fit(with_column(factor(text))), "bad", "as text")
  }
  expect_refusal(method$fit(with_column(c("10", "20"))), "as text")
  expect_refusal(method$predict(method$fit(blobs()), transform(blobs(), x2 = "1")), "x2", "text")
})

for_each_fit("codes and bands are categories", function(method) {
  texts <- list(
    factor(c(1000, 2000)),
    c("01", "12"),
    c("1", "2", "3+"),
    c("<5", ">5"),
    c("C6 ", "F1 "),
    c("18-25", "26-35"),
    c("2A", "2B", "13")
  )
  for (text in texts) {
    expect_false(anyNA(method$predict(method$fit(with_column(text)))))
  }
})

for_each_fit("columns that cannot be features are refused", function(method) {
  expect_refusal(method$fit(with_column(paste0("p", 1:120))), "bad", "identifier")
  expect_refusal(method$fit(with_column(paste0("p", 1:1001), 2100)), "bad", "1,001 levels")
  expect_refusal(method$fit(with_column(c("Male", "male ", "Female"))), '"Male"', '"male "')
  expect_refusal(method$fit(with_column(c("C6", "C6 "))), '"C6"', '"C6 "')
  expect_refusal(method$fit(with_column(list(1, 2))), "bad", "list")
  expect_refusal(method$fit(with_column(1i)), "bad", "complex")
  expect_refusal(method$fit(with_column(c("caf\xe9", "tea"))), "bad", "encoding")
  big <- blobs()
  big$bad <- structure(big$x1, class = "integer64")
  expect_refusal(method$fit(big), "bad", "integer64")
  expect_refusal(method$fit(setNames(blobs(), c("a", "b", "a"))), "more than one column named a.")
  expect_refusal(method$fit(data.frame(a.b = c("1;2", "3;4", "5;6"))), "read.csv2")
  expect_refusal(method$fit(cbind(X = 1:90, blobs())), "row numbers")
})

for_each_fit("tables of the wrong shape are refused", function(method) {
  expect_refusal(method$fit(blobs()[0, ]), "no rows")
  expect_refusal(method$fit(blobs()[0]), "no columns")
  for (x in list(NULL, list(1:3), array(0, c(2, 2, 2)), mean)) {
    expect_refusal(method$fit(x), "data frame")
  }
  for (square in list(as.matrix(dist(blobs(5))), cor(mtcars), cov(mtcars))) {
    expect_refusal(method$fit(square), "as.dist", "covariance")
  }
  fit <- method$fit(blobs())
  expect_refusal(method$predict(fit, blobs()[-2]), "x2")
  expect_refusal(method$predict(fit, cbind(blobs(), x2 = 1)), "more than one column")
})

for_each_fit("bad weights are refused", needs = "weights", function(method) {
  x <- blobs()
  expect_refusal(method$fit(x, weights = c(1, -1, rep(1, 88))), "weights", "row 2")
  expect_refusal(method$fit(x, weights = c(1, 1, NA, rep(1, 87))), "weights", "row 3")
  expect_refusal(method$fit(x, weights = numeric(90)), "all zero")
  expect_refusal(method$fit(x, weights = 1:45), "45 values for 90 rows")
  expect_refusal(method$fit(x, weights = "exposure"), "exposure")
  expect_refusal(method$fit(x, weights = factor(1:90)), "weights")
})

for_each_fit("bad arguments and options are refused", function(method) {
  local_null_device()
  x <- blobs()
  fit <- method$fit(x)
  expect_refusal(method$fit(x, nstart = 5), "nstart")
  expect_refusal(method$fit(x, scale = NA), "scale")
  if (!any(c("scale", "scale argument") %in% method$lacks)) {
    expect_refusal(method$fit(x * 1e200, scale = FALSE), "units")
  }
  expect_refusal(predict(fit, new_data = x), "new_data")
  expect_refusal(plot(fit, colour = "red"), "colour")
  withr::with_options(list(occam.max_bytes = 100), expect_refusal(method$fit(x), "max_bytes"))
  withr::with_options(list(occam.threads = 0), expect_refusal(method$fit(x), "occam.threads"))
  withr::with_options(list(occam.simd = "sse"), expect_refusal(method$fit(x), "occam.simd"))
})

test_that("a call past a limit is refused before it takes the memory or the time", {
  skip_on_cran()
  refused <- callr::r(timeout = 60, function() {
    library(occam)
    x <- matrix(runif(1e6), ncol = 2)
    mem.maxVSize(200)
    calls <- alist(
      distance_matrix(x),
      fit_hclust(x, metric = "braycurtis"),
      fit_mds(x),
      fit_pam(x, 4e4),
      fit_kmeans(x, 4e5, starts = 1e4),
      distance_neighbors(x, k = 1e4),
      fit_qda(t(x[1:3e4, ]), c("a", "b"))
    )
    vapply(calls, function(call) tryCatch(eval(call), occam_error = conditionMessage), "")
  })
  expect_match(refused, "occam.max_bytes", fixed = TRUE)
})
