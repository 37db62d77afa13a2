# The encoder: what a fit learns about its columns, and applies to new ones.
# A feature is (value - center) / scale, and a constant's scale is infinite.
# `scaling` is "none", "numbers", "all" or "balanced".
learn_encoder <- function(data, weights, scaling, center = TRUE) {
  encoder_of(.Call(C_moments, data, weights, job()), data, scaling, center)
}

encoder_of <- function(moments, data, scaling, center) {
  ranges <- moments$high - moments$low
  reach <- pmax.int(abs(moments$low), abs(moments$high))
  constant <- ranges <= 4 * .Machine$double.eps * reach | ranges < 1e-305
  spread <- moments$sd
  if (!center) {
    spread <- root_mean_square(moments, data$rows)
    constant <- reach == 0
    ranges <- reach
  }
  indicator <- is_indicator(data)
  scaled <- switch(scaling, none = FALSE, numbers = !indicator, TRUE)
  scale <- rep_len(1, length(spread))
  scale[scaled] <- spread[scaled]
  if (scaling == "balanced") {
    scale[indicator] <- balanced_scales(moments, data)[indicator]
  }
  scale[constant] <- Inf
  encoder <- list(
    names = data$names,
    kinds = data$kinds,
    levels = data$levels,
    sizes = data$sizes,
    features = feature_names(data),
    scaling = scaling,
    mean = moments$mean,
    low = moments$low,
    high = moments$high,
    ranges = replace(ranges / scale, constant, 0),
    spread = spread / scale,
    freedom = moments$freedom,
    center = if (center) moments$mean else numeric(length(scale)),
    scale = scale
  )
  encoder$gaps <- data$gaps
  encoder
}

# FAMD gives a level the variance of one less its share, so that a factor counts as one number for
# each level but one. When all the columns are factors, MCA divides that by their count.
balanced_scales <- function(moments, data) {
  factors <- if (all(data$sizes > 0)) length(data$sizes) else 1
  unit <- if (moments$freedom > 0) data$rows / moments$freedom else 1
  sqrt(pmax(moments$mean, 0) * unit * factors)
}

# What scale() divides by when it does not centre.
root_mean_square <- function(moments, rows) {
  mean_part <- moments$mean * sqrt(rows / if (rows > 1) moments$freedom else 1)
  Mod(complex(real = moments$sd, imaginary = mean_part))
}

# Numbers keep their own names when an indicator's would clash with one.
feature_names <- function(data) {
  if (all(data$sizes == 0L)) {
    return(data$names)
  }
  columns <- feature_columns(data)
  indicator <- data$sizes[columns] > 0
  names <- column_label(data, columns)
  names[indicator] <- paste0(names[indicator], "_", unlist(data$levels))
  numbers_first <- order(indicator)
  names[numbers_first] <- make.unique(names[numbers_first], sep = "_")
  names
}

feature_labels <- function(encoder) {
  encoder$features %||% paste0("V", seq_along(encoder$scale))
}

encode <- function(encoder, data) {
  data$center <- encoder$center
  data$scale <- encoder$scale
  data
}

# The rows as a matrix of features: encoded, or with no encoder in original units.
feature_matrix <- function(encoder, data) {
  features <- .Call(C_features, encode(encoder, data), job())
  name_matrix(features, data$row_names, feature_names(data))
}

# From a matrix of features to original units.
decode <- function(encoder, features) {
  varying <- is.finite(encoder$scale)
  scale <- ifelse(varying, encoder$scale, 0)
  center <- ifelse(varying, encoder$center, encoder$mean)
  original <- t(t(features) * scale + center)
  colnames(original) <- encoder$features
  original
}

describe_scaling <- function(encoder) {
  factors <- any(encoder$sizes > 0)
  scaling <- switch(
    encoder$scaling,
    none = "Columns are not scaled.",
    numbers = if (factors) {
      "Numbers are standardised; factors become centred indicators."
    } else {
      "Columns are standardised."
    },
    all = "Numbers and indicators are standardised.",
    balanced = if (!factors) {
      "Columns are standardised."
    } else if (all(encoder$sizes > 0)) {
      "Levels are weighted as in multiple correspondence analysis."
    } else {
      "Numbers are standardised, and levels are weighted as in FAMD."
    }
  )
  paste(
    c(scaling, if (any(encoder$kinds == "rank")) "Ordered factors count as their ranks."),
    collapse = " "
  )
}

describe_count <- function(rows, weighted) {
  say(if (weighted) "{rows} weighted row{?s}" else "{rows} row{?s}")
}

describe_table <- function(encoder, rows, weighted) {
  factors <- sum(encoder$sizes > 0)
  among <- say(if (factors) " ({factors} factor{?s})" else "")
  say("{describe_count(rows, weighted)} and {length(encoder$sizes)} column{?s}{among}")
}

# For methods that average rows. Unscaled columns move near zero, where means
# are accurate, by a round amount, which leaves whole numbers whole and tied. With gaps, the origin
# must be the mean itself, which stands for a column that a cluster lacks.
center_roundly <- function(encoder) {
  if (encoder$scaling == "none" && is.null(encoder$gaps)) {
    step <- 2^floor(log2(encoder$ranges / 16))
    encoder$center <- ifelse(step > 0, round(encoder$mean / step) * step, encoder$mean)
  }
  encoder
}

scaled_scatter <- function(scatter, scale) {
  t(scatter / scale) / scale
}

describe_rows <- function(state, encoder = state$encoder, rows = state$data$rows) {
  unkept <- state$unkept
  describe_table(encoder, unkept$rows %||% rows, unkept$weighted %||% !is.null(state$weights))
}
