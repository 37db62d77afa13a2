# A discovery's features, for a table in a database.

#' @export
with_predictor.occam_discovered <- function(state, query) {
  design <- state$design
  computed <- design$computed
  offsets <- if (length(computed$offsets)) {
    sql_offsets(computed, query, sql_inputs(computed, query, integer()))
  }
  query <- with_features(query, design)
  slopes <- design$set$coefficient
  terms <- translate(query, ~ slopes[-1] * query$added)
  with_columns(query, sql_sum(c(sql_numbers(query, slopes[1]), terms, offsets)))
}

# The query with a column for each feature but the intercept.
with_features <- function(query, design) {
  set <- design$set
  if (nrow(set$parts) == 1) {
    return(replace(query, "added", list(character())))
  }
  read <- expecting_unseen(encoded_query(
    with_computed_terms(query, design),
    design$shape,
    takes_gaps = TRUE
  ))
  inexact <- is_computed(read, read$sql[design$shape$names])
  atoms <- vapply(seq_len(nrow(set$atoms)), sql_atom, "", read, design, inexact)
  read <- with_columns(replace(read, c("sql", "first"), query[c("sql", "first")]), atoms)
  parts <- set$parts[-1, , drop = FALSE]
  with_columns(read, apply(parts, 1, function(own) paste(read$added[own], collapse = " * ")))
}

# As term_frame().
with_computed_terms <- function(query, design) {
  computed <- design$computed
  terms <- seq_along(computed$labels)
  inputs <- if (length(terms)) sql_inputs(computed, query, terms)
  for (term in terms) {
    variable <- computed$variables[[which(computed$coding[, term] > 0)]]
    sql <- sql_variable(variable, query, computed, inputs)
    labelled <- length(variable$levels) > 0 && variable$kind != "logical"
    if (length(variable$levels)) {
      values <- if (labelled) variable$levels else c(0, 1)
      sql <- sql_case(query, sql, seq_along(values), sql_values(query, values))
    }
    names <- names(main_effect(variable, as.list(sql), computed$labels[term]))
    query <- with_named_columns(query, stats::setNames(sql, names), if (labelled) "" else 0)
  }
  query
}

sql_atom <- function(i, query, design, inexact) {
  atom <- lapply(design$set$atoms, `[[`, i)
  j <- design$layout$origins[atom$column]
  x <- query$columns[j]
  if (atom$kind == atom_kinds[["group"]]) {
    code <- if (j == atom$column) x else translate(query, ~ case_when(is.null(x) ~ 2L, TRUE ~ 1L))
    members <- sql_numbers(query, atom$members)
    return(sql_lookup(query, code, seq_along(members[-1]), members[-1], members[1]))
  }
  x <- translate(query, ~ coalesce(x, design$layout$fills[atom$column]))
  ends <- c(atom$lower, atom$upper)
  if (atom$kind == atom_kinds[["band"]]) {
    known <- is.finite(ends)
    values <- sql_numbers(query, c(0, 1, 0)[c(known[1], TRUE, known[2])])
    return(sql_bins(query, x, sql_edges(ends[known], inexact[j]), values))
  }
  shift <- design$layout$shifts[atom$column]
  logged <- atom$kind == atom_kinds[["log_slope"]]
  along <- if (logged) translate(query, ~ log(x + shift)) else x
  scaled <- if (logged) log(ends + shift) else ends
  rise <- 1 / diff(scaled)
  outer <- sql_numbers(query, c(0, 1)[order(ends)])
  line <- translate(query, ~ (along - scaled[1]) * rise)
  sql_bins(query, x, sort(ends), c(outer[1], line, outer[2]))
}
