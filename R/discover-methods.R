#' Predictions and features of a discovery
#'
#' @param object A result of [discover_features()].
#' @inheritParams predict.occam_glm
#' @param newdata A data frame with the features' columns, or `NULL` for the training rows.
#' @param type A string: `"response"`, `"link"` or `"features"`.
#' @return A vector with a value for each row. For `"features"`, a data frame with a column for each
#'   feature, to give to a model of your own.
#' @examples
#' set.seed(1)
#' found <- discover_features(mpg ~ wt + hp, mtcars)
#' predict(found, mtcars[1:3, ])
#' predict(found, mtcars[1:3, ], type = "features")
#' @export
predict.occam_discovery <- function(
  object,
  newdata = NULL,
  type = c("response", "link", "features"),
  exposure = NULL,
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("response", "link", "features"), "type")
  if (type != "features") {
    return(predict.occam_glm(object, newdata, type, exposure))
  }
  state <- state_of(object)
  if (is_lazy(newdata)) {
    query <- with_features(as_query(newdata), state$design)
    return(as_lazy_table(query, c(query$sql, stats::setNames(query$added, state$feature_names))))
  }
  if (is.null(newdata)) {
    check_has_rows(object)
  }
  frame <- if (is.null(newdata)) state$frame else model_frame(state, newdata)
  features <- structure(
    model_features(state, frame),
    row.names = .row_names_info(frame, 0L),
    class = "data.frame"
  )
  in_given_rows(features, object, newdata)
}

describe_discovery <- function(fit) {
  state <- state_of(fit)
  traits <- traits_of(state$family)
  losses <- vapply(fit$held_out, format, "", digits = 5, big.mark = ",")
  count <- nrow(fit$features)
  plain <- if (!is.na(fit$held_out[["plain"]])) {
    say("{losses[['plain']]} for a plain GLM and ")
  } else {
    ""
  }
  say(
    "{count} feature{?s} for {shorten(deparse1(state$formula[[2]]), 30)} ({traits$name},
     {traits$link} link), from {state$observed} row{?s} and {length(state$searched)} column{?s}.",
    if (count == 0) "Nothing stands out from noise.",
    "On {state$validation$rows} held-out row{?s} the mean deviance is {losses[['discovered']]},
     against {plain}{losses[['constant']]} for a constant.",
    if (length(state$identifiers)) {
      "Left out, as naming the rows: {toString(shorten(state$identifiers), width = 60)}."
    }
  )
}

#' @export
report_of.occam_discovery <- function(x, brief) {
  state <- state_of(x)
  features <- x$features
  rows <- new_frame(
    feature = format(shorten(features$words, if (brief) getOption("width") - 20 else 200)),
    effect = effect_words(features$coefficient, state$family),
    gain = format_share(features$gain / max(sum(features$gain), 1e-300))
  )
  link <- traits_of(state$family)$link
  acts <- switch(
    link,
    identity = "adds to it",
    log = "multiplies it",
    logit = "multiplies its odds",
    "acts on the link's scale"
  )
  base <- format_value(state$family$linkinv(x$coefficients[[1]]))
  unit <- if (is.null(state$exposure)) "" else " per unit of exposure"
  slopes <- any(state$design$set$atoms$kind %in% atom_kinds[c("slope", "log_slope")])
  new_report(
    description = describe_discovery(x),
    features = if (nrow(rows)) {
      captioned(nearest_rows(rows, brief, -features$gain, 13), "The features, and their effects")
    },
    reading = say(
      if (nrow(rows)) {
        "The base is {base}{unit}, and each effect {acts}."
      } else {
        "The mean is {base}{unit}."
      },
      if (slopes) "A slope has none of its effect at its first end, and all at its second.",
      if (!brief && nrow(rows)) {
        "A missing number counts as its median, and a new level as none of those listed."
      }
    )
  )
}

#' @export
summary.occam_discovery <- function(object, ...) {
  check_dots(...)
  whole_report(object, brief = FALSE)
}

#' @export
tidy.occam_discovery <- function(x, ...) {
  check_dots(...)
  as_tidy(x$features)
}

#' @export
glance.occam_discovery <- function(x, ...) {
  check_dots(...)
  state <- state_of(x)
  as_tidy(list(
    nobs = state$observed,
    features = nrow(x$features),
    null.deviance = state$null_deviance,
    deviance = state$deviance,
    held_out = x$held_out[["discovered"]],
    held_out_plain = x$held_out[["plain"]]
  ))
}

#' @export
#' @rawNamespace S3method(drop1, occam_discovery, confint.occam_discovery)
confint.occam_discovery <- function(object, ...) {
  stop_occam(
    "These features were chosen for fitting these rows, so tests and intervals from them would
     mislead.",
    i = 'Give {.code predict(fit, other_rows, type = "features")} to {.fn fit_glm}.'
  )
}
