# The rating factors behind a model's inputs. One is a raw column, unless a step makes it of
# several, as an age or a principal component is made. A plan is then split in two: the steps
# `before`, from raw rows to the factors, and those `after`, from the factors to the model's inputs.
# In both, the factors have names of their own, since a step may overwrite its input.

define_kind(
  "copy",
  identity,
  takes = "none",
  keeps = TRUE,
  learn = function(columns, step, context) NULL,
  apply = function(columns, state, all) columns,
  narrow = function(state, inputs) state,
  words = function(state) character(),
  table = function(state) new_frame(column = character()),
  sql = function(query, inputs, state) unname(query$sql[inputs])
)

copy_step <- function(from, to) {
  list(kind = "copy", inputs = from, outputs = to, sources = from, state = list())
}

# `columns` are the raw ones. Also gives each factor's `titles`, the `labels` that steps know for
# it, and by column the factors that it `reads` and whether it is still such a factor `itself`.
split_plan <- function(steps, columns) {
  split <- with_factors(list(), columns)
  for (step in steps) {
    kind <- kind_of(step)
    stand_in <- kind$stand_in(step)
    if (!is.null(stand_in)) {
      split$before <- c(split$before, list(stand_in$before))
      split <- with_factors(split, stand_in$after$inputs, stand_in$before$outputs)
      split$placed <- c(split$placed, stand_in$after$inputs)
    }
    split$before <- c(split$before, list(step))
    step <- stand_in$after %||% step
    reads <- kind$reads(step)
    if (is.null(reads)) {
      split <- with_factors(
        split,
        step$outputs,
        titles = sprintf(kind$meaning %||% "%s", step$outputs)
      )
      next
    }
    split <- with_labels(split, kind$labels(step$state))
    split$after <- c(split$after, list(step))
    split$reads[step$outputs] <- lapply(reads, function(names) unique(unlist(split$reads[names])))
    if (!kind$fills && kind$takes != "all" && step$kind != "known") {
      split$itself <- setdiff(split$itself, step$outputs)
    }
  }
  split
}

with_factors <- function(split, columns, from = columns, titles = columns) {
  factors <- sprintf("\rfactor %d", length(split$titles) + seq_along(columns))
  split$before <- c(split$before, list(copy_step(from, factors)))
  split$after <- c(split$after, list(copy_step(factors, columns)))
  split$titles <- c(split$titles, stats::setNames(titles, factors))
  split$reads <- replace(as.list(split$reads), columns, as.list(factors))
  split$itself <- union(split$itself, columns)
  split
}

with_labels <- function(split, labels) {
  for (name in intersect(names(labels), split$itself)) {
    factor <- split$reads[[name]]
    split$labels <- replace(
      as.list(split$labels),
      factor,
      list(union(split$labels[[factor]], labels[[name]]))
    )
  }
  split
}

# The `steps` that lead to some columns, and those of the `given` ones that are `needed` for them.
steps_to <- function(steps, columns, given) {
  live_plan(list(steps = steps, features = columns, needed = given))[c("steps", "needed")]
}

# The rows, with each output of the `steps` under its name.
planned_rows <- function(rows, steps) {
  columns <- .subset(rows, TRUE)
  for (step in steps) {
    columns[step$outputs] <- kind_of(step)$apply(columns[step$inputs], step$state, columns)
  }
  structure(columns, row.names = .row_names_info(rows, 0L), class = "data.frame")
}
