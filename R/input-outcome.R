# Outcomes and GLM families.

# Numbers stay numbers, and mean regression. Anything else is a factor of the
# classes that occur.
as_outcome <- function(y, name, rows) {
  data <- read_columns(y, name)
  if (length(data$kinds) != 1) {
    stop_occam("The outcome {.field {name}} must be one column.")
  }
  if (data$rows != rows) {
    stop_occam(
      "The outcome {.field {name}} has {data$rows} value{?s} for {rows} row{?s}.",
      i = "Give one for each row."
    )
  }
  data$names <- name
  data <- checked_table(data, name)
  check_complete(data, what = "The outcome {.field {data$names}}")
  values <- as.vector(table_column(data, 1))
  if (data$kinds == "logical") {
    return(factor(values))
  }
  if (data$sizes == 0) {
    check_magnitude(max(values, -min(values)), data, "Change its units.")
    as.double(values)
  } else {
    coded_factor(values, as.character(data$levels[[1]]))
  }
}

as_family <- function(family) {
  if (is_column_name(family)) {
    family <- get0(family, asNamespace("stats"), mode = "function") %||% family
  }
  if (is.function(family)) {
    family <- family()
  }
  if (!inherits(family, "family")) {
    stop_argument(family, "family", "a GLM family, such as poisson()")
  }
  family
}

is_linear <- function(family) {
  family$family == "gaussian" && family$link == "identity"
}

# The outcome as the numbers that `family` takes. The second class is the event.
glm_response <- function(y, family, name) {
  binomial <- endsWith(family$family, "binomial")
  if (is.factor(y)) {
    if (!binomial || nlevels(y) != 2) {
      stop_occam(
        "The outcome {.field {name}} has {nlevels(y)} class{?es}, which the {family$family}
         family cannot fit.",
        i = "Two classes take {.code binomial()}; the other families take numbers."
      )
    }
    return(as.integer(y) - 1)
  }
  wanted <- switch(
    family$family,
    binomial = ,
    quasibinomial = list("from 0 to 1", y < 0 | y > 1),
    poisson = ,
    quasipoisson = list("0 or more", y < 0),
    Gamma = ,
    inverse.gaussian = list("above 0", y <= 0)
  )
  row <- which(wanted[[2]] %||% FALSE)[1]
  if (!is.na(row)) {
    stop_occam(
      "The outcome {.field {name}} is {y[row]} in row {row}, and the {family$family} family
       needs values {wanted[[1]]}."
    )
  }
  if (family$family == "poisson" && any(abs(y - round(y)) > 1e-7)) {
    stop_occam(
      "The outcome {.field {name}} is not a whole count in row {which(abs(y - round(y)) >
       1e-7)[1]}.",
      i = "If it is a rate, model the count, with the logarithm of the exposure as an offset."
    )
  }
  y
}

# A family's functions hold the frame that made them, and through its arguments the caller's.
portable_family <- function(family) {
  maker <- get0(family$family, asNamespace("stats"), mode = "function", inherits = FALSE)
  remade <- if (family$link %in% glm_links && family$family != "quasi" && !is.null(maker)) {
    eval(as.call(list(maker, link = family$link)), baseenv())
  }
  same <- identical(remade, family, ignore.environment = TRUE)
  if (same) remade else self_contained(family)
}
