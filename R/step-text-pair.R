#' @rdname feat_rate
#' @include feat-kind.R
#' @export
feat_text_pair <- function(plan, cols, embeddings = NULL, ...) {
  check_dots(...)
  add_step(plan, "text_pair", rlang::enquo(cols), embeddings = as_embeddings(embeddings))
}

define_kind(
  "text_pair",
  feat_text_pair,
  learn = function(columns, step, context) {
    if (length(columns) != 2) {
      stop_occam("{.fn feat_text_pair} needs 2 columns, and got {length(columns)}.")
    }
    texts <- unlist(Map(as_text, columns, names(columns), TRUE), use.names = FALSE)
    slots <- term_slots(texts[!is.na(texts)])
    list(
      columns = names(columns),
      embeddings = step$embeddings,
      frequencies = list(
        terms = slots$terms,
        found = diff(slots$p),
        documents = as.double(sum(!is.na(texts)))
      )
    )
  },
  apply = function(columns, state, all) {
    as.list(compare_texts(
      columns[[1]],
      columns[[2]],
      text_measures[c(TRUE, TRUE, TRUE, !is.null(state$embeddings))],
      state$embeddings,
      state$frequencies
    ))
  },
  words = function(state) {
    say("{state$columns}: compared, with {length(state$frequencies$terms)} known word{?s}.")
  },
  table = function(state) {
    new_frame(term = state$frequencies$terms, documents = state$frequencies$found)
  }
)
