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
  expect_gte(sum(startsWith(html, "<table")), 4)
  for (text in c("&lt;b&gt;a|b&lt;/b&gt;", "$x$ *y*", "\\(z\\) [l](u)")) {
    expect_match(html, paste0(">", text, "</td>"), fixed = TRUE, all = FALSE)
  }
  expect_match(readLines(render_to(lines, "latex_fragment")), "longtable", all = FALSE)
  word <- render_to(lines, "word_document")
  body <- readLines(unzip(word, "word/document.xml", exdir = dirname(word)), warn = FALSE)
  expect_match(body, "<w:tbl>", all = FALSE)
})

test_that("both templates render", {
  for (name in c("segmentation", "study-sheet")) {
    path <- system.file("rmarkdown/templates", name, "skeleton/skeleton.Rmd", package = "occam")
    html <- readLines(render_to(readLines(path), "html_fragment"))
    expect_gte(sum(startsWith(html, "<table")), 3)
    expect_false(any(grepl("\033|## Warning", html)))
  }
})

test_that("autoplot() draws the data of each result's plot", {
  skip_if_not_installed("ggplot2")
  withr::local_seed(1)
  withr::local_pdf(NULL)
  x <- USArrests
  segments <- fit_kmeans(x, 3)
  plan <- feat_plan(claim_count ~ power + postcode, exposure = "exposure")
  results <- list(
    segments,
    fit_pca(x),
    fit_pam(x, 3),
    fit_hclust(x),
    fit_mds(x),
    fit_nmf(x, 2),
    fit_lsi(text_matrix(claims$description), 2),
    fit_lda(factor(am) ~ wt, mtcars),
    fit_qda(Species ~ ., iris),
    fit_knn(mpg ~ wt, mtcars),
    fit_ppr(mpg ~ wt + hp, mtcars),
    choose_k(x),
    choose_rank(x),
    cluster_silhouette(segments),
    cluster_profile(segments),
    cluster_agreement(segments, fit_kmeans(x, 2)),
    distance_neighbors(x),
    component_simplify(fit_pca(x)),
    score_features(mpg ~ ., mtcars),
    select_filter(mpg ~ ., mtcars),
    select_stepwise(mpg ~ ., mtcars),
    cross_validate(list(a = mpg ~ wt, b = mpg ~ hp), mtcars, lm),
    audit_variables(policies),
    score_predictions(iris$Species, rev(iris$Species)),
    score_predictions(mtcars$am == 1, 1 / mtcars$wt),
    fit_features(feat_log(plan, power), policies),
    fit_features(feat_target(plan, postcode), policies),
    practice("kmeans")$working
  )
  for (result in results) {
    drawn <- plot(result)
    made <- ggplot2::autoplot(result)
    expect_equal(made$data, if (is.data.frame(drawn)) drawn else drawn$scores)
    expect_gt(max(vapply(ggplot2::ggplot_build(made)$data, nrow, 0L)), 1)
  }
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
