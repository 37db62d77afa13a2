#' @rdname feat_onehot
#' @include feat-kind.R
#' @export
feat_combine <- function(plan, cols, name = NULL, ...) {
  check_dots(...)
  add_step(plan, "combine", rlang::enquo(cols), name = check_name(name))
}

define_kind(
  "combine",
  feat_combine,
  learn = function(columns, step, context) {
    found <- Map(step_levels, columns, names(columns))
    keys <- key_groups(lapply(found, `[[`, "codes"))$keys
    list(
      gapped = names(Filter(function(one) !is.null(one$missing), found)),
      name = step$name %||% paste(names(columns), collapse = "_"),
      keys = frame_of(Map(function(one, codes) one$levels[codes], found, keys))
    )
  },
  apply = function(columns, state, all) {
    cells <- label_cells(columns, state$keys)
    for (name in state$gapped) {
      cells$keys[[name]][is.na(cells$keys[[name]])] <- missing_level
    }
    new <- stats::complete.cases(cells$keys) & !vctrs::vec_in(cells$keys, state$keys)
    keys <- vctrs::vec_unique(vctrs::vec_rbind(state$keys, vctrs::vec_slice(cells$keys, new)))
    codes <- vctrs::vec_match(cells$keys, keys)[cells$labels]
    stats::setNames(list(coded_factor(codes, joined_levels(keys))), state$name)
  },
  words = function(state) {
    say("{state$name}: {nrow(state$keys)} combination{?s} of {toString(names(state$keys))}.")
  },
  table = function(state) {
    new_frame(column = rep(state$name, nrow(state$keys)), level = joined_levels(state$keys))
  },
  reads = reads_all,
  labels = function(state) lapply(state$keys, unique),
  sql = function(query, inputs, state) {
    parts <- vapply(inputs, FUN.VALUE = "", function(name) {
      levels <- unique(state$keys[[name]])
      sql_by_label(query, name, levels, function(values) {
        found <- respelled_labels(values, name, levels)
        labels <- found$labels[found$codes]
        replace(labels, is.na(labels) & name %in% state$gapped, missing_level)
      })
    })
    # Two combinations that would be spelled alike have been told apart by a number.
    if (!anyDuplicated(do.call(paste, c(unname(as.list(state$keys)), sep = "_")))) {
      paste0("(", paste(parts, collapse = " || '_' || "), ")")
    }
  }
)
