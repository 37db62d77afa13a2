# feat_impute(method = "pca"): each gap gets its expected value under the model of pca-gaps.R. A
# factor's gap is one in each of its indicators, and becomes the likeliest level.

# Each column's guess for each row, in its own terms.
completed_columns <- function(state, data) {
  features <- column_list(complete_table(state$model, indicator_table(data)))
  Map(split(seq_along(features), feature_columns(data)), state$each, f = function(own, column) {
    guesses <- pmin(pmax(features[[own[1]]], state$low[own[1]]), state$high[own[1]])
    switch(
      column$kind,
      factor = column$levels[max.col(do.call(cbind, features[own]), "first")],
      ordered = column$levels[round(guesses)],
      date = round(guesses),
      guesses
    )
  })
}

#' @include feat-kind.R step-impute.R
NULL

define_kind(
  "complete",
  feat_impute,
  title = "feat_impute",
  fills = TRUE,
  learn = function(columns, step, context) {
    training <- training_data(frame_of(columns), context$mass, allow_missing = TRUE, ranks = TRUE)
    data <- training$data
    check_expandable(data)
    check_memory(
      2 * data$rows * length(feature_columns(data)),
      "Completing these columns",
      "Lump the rare levels first."
    )
    fitted <- weighted_part(list(data = indicator_table(data), weights = training$weights))
    each <- lapply(seq_along(columns), function(j) {
      list(
        kind = kind_of_column(columns[[j]]),
        levels = as.vector(column_levels(data, j)),
        indicator = step$indicator
      )
    })
    c(
      list(shape = data[shape_fields], each = stats::setNames(each, names(columns))),
      list(model = learn_gap_model(fitted$data, fitted$weights)),
      learn_encoder(fitted$data, NULL, "none")[c("low", "high")]
    )
  },
  apply = function(columns, state, all) {
    # A level that is new stays as it is, and tells nothing of the other columns.
    data <- expecting_unseen(match_table(state$shape, frame_of(columns)))
    check_complete(data, "newdata", allow_missing = TRUE)
    filled <- Map(
      filled_column,
      columns,
      names(columns),
      state$each,
      completed_columns(state, data)
    )
    `attr<-`(spread_outputs(filled), "sources", NULL)
  },
  words = function(state) {
    say(
      "{toString(names(state$each))}: missing values are predicted from the others, by
       {ncol(state$model$loadings)} component{?s}."
    )
  },
  table = function(state) {
    columns <- feature_columns(state$shape)
    explained <- ifelse(is.finite(state$model$scale), pmax(1 - state$model$noise, 0), 0)
    new_frame(column = names(state$each), explained = as.vector(tapply(explained, columns, mean)))
  },
  figure = function(...) paired_figures(...)
)
