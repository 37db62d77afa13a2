# What a column holds, by its type and class.

# These are stored as what they mean.
base_classes <- c("factor", "ordered", "Date", "POSIXct", "POSIXt", "difftime", "AsIs")

has_own_class <- function(values) {
  is.object(values) && is.atomic(values) && !all(class(values) %in% c(base_classes, "integer64"))
}

# The column, with NA wherever its own is.na() says so, as for the missing codes of SPSS.
with_gaps <- function(values) {
  if (!has_own_class(values)) {
    return(values)
  }
  if (inherits(values, "haven_labelled_spss")) {
    need_package("haven", "A column from SPSS")
  }
  hidden <- which(is.na(values) & !is.na(unclass(values)))
  if (length(hidden)) {
    values[hidden] <- NA
  }
  values
}

# A column through its own conversion, since its storage may mean something else. NULL if it has
# none.
plain_values <- function(values) {
  if (!has_own_class(values)) {
    return(values)
  }
  values <- with_gaps(values)
  if (!is.null(class_kind(values)) && !inherits(values, "units")) {
    return(values)
  }
  convert <- switch(typeof(values), character = as.character, logical = as.logical, as.double)
  plain <- tryCatch(convert(values), error = function(error) NULL, warning = function(warning) NULL)
  if (length(plain) == length(values)) `dim<-`(plain, dim(values))
}

# New data must have the same kind as the training data. A kind that starts
# with "!" is refused.
column_kind <- function(values, rows) {
  type <- typeof(values)
  if (is.list(values) || length(values) != rows) {
    return(if (inherits(values, "POSIXlt")) "!POSIXlt" else "!list or matrix")
  }
  if (is.object(values) && !is.null(kind <- class_kind(values))) {
    return(kind)
  }
  switch(
    type,
    double = ,
    integer = "number",
    logical = "logical",
    character = "factor",
    paste0("!", type)
  )
}

class_kind <- function(values) {
  if (identical(class(values), "factor")) {
    return("factor")
  }
  kinds <- c(
    integer64 = "!integer64",
    ordered = "ordered",
    factor = "factor",
    Date = "date",
    POSIXct = "date-time",
    difftime = paste("time in", unlist(attr(values, "units")))[1],
    units = paste("number in", paste(unlist(attr(values, "units")), collapse = " "))
  )
  known <- inherits(values, names(kinds), which = TRUE) > 0
  if (any(known)) kinds[[which.max(known)]]
}

is_categorical <- function(kinds) {
  kinds == "factor" | kinds == "ordered"
}
