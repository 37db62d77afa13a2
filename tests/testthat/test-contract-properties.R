for_each_fit("predicting some rows gives those rows of the whole", function(method) {
  x <- portfolio()
  fit <- method$fit(x)
  all <- method$predict(fit, x)
  expect_equal(all, method$predict(fit))
  for (rows in list(integer(), 7, c(100, 3, 3, 58))) {
    expect_equal(unname(method$predict(fit, x[rows, ])), unname(rows_of(all, rows)))
  }
})

for_each_fit("the order of columns and rows does not matter", function(method) {
  x <- portfolio()
  fit <- method$fit(x)
  answer <- method$predict(fit, x)
  expect_identical(method$predict(fit, cbind(id = I(as.list(1:120)), rev(x))), answer)
  method$same(method$predict(method$fit(rev(x))), answer)
  rows <- withr::with_seed(2, sample(120))
  method$same(method$predict(method$fit(x[rows, ])), rows_of(answer, rows))
})

for_each_fit("a column's offset and units do not matter", needs = "scale", function(method) {
  x <- portfolio()
  answer <- method$predict(method$fit(x))
  method$same(method$predict(method$fit(transform(x, x1 = x1 + 1e9))), answer, 1e-5)
  for (unit in c(1e-250, 1e250)) {
    method$same(method$predict(method$fit(transform(x, x2 = x2 * unit))), answer)
  }
})

for_each_fit("a constant column contributes nothing", needs = "scale", function(method) {
  x <- portfolio()
  flat <- cbind(x, a = 0.1, b = c(0.3, 0.1 + 0.2, 0.3), c = "same")
  method$same(method$predict(method$fit(flat)), method$predict(method$fit(x)))
})

for_each_fit("threads change no bit, and instruction sets agree", function(method) {
  x <- portfolio(1300)
  under <- function(threads, simd) {
    withr::local_options(occam.threads = threads, occam.simd = simd)
    method$fit(x)
  }
  one <- under(1, "auto")
  expect_identical(under(2, "auto"), one)
  if (!nzchar(Sys.getenv("_R_CHECK_LIMIT_CORES_"))) {
    expect_identical(under(5, "auto"), one)
  }
  for (simd in c("baseline", "avx2", "avx512")) {
    method$same(method$predict(under(2, simd)), method$predict(one), 1e-7)
  }
})

for_each_fit("a forked child finishes after a threaded call", function(method) {
  skip_on_os("windows")
  withr::local_options(occam.threads = 2)
  x <- portfolio(1300)
  answer <- method$predict(method$fit(x))
  children <- parallel::mclapply(1:2, function(i) method$predict(method$fit(x)), mc.cores = 2)
  expect_identical(children, list(answer, answer))
})

test_that("a forked child can be the first to load occam", {
  skip_on_os("windows")
  skip_on_cran()
  sizes <- callr::r(timeout = 60, function() {
    x <- matrix(rnorm(4e5), ncol = 20)
    unlist(parallel::mclapply(1:2, function(i) ncol(occam::fit_pca(x)$x), mc.cores = 2))
  })
  expect_identical(sizes, c(20L, 20L))
})

for_each_fit("an interrupt stops a long call, and leaks nothing", function(method) {
  skip_on_os("windows")
  skip_on_cran()
  outcome <- callr::r(args = list(method$slow), timeout = 120, function(slow) {
    library(occam)
    options(occam.threads = 2, occam.simd = "baseline", cli.progress_show_after = 0)
    noise <- function(rows, columns) matrix(runif(rows * columns), rows)
    slow[[2]] <- eval(slow[[2]])
    before <- gc()[2, 2]
    shown <- NULL
    # The progress bar shows that the call is under way.
    interrupt_once <- function(message) {
      if (is.null(shown)) {
        shown <<- Sys.time()
        tools::pskill(Sys.getpid(), tools::SIGINT)
      }
    }
    ended <- tryCatch(
      withCallingHandlers(eval(slow), message = interrupt_once),
      interrupt = function(condition) "interrupt"
    )
    list(
      ended = ended,
      delay = as.numeric(Sys.time() - shown, units = "secs"),
      leaked = gc()[2, 2] - before,
      after = ncol(fit_pca(noise(2e4, 20))$x)
    )
  })
  expect_identical(outcome$ended, "interrupt")
  expect_lt(outcome$delay, 5)
  expect_lt(outcome$leaked, 10)
  expect_identical(outcome$after, 20L)
})

for_each_fit("only a random fit draws random numbers", function(method) {
  withr::local_seed(5)
  x <- portfolio()
  seed <- .Random.seed
  fit <- method$unseeded(x)
  expect_identical(!identical(.Random.seed, seed), method$random)
  seed <- .Random.seed
  method$predict(fit, x)
  expect_identical(.Random.seed, seed)
})

for_each_fit("every form of a table gives the same answer", function(method) {
  x <- round(blobs() * 100)
  answer <- method$predict(method$fit(x))
  integers <- as.data.frame(lapply(x, as.integer))
  forms <- list(
    as.matrix(x),
    unname(as.matrix(integers)),
    integers,
    structure(x, note = "ignored"),
    transform(x, x1 = .Date(x1)),
    transform(x, x2 = scale(x2, FALSE, FALSE))
  )
  if (requireNamespace("tibble", quietly = TRUE)) {
    forms <- c(forms, list(tibble::as_tibble(x)))
  }
  for (form in forms) {
    before <- serialize(form, NULL)
    fit <- method$fit(form)
    method$same(method$predict(fit, form), answer)
    expect_identical(serialize(form, NULL), before)
  }
})

for_each_fit(
  "weights are relative, and a weight of zero is not fitted",
  needs = "weights",
  function(method) {
    x <- portfolio()
    weights <- withr::with_seed(3, runif(120))
    answer <- method$predict(method$fit(x, weights = weights))
    method$same(method$predict(method$fit(x, weights = weights * 1e6)), answer)
    method$same(method$predict(method$fit(cbind(w = weights, x), weights = "w")), answer)
    extra <- rbind(transform(x[1:2, ], x1 = 500), x)
    padded <- method$predict(method$fit(extra, weights = c(0, 0, weights)))
    expect_false(anyNA(padded))
    method$same(rows_of(padded, -(1:2)), answer)
  }
)

for_each_fit("a gap or an unseen level gives NA for that row alone", function(method) {
  x <- portfolio()
  fit <- method$fit(x)
  new <- x[1:4, ]
  new$x1[1] <- NA
  new$area[2:3] <- c("{west}", NA)
  expect_warning(answer <- method$predict(fit, new), "{west}", fixed = TRUE)
  expect_true(all(is.na(rows_of(answer, 1:3))))
  expect_equal(rows_of(answer, 4), method$predict(fit, x[4, ]))
  expect_true(all(is.na(method$predict(fit, transform(x[1, ], x1 = NA, fuel = NA)))))
})

for_each_fit("a saved fit predicts the same", function(method) {
  x <- portfolio()
  fit <- method$fit(x)
  path <- withr::local_tempfile()
  saveRDS(fit, path)
  expect_identical(method$predict(readRDS(path), x), method$predict(fit, x))
  fit$occam$version <- 1000L
  expect_refusal(method$predict(fit, x), "newer version")
})

for_each_fit("print fits a screen, and every method answers", function(method) {
  local_null_device()
  wide <- blobs(400, 60)
  names(wide) <- paste(strrep("long {name}", 4), 1:60)
  for (x in list(portfolio(), wide, portfolio()[c(5, 1)], portfolio()[1])) {
    fit <- method$fit(x)
    lines <- capture.output(print(fit))
    expect_lte(length(lines), 24)
    expect_lte(max(nchar(lines)), 80)
    expect_output(print(summary(fit)), "rows")
    expect_s3_class(tidy(fit), "data.frame")
    expect_identical(nrow(glance(fit)), 1L)
    kept <- c("mar", "mfrow", "cex", "las", "xpd", "mgp", "oma")
    before <- par(kept)
    for (draw in c(plot, if (!"scree" %in% method$lacks) c(scree, biplot))) {
      expect_type(expect_invisible(draw(fit, main = "Title", cex = 0.9)), "list")
      expect_identical(par(kept), before)
    }
  }
})
