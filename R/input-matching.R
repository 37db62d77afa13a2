# How any column is read as labels, and how those are matched to the levels that a fit knows.

# Any column as `codes` and `labels`, in which a blank is NA.
read_labels <- function(values, name) {
  values <- plain_column(values, name)
  found <- distinct_labels(values, name)
  labels <- found$labels
  if (inherits(values, "Date")) {
    labels <- format(.Date(labels))
  }
  if (is.double(labels)) {
    # A key of 16 digits needs them all.
    long <- abs(labels) >= 1e15 & abs(labels) <= 2^53 & !is.na(labels)
    labels <- replace(sprintf(c("%.15g", "%.0f")[long + 1], labels), is.na(labels), NA)
  }
  spellings <- as.character(labels)
  list(
    codes = found$codes,
    labels = clean_labels(spellings, name),
    spellings = spellings,
    raw = found$labels
  )
}

lower_labels <- function(labels) {
  utf8::utf8_normalize(labels, map_case = TRUE)
}

# The number that each label spells, or NA. Longer strings of digits would be rounded together.
label_values <- function(labels) {
  values <- match(labels, c("FALSE", "TRUE")) - 1
  plain <- which(looks_like(labels, "plain"))
  values[plain] <- as.numeric(labels[plain])
  replace(values, abs(values) > 2^53 & !looks_like(labels, "exponent"), NA)
}

# The place in `levels` of each label that read_labels() `found`, or NA. Case makes no new level,
# and nor does the way that R wrote a number: 100000 is "1e+05", and 1000 is "01000".
match_labels <- function(found, levels, name) {
  places <- match(found$labels, levels)
  open <- is.na(places) & !is.na(found$labels)
  numbers <- !is.character(found$raw)
  if (!any(open) && !(numbers && any(startsWith(levels, "0"), na.rm = TRUE))) {
    return(places)
  }
  used <- occurring(found)
  open <- which(open & used)
  folded <- lower_labels(levels)
  if (!anyDuplicated(folded[nchar(folded) == 1])) {
    places[open] <- match(lower_labels(found$labels[open]), folded)
  }
  known <- label_values(levels)
  asked <- which(used & (numbers | is.na(places)))
  values <- label_values(found$labels[asked])
  twins <- match(values, known, incomparables = NA)
  # Two spellings of a number in text, such as "1.1" and "1.10", may be two codes.
  clear <- numbers |
    looks_like(found$labels[asked], "exponent") |
    looks_like(levels[twins], "exponent")
  doubtful <- which(!is.na(twins) & (!clear | values %in% known[duplicated(known)]))
  if (length(doubtful)) {
    stop_occam(
      "Column {.field {name}} has the code {.val {found$labels[asked[doubtful[1]]]}}, which may or
       may not be the level {.or {.val {levels[known %in% values[doubtful[1]]]}}} of the fit.",
      i = 'Spell it as the training data did. {.code read.csv(colClasses = "character")} keeps the
           zeros of a code.'
    )
  }
  places[asked] <- ifelse(is.na(twins), places[asked], twins)
  places
}

# New values as codes of `levels`. An unseen one gets the code `unseen`, or NA and a warning.
# A gap gets the code `missing`, or NA.
match_codes <- function(values, name, levels, unseen = NULL, arg = "newdata", missing = NULL) {
  found <- read_labels(values, name)
  places <- match_labels(found, levels, name)
  new <- is.na(places) & !is.na(found$labels)
  if (any(new)) {
    new <- new & occurring(found)
  }
  if (is.null(unseen) && any(new)) {
    warn_unseen(arg, paste(dQuote(found$labels[new], FALSE), "in", name))
  }
  places <- replace(places, new, unseen %||% NA)
  if (is.null(missing)) {
    return(recode(found$codes, places))
  }
  codes <- replace(places, is.na(found$labels), missing)[found$codes]
  replace(codes, is.na(found$codes), missing)
}

# As read_labels(), with the spelling of `levels` wherever a label is one of them.
respelled_labels <- function(values, name, levels) {
  found <- read_labels(values, name)
  if (length(levels)) {
    places <- match_labels(found, levels, name)
    found$labels[!is.na(places)] <- levels[places[!is.na(places)]]
  }
  found
}

# A factor of the known `levels`, and after them any new ones.
open_factor <- function(values, name, levels, ordered) {
  found <- respelled_labels(values, name, levels)
  levels <- union(levels, stats::na.omit(found$labels[occurring(found)]))
  coded_factor(recode(found$codes, match(found$labels, levels)), levels, ordered = ordered)
}

unseen_warnings <- list2env(list(on = TRUE), parent = emptyenv())

# Runs some `code` with no such warning, since even one that is muffled takes milliseconds to write.
expecting_unseen <- function(code) {
  rlang::local_bindings(on = FALSE, .env = unseen_warnings)
  code
}

warn_unseen <- function(arg, unseen) {
  if (!unseen_warnings$on) {
    return(invisible())
  }
  warn_occam(
    "{.arg {arg}} has {length(unseen)} level{?s} that the fit has not seen, read as NA:
     {utils::head(unseen, 10)}.",
    class = "occam_unseen"
  )
}

# A training column as `codes` and `levels`.
read_levels <- function(values, name, found = read_labels(values, name)) {
  labels <- replace(found$labels, !occurring(found), NA)
  check_spellings(found$spellings, labels, name)
  ordered <- if (is.factor(values)) labels else labels[sorting_order(found$raw)]
  levels <- unique(ordered[!is.na(ordered)])
  list(codes = recode(found$codes, match(labels, levels)), levels = levels)
}
