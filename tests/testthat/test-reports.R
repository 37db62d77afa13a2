render_to <- function(lines, format, envir = parent.frame()) {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available())
  folder <- withr::local_tempdir(.local_envir = envir)
  writeLines(lines, file.path(folder, "report.Rmd"))
  rmarkdown::render(
    file.path(folder, "report.Rmd"),
    format,
    quiet = TRUE,
    envir = new.env(parent = envir)
  )
}

test_that("workings and summaries knit as tables, and text stays text", {
  x <- matrix(c(1, 4, 9), dimnames = list(c("<b>a|b</b>", "$x$ *y*", "\\(z\\) [l](u)"), "v"))
  lines <- c(
    "---",
    "title: Report",
    "---",
    "```{r, echo = FALSE}",
    "work_variation(x, c(1, 1, 2))",
    "summary(fit_pca(USArrests))",
    "cluster_profile(fit_kmeans(USArrests, 2))",
    "```"
  )
  html <- readLines(render_to(lines, "html_fragment"))
  # MathJax would take this for the start of a formula, unless an empty tag parts it.
  expect_no_match(html, "\\(z", fixed = TRUE)
  html <- gsub("<span></span>", "", html, fixed = TRUE)
  expect_gte(sum(startsWith(html, "<table")), 4)
  for (text in c("&lt;b&gt;a|b&lt;/b&gt;", "$x$ *y*", "\\(z\\) [l](u)")) {
    expect_match(html, paste0(">", text, "</td>"), fixed = TRUE, all = FALSE)
  }
  expect_match(readLines(render_to(lines, "latex_fragment")), "longtable", all = FALSE)
  word <- render_to(lines, "word_document")
  body <- readLines(unzip(word, "word/document.xml", exdir = dirname(word)), warn = FALSE)
  expect_match(body, "<w:tbl>", all = FALSE)
})

test_that("the templates render", {
  for (name in c("segmentation", "study-sheet", "tariff")) {
    path <- system.file("rmarkdown/templates", name, "skeleton/skeleton.Rmd", package = "occam")
    html <- readLines(render_to(readLines(path), "html_fragment"))
    expect_gte(sum(startsWith(html, "<table")), 3)
    expect_false(any(grepl("\033|## Warning", html)))
  }
})

test_that("every result knits as captioned tables, with no console text", {
  skip_if_not_installed("knitr")
  saved <- readRDS(test_path(
    "saved",
    sprintf("format-%d.rds", asNamespace("occam")$format_version)
  ))
  # A question's table needs no caption.
  apart <- c("fit_features", "computed.database", "practice", "practice_exam")
  for (name in setdiff(names(saved), apart)) {
    result <- saved[[name]]$object
    for (chunk in c("result", if (has_method("summary", result)) "summary(result)")) {
      lines <- strsplit(
        knitr::knit(text = c("```{r, echo = FALSE}", chunk, "```"), quiet = TRUE),
        "\n"
      )[[1]]
      rules <- grep("^[|]:?-", lines)
      expect_true(length(rules) > 0 || chunk != "result", label = name)
      expect_true(all(startsWith(lines[rules - 3], "Table: ")), label = name)
      expect_false(any(grepl("^##|withinss|&#60;&#45; ", lines)), label = name)
    }
  }
})

test_that("a user's column keeps its name, and the chosen row is bold", {
  skip_if_not_installed("knitr")
  knitted <- function(result) as.character(knitr::knit_print(result))
  expect_match(
    knitted(fit_kmeans(data.frame(se = c(1, 2, 9)), 2)),
    "|Cluster|Rows|Share|se|",
    fixed = TRUE
  )
  expect_match(knitted(choose_rank(USArrests)), "\n[|][*][*]2[*][*][|].*[|][*][*]chosen[*][*][|]\n")
})

test_that("an .Rnw file gets LaTeX", {
  skip_if_not_installed("knitr")
  x <- data.frame("a_%&" = c(1, 2, 9), "\\b{" = 1:3, check.names = FALSE)
  tex <- knitr::knit(text = c("<<echo = FALSE>>=", "fit_kmeans(x, 2)", "@"), quiet = TRUE)
  expect_match(tex, "Share & a\\_\\%\\& & \\textbackslash{}b\\{", fixed = TRUE)
  expect_match(tex, "\\caption{Each cluster's size and centre}", fixed = TRUE)
  expect_no_match(tex, "&#|[|]-")
})

test_that("a tidy table prints as a tibble in a fresh session", {
  skip_if_not_installed("callr")
  shown <- callr::r(function() {
    utils::capture.output(print(occam::tidy(occam::fit_pca(USArrests)), n = 40))
  })
  expect_match(shown, "160 more rows", all = FALSE)
})

test_that("a plan in a recipe keeps its out-of-fold values", {
  # Without it, loading recipes asks the system for its time zone, which can warn.
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("recipes")
  plan <- feat_plan(claim_count ~ ., exposure = "exposure", folds = rep(1:4, 500)) |>
    feat_target(postcode) |>
    feat_onehot(fuel)
  book <- policies[c("claim_count", "exposure", "postcode", "fuel")]
  features <- fit_features(plan, book)
  recipe <- recipes::recipe(claim_count ~ ., cbind(book, id = 1:2000)) |>
    recipes::update_role(id, new_role = "id") |>
    step_features(plan) |>
    recipes::prep()
  training <- recipes::bake(recipe, NULL)
  expect_equal(training$postcode, fitted(features)$postcode)
  expect_setequal(names(training), c(names(fitted(features)), "id"))
  expect_equal(
    recipes::bake(recipe, cbind(book[-1], id = 0L))$postcode,
    predict(features, book[names(book) != "claim_count"])$postcode
  )
  expect_equal(unique(tidy(recipe, 1)$id), recipe$steps[[1]]$id)
})

test_that("autoplot() takes every result that plot() draws", {
  skip_if_not_installed("ggplot2")
  local_null_device()
  saved <- lapply(readRDS(test_path("saved", "format-1.rds")), `[[`, "object")
  drawn <- Filter(
    function(result) has_method("plot", result) && length(attempt(plot(result))$value),
    saved
  )
  others <- list(
    list(saved$fit_mds, type = "shepard"),
    list(saved$score_predictions, type = "lorenz")
  )
  for (arguments in c(lapply(drawn, list), others)) {
    expect_s3_class(
      rlang::exec(function(result, ...) ggplot2::autoplot(result, ...), !!!arguments),
      "ggplot"
    )
  }
})

test_that("plain formulas become TeX", {
  expected <- c(
    "sqrt((1 - (-2))^2 + 3^2)" = "\\sqrt{(1-(-2))^{2}+3^{2}}",
    "(1 + 2) / 3 = 1" = "\\frac{1+2}{3}=1",
    "1 - 2 x 3 / sqrt(4)" = "1-2\\times\\frac{3}{\\sqrt{4}}",
    "x' S^-1 x - log(2) / 2" = "x^{T}S^{-1}x-\\frac{\\log(2)}{2}",
    "exp(1) / exp(2)^2" = "\\frac{\\exp(1)}{\\exp(2)^{2}}",
    "|1 - 2| + ... + H(y | x)" = "\\left\\vert1-2\\right\\vert+\\ldots+H(y\\midx)",
    "RSS / (n - 1) x -2" = "\\frac{\\text{RSS}}{n-1}\\times-2",
    "u1 v1' = 1,200%" = "u_{1}v_{1}^{T}=1{,}200\\%",
    "(\\input{a" = "(\\backslash\\text{input}\\{a"
  )
  found <- vapply(names(expected), occam:::as_tex, "")
  expect_identical(gsub(" ", "", found), expected)
})

test_that("a formula is plain at the console, and an equation in a document", {
  skip_if_not_installed("knitr")
  report <- function(math) {
    occam:::new_report(
      paste("Of $a$ and b^2,", strrep(paste(math("sqrt(1 / 2)"), ""), 9)),
      data.frame(name = c("$x$", "1 / 2"), working = math(c("|1 - 2|", "2 x 3^2")))
    )
  }
  marked <- report(occam:::math)
  expect_identical(capture.output(marked), capture.output(report(identity)))
  tex <- knitr::knit(text = c("<<echo = FALSE>>=", "marked", "@"), quiet = TRUE)
  expect_match(tex, "\\$a\\$ and b\\textasciicircum{}2, $\\sqrt{\\frac{1}{2}}$", fixed = TRUE)
  expect_match(tex, "1 / 2 & $2 \\times 3^{2}$", fixed = TRUE)
  word <- render_to(c("```{r, echo = FALSE}", "marked", "```"), "word_document")
  body <- readLines(unzip(word, "word/document.xml", exdir = dirname(word)), warn = FALSE)
  expect_length(unlist(regmatches(body, gregexpr("<m:oMath>", body))), 11)
  expect_match(body, ">$x$<", fixed = TRUE, all = FALSE)
})

test_that("a long formula can wrap, but only outside its brackets", {
  set <- function(formula) occam:::typeset(occam:::math(formula), identity)
  expect_identical(set("1 + 2 = 3"), "$1 + 2 = 3$")
  expect_identical(
    gsub(" ", "", set("(1.2345 + (2.3456 + 1)) / 2 + |3.4567 + 1| - 4.5678 = 2.179")),
    "$\\frac{1.2345+(2.3456+1)}{2}$+$\\left\\vert3.4567+1\\right\\vert-4.5678$=$2.179$"
  )
})
