#' Split rows for validation
#'
#' `split_holdout()` deals the rows into a training set, a validation set on which to
#' choose among models, and a test set on which to judge the winner once.
#' `split_folds()` deals them into folds. Both follow [set.seed()].
#'
#' @param data A data frame.
#' @param shares A named numeric vector that adds up to 1.
#' @param folds A whole number of folds.
#' @param strata A vector, or the name of a column, whose values every part gets in the
#'   same proportions, such as a rare outcome. Many numbers are cut into tenths.
#' @param group A vector, or the name of a column, whose equal values stay together,
#'   such as a policy's id. A group's stratum is the rarest among its rows.
#' @param time A vector, or the name of a column, of dates, times or numbers such as years. The
#'   parts then follow each other in time, and equal times stay together. [cross_validate()] trains
#'   such folds only on earlier ones.
#' @param ... Must be empty.
#' @return `split_holdout()`: a named list of data frames, each in the original order.
#'   `split_folds()`: an integer vector with each row's fold.
#' @examples
#' set.seed(1)
#' parts <- split_holdout(iris, strata = "Species")
#' table(parts$test$Species)
#' table(split_folds(ChickWeight, folds = 5, group = "Chick"))
#' by_time <- split_holdout(policies, time = "start_date")
#' sapply(by_time, function(part) format(range(part$start_date)))
#' @export
split_holdout <- function(
  data,
  shares = c(train = 0.6, validation = 0.2, test = 0.2),
  strata = NULL,
  group = NULL,
  time = NULL,
  ...
) {
  check_dots(...)
  data <- as_frame(data)
  valid <- is.numeric(shares) && length(shares) > 1 && !anyNA(shares) && all(shares > 0)
  if (
    !valid ||
      abs(sum(shares) - 1) > 1e-8 ||
      !rlang::is_named(shares) ||
      anyDuplicated(names(shares))
  ) {
    stop_occam(
      "{.arg shares} must be two or more positive numbers, each with its own name, that add up
       to 1."
    )
  }
  part <- deal_rows(data, shares, strata, group, time)
  stats::setNames(
    lapply(seq_along(shares), function(i) vctrs::vec_slice(data, which(part == i))),
    names(shares)
  )
}

#' @rdname split_holdout
#' @export
split_folds <- function(data, folds = 10, strata = NULL, group = NULL, time = NULL, ...) {
  check_dots(...)
  folds <- check_count(folds, "folds", 2)
  if (missing(data) || length(dim(data)) != 2) {
    stop_occam("{.arg data} must be a data frame.")
  }
  found <- deal_rows(data, rep(1 / folds, min(folds, nrow(data) + 1)), strata, group, time)
  if (is.null(time)) found else structure(found, in_time = TRUE)
}

# Units, which are groups or else rows, are lined up by stratum and size, at random
# within those, and dealt out in turn.
deal_rows <- function(data, shares, strata, group, time = NULL) {
  check_in_memory(data, "data")
  empty <- find_empty_rows(data)
  if (!is.null(empty)) {
    local_row_numbers(empty)
    given <- lapply(
      list(data = data, strata = strata, group = group, time = time),
      without_empty,
      empty
    )
    return(with_empty(deal_rows(given$data, shares, given$strata, given$group, given$time), empty))
  }
  if (!is.null(time)) {
    check_time_alone(strata, group)
    return(cut_in_time(row_values(time, data, "time"), shares))
  }
  strata <- row_values(strata, data, "strata")
  group <- row_values(group, data, "group")
  unit <- if (is.null(group)) seq_len(nrow(data)) else value_groups(group, "group")
  units <- if (is.null(group)) nrow(data) else max(unit, 0L)
  if (units < length(shares)) {
    stop_occam(
      "The data has only {units} {if (is.null(group)) 'row' else 'group'}{cli::qty(units)}{?s}: too
       few for that many parts."
    )
  }
  if (is.null(strata) && is.null(group)) {
    return(.Call(C_shuffle, rep(seq_along(shares), part_sizes(shares, units)), draw_seed()))
  }
  strata <- strata %||% integer(nrow(data))
  if (is.numeric(strata) && !is.object(strata) && vctrs::vec_unique_count(strata) > 10) {
    strata <- findInterval(
      strata,
      unique(stats::quantile(strata, 1:9 / 10, names = FALSE)),
      left.open = TRUE
    )
  }
  strata <- value_groups(strata, "strata")
  common_first <- order(-tabulate(strata)[strata])
  stratum <- integer(units)
  stratum[unit[common_first]] <- strata[common_first]
  sizes <- tabulate(unit, units)
  line <- order(stratum, -sizes, sample.int(units))
  part <- integer(units)
  part[line] <- if (all(sizes == sizes[1])) {
    even_turns(shares, units)
  } else {
    .Call(C_deal, sizes[line], stratum[line], as.double(shares))
  }
  part[unit]
}

check_time_alone <- function(strata, group) {
  if (!is.null(strata) || !is.null(group)) {
    stop_occam(
      "{.arg time} alone decides each row's part, so it takes no {.arg strata} or {.arg group}.",
      i = "To keep a group together, give all its rows one time, such as its first."
    )
  }
}

# Parts that follow each other, as near to their shares as they can be with equal times together.
cut_in_time <- function(times, shares) {
  moments <- key_groups(list(
    if (is.ordered(times)) as.integer(times) else days_like(times, "time", times)
  ))$labels
  passed <- cumsum(tabulate(moments)) / length(moments)
  parts <- length(shares)
  if (max(moments, 0) < parts) {
    stop_occam(
      "{.arg time} has only {max(moments, 0)} distinct value{?s}: too few for that many parts."
    )
  }
  ends <- 0
  for (part in seq_len(parts - 1)) {
    nearest <- which.min(abs(passed - sum(shares[seq_len(part)]) / sum(shares)))
    ends[part + 1] <- min(max(nearest, ends[part] + 1), length(passed) - parts + part)
  }
  findInterval(moments, ends, left.open = TRUE)
}

# Whether a vector of folds runs forward in time.
are_in_time <- function(folds) {
  inherits(folds, c("Date", "POSIXt")) || isTRUE(attr(folds, "in_time"))
}

# In proportion to the shares, and at least 1.
part_sizes <- function(shares, units) {
  counts <- diff(c(0, round(cumsum(shares) / sum(shares) * units)))
  for (empty in which(counts == 0)) {
    counts[c(empty, which.max(counts))] <- c(1, max(counts) - 1)
  }
  counts
}

# The parts in turn, each as often as its share.
even_turns <- function(shares, units) {
  counts <- part_sizes(shares, units)
  rep(seq_along(counts), counts)[order((sequence(counts) - 0.5) / rep(counts, counts))]
}

# A count of random folds, or each row's fold, as integers from 1.
as_folds <- function(folds, data, strata = NULL, group = NULL) {
  if (length(folds) == 1) {
    return(split_folds(data, folds, strata, group))
  }
  folds <- as.integer(as_labels(folds, "folds", nrow(data)))
  if (max(folds) < 2) {
    stop_occam("{.arg folds} must have at least 2 different folds.")
  }
  group <- row_values(group, data, "group")
  split <- which(folds != folds[match(group, group)])
  if (length(split)) {
    stop_occam("{.arg folds} puts group {.val {group[split[1]]}} in more than one fold.")
  }
  folds
}
