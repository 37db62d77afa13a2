# The class `means`, `pooled` covariance and `scatter` matrices of the standardised
# features that are `kept`.
discriminant_moments <- function(source, pooled, prior, shrinkage) {
  shrinkage <- check_number(shrinkage, "shrinkage", 0, 1)
  found <- class_moments(source, pooled)
  encoder <- found$encoder
  kept <- full_rank_features(encoder)
  if (all(encoder$scale == Inf)) {
    stop_occam("Every feature is constant, so none tells the classes apart.")
  }
  freedom <- sum(found$freedom)
  if (freedom == 0) {
    stop_occam("Every class has only one row, so nothing shows how rows vary within a class.")
  }
  moments <- c(
    found[c("encoder", "freedom", "counts")],
    list(
      source = found,
      kept = kept,
      shrinkage = shrinkage,
      names = encoder$features[kept],
      labels = feature_labels(encoder)[kept],
      scale = encoder$scale[kept],
      prior = class_prior(prior, names(found$counts), found$mass),
      means = t(found$means / encoder$scale)[, kept, drop = FALSE],
      original_means = t(found$means + encoder$center)[, kept, drop = FALSE]
    )
  )
  if (is.null(found$residuals)) {
    width <- length(encoder$scale)
    scatter <- array(found$scatter, c(width, width, length(found$scatter) / width^2))
    moments$scatter <- scatter[kept, kept, , drop = FALSE]
    moments$pooled <- rowSums(moments$scatter, dims = 2) / freedom
    variances <- diag(moments$pooled)
  } else {
    moments$residuals <- found$residuals[, kept, drop = FALSE] / sqrt(freedom)
    variances <- colSums(moments$residuals^2)
  }
  # A feature with no spread within classes shrinks towards its whole spread.
  moments$within <- sqrt(ifelse(variances > null_variance^2, variances, 1))
  moments
}

# All but each factor's most common level, the first among equals.
full_rank_features <- function(encoder) {
  columns <- feature_columns(encoder)
  by_share <- order(columns, -signif(encoder$mean, 12))
  base <- by_share[!duplicated(columns[by_share]) & encoder$sizes[columns[by_share]] > 1]
  setdiff(seq_along(columns), base)
}

# A matrix by kept feature, with rows of zeros for the others.
all_features <- function(x, moments) {
  all <- matrix(0, length(moments$encoder$scale), ncol(x))
  all[moments$kept, ] <- x
  all
}

class_prior <- function(prior, classes, mass) {
  prior <- prior %||% unname(mass / sum(mass))
  if (!is.null(names(prior)) && setequal(names(prior), classes)) {
    prior <- unname(prior[classes])
  }
  valid <- is.numeric(prior) &&
    is.null(names(prior)) &&
    length(prior) == length(classes) &&
    !anyNA(prior)
  if (!valid || any(prior < 0) || abs(sum(prior) - 1) > 1e-5) {
    stop_occam(
      "{.arg prior} must have a probability for each of {.val {classes}}, and they must add up
       to 1."
    )
  }
  stats::setNames(as.vector(prior) / sum(prior), classes)
}
