# Each instruction set rounds in its own way, which can move a last digit or a pixel.
withr::local_options(occam.simd = "baseline")

marks_of <- function(figure, type, key = NULL) {
  marks <- Filter(function(mark) attr(mark, "type") == type, figure$marks)
  all <- vctrs::vec_rbind(
    !!!lapply(marks, function(mark) replace(mark, "key", list(paste(mark$key %||% ""))))
  )
  if (is.null(key)) all else all[startsWith(all$key, key), ]
}
described <- function(name) figure_forms(figure_calls[[name]])$description
figure_of <- function(result, ...) plot(result, ..., .render = identity)
ticks_of <- function(axis) axis$format(axis$breaks(c(-1e9, 1e9)))

# What a device was told to draw: its text, and how many shapes of each colour.
drawn_on_page <- function(draw) {
  path <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(path, draw(), width = 7, height = 5, compress = FALSE, useKerning = FALSE)
  lines <- readLines(path, warn = FALSE)
  text <- sub(
    ".*Tm [(](.*)[)] Tj$",
    "\\1",
    grep("Tm [(].*[)] Tj$", lines, value = TRUE, useBytes = TRUE)
  )
  list(
    text = gsub("\\\\(.)", "\\1", text),
    colors = unique(sub(
      " (scn|SCN)$",
      "",
      grep(" (scn|SCN)$", lines, value = TRUE, useBytes = TRUE)
    ))
  )
}

for (name in names(figure_calls)) {
  test_that(paste("both forms of", name, "draw what it describes"), {
    skip_if_not_installed("ggplot2")
    forms <- figure_forms(figure_calls[[name]])
    figure <- forms$description
    named <- unlist(lapply(list(figure$x, figure$y), function(axis) if (!axis$grid) ticks_of(axis)))
    labels <- unlist(lapply(c("label", "text"), function(type) marks_of(figure, type)$label))
    words <- c(
      figure$title,
      figure$note,
      figure$x$title,
      figure$y$title,
      figure$keys$key,
      figure$panels,
      labels,
      named
    )
    words <- setdiff(unlist(strsplit(words, "\n")), "")
    painted <- lapply(
      Filter(function(mark) !attr(mark, "type") %in% c("blank", "label"), figure$marks),
      `[[`,
      "color"
    )
    colors <- apply(col2rgb(unique(unlist(painted))) / 255, 2, function(rgb) {
      paste(sprintf("%.3f", rgb), collapse = " ")
    })
    for (draw in list(forms$draws, function() print(forms$ggplot()))) {
      page <- drawn_on_page(draw)
      expect_identical(setdiff(words, page$text), character())
      expect_identical(setdiff(colors, page$colors), character())
    }
    expect_identical(
      forms$ggplot()$data,
      if (is.data.frame(figure$data)) figure$data else figure$data$scores
    )
    # The pictures were drawn with these versions, and others move them by a pixel.
    if (getRversion() < "4.3" && packageVersion("ggplot2") < "3.5") {
      skip_if_not_installed("vdiffr")
      vdiffr::expect_doppelganger(paste(name, "base"), function() forms$draws())
      vdiffr::expect_doppelganger(paste(name, "ggplot"), forms$ggplot())
    }
  })
}

test_that("figures show the numbers that made the choice", {
  expect_true("9,645" %in% marks_of(described("agreement"), "text")$label)
  steps <- described("stepwise")
  expect_equal(marks_of(steps, "point", "Chosen")$y, AIC(step(lm(mpg ~ ., mtcars), trace = 0)))
  expect_equal(min(marks_of(steps, "line")$y), marks_of(steps, "point", "Chosen")$y)
  widths <- subset(marks_of(described("choose_k"), "line"), panel == "Mean silhouette")
  expect_equal(widths$y[2], summary(cluster_silhouette(fit_kmeans(USArrests, 2)))$avg.width)
  values <- cmdscale(eurodist, eig = TRUE)$eig
  expect_equal(
    marks_of(described("map_scree"), "line")$y,
    (cumsum(values) / sum(values[values > 0]))[1:11]
  )
  skip_if_not_installed("glmnet")
  folds <- rep(1:4, 8)
  lasso <- figure_of(select_lasso(mpg ~ ., mtcars, foldid = folds))
  lambda <- lasso$data$lambda
  same <- converged_glmnet(as.matrix(mtcars[-1]), mtcars$mpg, foldid = folds, lambda = lambda)
  expect_equal(marks_of(lasso, "line")$y[-1], same$cvm[-1], tolerance = 1e-3)
})

test_that("a profile's high means are orange, and its low ones blue", {
  figure <- figure_of(cluster_profile(fit_kmeans(data.frame(a = rep(c(0, 10), c(6, 4))), 2)))
  cells <- col2rgb(marks_of(figure, "rect")$color[1:2])
  expect_identical(cells["red", ] > cells["blue", ], c(FALSE, TRUE))
  expect_identical(col2rgb(figure$keys$color)["red", ] > 200, c(FALSE, TRUE))
  expect_identical(figure$keys$key, c("Below the overall mean", "Above it"))
})

test_that("two columns are drawn as they are, with each cluster's number at its centre", {
  figure <- described("two_columns")
  expect_identical(c(figure$x$title, figure$y$title), names(faithful))
  expect_equal(figure$data$scores$y, faithful$waiting)
  expect_equal(
    marks_of(figure, "label")$y,
    as.vector(tapply(faithful$waiting, figure$data$scores$group, mean))
  )
})

test_that("only levels on a scale are joined, and numbers sort as numbers", {
  book <- transform(policy_book(), band = factor(paste(age %% 12 + 1)), code = 1000 + 37 * age)
  drawn <- function(step, ...) {
    figure_of(withr::with_seed(1, fit_features(step(feat_plan(claims ~ .), ...), book)))
  }
  joined <- function(...) nrow(marks_of(drawn(...), "line")) > 0
  expect_true(joined(feat_bin, age))
  expect_true(joined(feat_target, age))
  expect_false(joined(feat_target, code))
  expect_false(joined(feat_cluster, c(age, power), 3))
  expect_identical(drawn(feat_target, age)$data$level, paste(18:80))
  expect_identical(ticks_of(drawn(feat_onehot, band)$x), paste(1:12))
  plan <- feat_cluster(feat_target(feat_plan(claims ~ area + fuel), area), area, 2)
  expect_match(
    tidy(withr::with_seed(1, fit_features(plan, book)), 2)$distinctive,
    "^(high|low) rate by area$"
  )
})

test_that("a rare class is shaded by its probability", {
  figure <- described("rare_class")
  expect_true(all(figure$data$.class == "FALSE"))
  expect_gte(length(unique(marks_of(figure, "rect")$color)), 3)
  expect_identical(nrow(marks_of(figure, "point")), 400L)
})

test_that("long names keep the part that differs", {
  withr::local_seed(1)
  stem <- "policyholder_average_annual_"
  sets <- list(
    names(long_named(20)),
    paste0(stem, 1:30),
    paste0(stem, letters, "_before_any_discount_at_all"),
    paste0(letters, stem),
    paste0(stem, rep(c("a", "b"), 5), "_before_any_discount_", 1:10),
    paste0(strrep("x", 40), 1:9),
    c(stem, paste0(stem, "claims"))
  )
  for (names in sets) {
    for (width in c(14, 24)) {
      short <- short_names(names, width)
      expect_identical(anyDuplicated(short), 0L)
      expect_lte(max(nchar(short)), width)
    }
  }
  expect_identical(
    short_names(c("age", NA, paste0(stem, c("claim", "premium"))), 20),
    c("age", NA, "policyhold...claim", "policyhold...premium")
  )
})

test_that("labels all find a place, and none covers another", {
  withr::local_seed(1)
  labels <- data.frame(
    x = rnorm(60, 3, 0.5),
    y = rnorm(60, 2, 0.5),
    label = "name",
    size = 0.8,
    bold = FALSE,
    border = NA,
    angle = 1
  )
  boxes <- place_labels(labels, c(6, 4), function(text, bold) 0.5)
  expect_identical(nrow(boxes), 60L)
  clear <- function(at, extent) as.vector(dist(at)) >= extent[1] - 1e-9
  expect_true(all(clear(boxes$at_x, boxes$width) | clear(boxes$at_y, boxes$height)))
})

test_that("a base plot leaves par() as it was, and can be drawn on", {
  local_null_device()
  before <- par(c("mar", "mfrow", "cex", "xpd"))
  place <- NULL
  tree <- fit_hclust(USArrests)
  with_place <- function(figure) {
    figure$x$breaks <- function(limits) {
      place <<- if (par("usr")[2] > 50) grconvertX(10, "user", "inches")
      1
    }
    draw_figure(figure)
  }
  plot(tree, .render = with_place)
  expect_identical(par(names(before)), before)
  expect_equal(grconvertX(10, "user", "inches"), place)
})

test_that("autoplot() takes ggfortify's arguments, and the user's own scale", {
  skip_if_not_installed("ggplot2")
  local_null_device()
  layers <- function(plot) ggplot2::ggplot_build(plot)$data
  pca <- fit_pca(iris[1:4])
  plain <- ggplot2::autoplot(pca, data = iris, colour = "Species")
  expect_identical(plain$data$group, iris$Species)
  expect_equal(sort(layers(plain)[[1]]$x), sort(unname(pca$x[, 1])))
  more <- ggplot2::autoplot(pca, data = iris, colour = "Species", loadings = TRUE, frame = TRUE)
  geoms <- vapply(more$layers, function(layer) class(layer$geom)[1], "")
  expect_identical(c(sum(geoms == "GeomPath"), sum(geoms == "GeomSegment")), c(3L, 1L))
  own <- suppressMessages(plain + ggplot2::scale_colour_manual(values = c("red", "green", "blue")))
  expect_setequal(layers(own)[[1]]$colour, c("red", "green", "blue"))
  expect_no_error(print(own))
  clusters <- ggplot2::autoplot(fit_kmeans(iris[1:4], 3), data = iris, frame.type = "norm")
  expect_identical(nrow(clusters$data), 150L)
  expect_refusal(ggplot2::autoplot(pca, colour = "Species"), "Species")
})

test_that("given scores rebuild rows", {
  pca <- fit_pca(USArrests)
  same <- prcomp(USArrests, scale. = TRUE)
  expect_equal(predict(pca, scores = pca$x), as.matrix(USArrests))
  expect_equal(
    predict(pca, scores = pca$x[, 1:2]),
    predict(fit_pca(USArrests, 2), type = "reconstruction")
  )
  shocked <- predict(pca, scores = c(PC3 = 2))
  expect_equal(abs(predict(same, shocked)[1, ]), c(0, 0, 2, 0), ignore_attr = TRUE)
  expect_identical(marks_of(described("curves"), "line")$x[1:8], c(1, 2, 3, 5, 7, 10, 20, 30))
})

test_that("an axis shortens round numbers only, and an audit's range is exact", {
  expect_equal(format_ticks(c(0, 5e5, 1.5e6)), c("0", "0.5M", "1.5M"))
  expect_equal(format_ticks(c(125009, 125010)), c("125,009", "125,010"))
  expect_output(print(audit_variables(data.frame(n = c(1, 5, 9645)))), "1 to 9,645")
})
