#' @rdname feat_bin
#' @include feat-kind.R feat-database.R
#' @export
feat_lump <- function(plan, cols, min_share = 0.01, groups = NULL, given = NULL, ...) {
  check_dots(...)
  if (!is.null(groups)) {
    groups <- check_count(groups, "groups")
  }
  given <- given_argument(rlang::enquo(given))
  if (!is.null(given) && is.null(groups)) {
    stop_occam("{.arg given} needs {.arg groups}.")
  }
  add_step(
    plan,
    "lump",
    rlang::enquo(cols),
    min_share = check_number(min_share, "min_share", 0, 1),
    groups = groups,
    given = given
  )
}

define_column_kind(
  "lump",
  feat_lump,
  supervision = function(step) if (is.null(step$groups)) "none" else "choose",
  simpler = "min_share",
  learn = function(values, name, step, context) {
    found <- step_levels(values, name)
    mass <- group_sums(found$codes, length(found$levels), context$mass)
    common <- mass > 0 &
      mass >= (step$min_share - 1e-12) * sum(mass) &
      tolower(found$levels) != "other"
    lumps <- c(found$levels[common], if (any(mass[!common] > 0)) "other")
    # No model could price an empty "other", so the heaviest level then stands for it.
    rest <- if (length(lumps) > sum(common)) length(lumps) else which.max(mass[common])
    # The last entry is for a level that it has not seen.
    map <- c(ifelse(common, cumsum(common), rest), rest)
    if (!is.null(step$groups)) {
      map <- merge_levels(
        map[found$codes],
        length(lumps),
        step$groups,
        given_context(step, name, context)
      )[map]
      lumps <- paste0("group_", seq_len(max(map)))
    }
    list(
      levels = found$levels,
      missing = found$missing,
      map = map,
      lumps = lumps,
      share = mass / sum(mass),
      merged = !is.null(step$groups),
      # A number that an earlier step left constant stays one, since glm() refuses a single level.
      constant = if (is.null(step$groups)) {
        is.numeric(values) && length(mass) == 1
      } else {
        max(map) == 1
      }
    )
  },
  apply = function(values, name, state, all) {
    codes <- state$map[step_codes(values, name, state, length(state$map))]
    if (isTRUE(state$constant)) 0 * codes else coded_factor(codes, state$lumps)
  },
  words = function(state) {
    say(
      if (isTRUE(state$constant)) {
        "no level stands out from noise, so it is the constant 0"
      } else if (state$merged) {
        "{length(state$levels)} level{?s} merged into {length(state$lumps)} group{?s} of rising
         rate"
      } else {
        '{sum(state$lumps != "other")} of {length(state$levels)} level{?s} kept, and any other is
         "{state$lumps[utils::tail(state$map, 1)]}"'
      }
    )
  },
  table = function(state) {
    new_frame(
      level = state$levels,
      lump = state$lumps[utils::head(state$map, -1)],
      share = state$share
    )
  },
  sql = sql_by_level
)
