# The check on the columns that no step touched, which a model would otherwise be the first to read.
# It is no step of the user's: a fitted plan keeps it as `untouched`, and runs it last.

define_column_kind(
  "known",
  identity,
  title = "predict",
  learn = function(values, name, step, context) NULL,
  apply = function(values, name, state, all) {
    if (is.null(state$levels)) {
      if (is_categorical(kind_of_column(values)) && !all(is.na(values))) {
        check_same_kind("factor", state$kind, name, "newdata")
      }
      return(values)
    }
    codes <- match_codes(values, name, state$levels)
    if (state$kind == "text") {
      return(state$spellings[codes])
    }
    coded_factor(
      match(state$spellings, state$declared)[codes],
      state$declared,
      ordered = state$kind == "ordered"
    )
  },
  words = function(state) "unchanged",
  table = function(state) new_frame(kind = state$kind),
  sql = function(query, name, state, apply) {
    if (is.null(state$levels)) query$sql[[name]] else sql_by_level(query, name, state, apply)
  }
)
