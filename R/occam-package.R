#' occam: what comes before a predictive model
#'
#' Features, reductions, clusters and classifiers for tables that mix numbers and factors,
#' with rows weighted by exposure. Start with `vignette("occam")`. This page
#' holds the rules that every function follows.
#'
#' @section Input:
#' `x` is a data frame, a matrix, or a vector (one column). Logical and date
#' columns count as numbers. A factor or character column becomes one indicator
#' for each level that occurs, named `column_level`. In a fit with no outcome, an ordered factor
#' counts as its ranks instead. Spaces around a level are
#' ignored, and a blank one counts as missing. A column of another class is read
#' through its own `is.na()` and `as.double()` or `as.character()`, so the missing
#' codes of SPSS are missing and a lubridate period is seconds.
#'
#' A table is refused, with the column and the row, when it has:
#' * `Inf`, a number beyond 1e300, or a column with no observed value;
#' * numbers or dates that arrived as text, such as `"1,234.50"`. These are categories instead: an
#'   ordered factor; digits with leading zeros; and a factor of plain numbers, of quarters, or of up
#'   to 12 codes such as `"4"` and `"5more"` that each fill 5 rows or more;
#' * an identifier (over 50 rows, over 90% distinct) or over 1,000 levels in a
#'   column to turn into indicators;
#' * levels that differ only by case, outer spaces, a final full stop or the width of their letters.
#'   Single letters such as `"B"` and `"b"` are different codes, unless the column holds only the
#'   initials of sexes, of yes and no, or of true and false;
#' * repeated column names, list columns, `integer64` or a class with no conversion;
#' * the look of a distance or covariance matrix.
#'
#' Some functions also take a table in a database: see `vignette("databases")`.
#'
#' @section Missing values:
#' A row that is missing in every column is not fitted, and gets `NA` in results by row. No other
#' row is ever dropped. Printing a result counts those rows, and the missing cells of each column.
#'
#' | Function | What it does with a missing cell |
#' |---|---|
#' | [fit_pca()], [choose_rank()] | Predicts it from the row's other cells |
#' | [fit_kmeans()] | Leaves it out of the sum of squares |
#' | Distances, trees, PAM, MDS, silhouettes | Rescales the other columns, as [stats::dist()] does |
#' | Steps on numbers | Learns from the other rows, and passes `NA` on |
#' | Bins, lumps, indicators, encodings | Gives it the level `"(missing)"`, if training had any |
#' | [discover_features()] | May make a feature of being missing |
#' | Classifiers, [fit_glm()], selections, NMF | Refuses it: use [feat_impute()] or [feat_bin()]
#' first |
#'
#' In the first three, a missing category is the level `"(missing)"`. It stays a gap in an ordered
#' factor, and under Gower's distance. Two rows with no column in common are `NA` apart, and a fit
#' gives such pairs the mean distance. Past 10,000 rows, that mean comes from a sample.
#'
#' A missing outcome or weight is always refused, and so is `NA` in a sparse matrix.
#'
#' @section Scale:
#' `scale = TRUE`, the default, standardises numbers and only centres
#' indicators, so that a rare level does not dominate. `scale = "all"`
#' standardises the indicators too. `scale = "balanced"` divides each by the root of its share, as
#' factor analysis of mixed data (FAMD) does, and as multiple correspondence analysis (MCA) does
#' when all the columns are factors. A constant column contributes nothing.
#' Unscaled numbers whose squares would overflow or vanish (a range beyond
#' 1e140, or all ranges below 1e-140) are refused, and so is such an outcome.
#'
#' @section Weights:
#' `weights` is a vector, or the name of a column, which is then not a feature.
#' Weights are relative: the positive ones are rescaled to mean 1. Variances are
#' those of `stats::cov.wt(method = "unbiased")`. A row of weight zero is
#' labelled but not fitted. The largest weight must lie between 1e-50 and 1e50.
#' A weight or an exposure that is a `difftime` counts in years of 365.25 days.
#'
#' @section Prediction:
#' `predict()` matches columns by name, ignores extra ones, and gives one row
#' for each row of `newdata`, or of the training data without it. `NA` in a used
#' column gives `NA`. So does a level that the fit has not seen, with a warning. But if the training
#' data had missing cells, or with `missing = "observed"`, a fit with no outcome uses the row's
#' other cells.
#'
#' A new value is a known level whatever its case, and however R wrote its number:
#' 100000 is `"1e+05"`, and the number 1000 is `"01000"`. Where it may be another
#' code, as the text `"1.1"` may be beside `"1.10"`, it is refused.
#'
#' A formula's terms keep the constants and functions that they name, and the
#' training rows' summaries, such as the mean in `I(x - mean(x))`. A term that
#' still depends on other rows, such as `rank(x)`, can be fitted but not predicted.
#'
#' @section What a saved object holds:
#' A fit has every field of its base R class, and keeps the rest in `$occam`. No
#' object holds a column that it did not use. Of the environment that it was made
#' in, it holds only what its expressions name, and what their functions name in turn.
#'
#' | Object | Holds of the training data |
#' |---|---|
#' | A plan | Nothing, but the vectors and look-up tables that it was given |
#' | A fitted plan | Each row's features, outcome and exposure, and what the steps learned |
#' | PCA, clusters, trees, maps | The columns, weights and row names, and each row's result |
#' | NMF, LSI | Each row's scores and name |
#' | Classifiers, PPR, PCR, PLS, GLMs, discoveries | The columns, outcome, weights and row names |
#' | A fit made in a database | A sample of up to 100,000 rows, for plots |
#' | A filter, a cross-validation, `choose_k()` | No rows |
#'
#' [drop_training()] takes the rows out before you share a fit. A file that an
#' earlier version saved still opens and predicts the same.
#'
#' @section Reports:
#' In RMarkdown or an `.Rnw` file, every result and summary knits as paragraphs and captioned
#' tables. Call `print()` for the console's text instead. Every plot is also a ggplot: see
#' [`autoplot()`][occam_autoplot].
#' The templates `"segmentation"`
#' and `"study-sheet"` open with `rmarkdown::draft(file, template, "occam")`.
#'
#' @section Options:
#' * `occam.threads`: by default [parallelly::availableCores()], which respects a
#'   container's CPU quota and a scheduler's allowance. It is limited by
#'   `OMP_NUM_THREADS`, `OMP_THREAD_LIMIT`, and to two under `R CMD check`. The
#'   number of threads changes no result.
#' * `occam.simd`: `"auto"`, `"avx512"`, `"avx2"` or `"baseline"`. They agree to
#'   rounding. One that the processor lacks gives way to the best that it has.
#' * `occam.max_bytes`: 8 GiB. A call that needs more is refused before it
#'   starts.
#'
#' A long call shows a progress bar and stops at Ctrl-C. Errors have class
#' `occam_error`.
#'
#' @examples
#' pca <- fit_pca(USArrests)
#' segments <- fit_kmeans(USArrests, k = 4)
#' biplot(pca, color = predict(segments))
#' @useDynLib occam, .registration = TRUE, .fixes = "C_"
#' @importFrom rlang %||%
#' @importFrom stats biplot coef confint deviance df.residual drop1 family fitted formula logLik
#'   nobs
#' @importFrom stats predict residuals sigma vcov weights
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

.onUnload <- function(libpath) {
  .Call(C_stop_threads)
  library.dynam.unload("occam", libpath)
}
