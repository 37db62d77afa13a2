# Every topic of the syllabus, and the choice of stems from them.

areas <- c(
  variables = "Variables and features",
  transformations = "Transformations",
  groups = "Groups and neighbours",
  text = "Text",
  selection = "Selection",
  dimensions = "Many dimensions",
  algebra = "Linear algebra",
  components = "Principal components",
  reductions = "Other reductions",
  clustering = "k-means and PAM",
  trees = "Trees",
  checking = "Checking clusters",
  classification = "Classification",
  credibility = "Credibility"
)
exams <- c("SRM", "PA", "MAS-II")

bank <- new.env()

# A list of topics. An area's calculations are the lists named `questions_<area>...`.
all_topics <- function() {
  bank$topics <- bank$topics %||%
    do.call(
      c,
      lapply(names(areas), function(area) {
        lists <- mget(ls(topenv(), pattern = paste0("^questions_", area)), topenv())
        lapply(c(do.call(c, unname(lists)), read_concepts(area)), c, area = area)
      })
    )
  bank$topics
}

#' The topics that can be practised
#'
#' Lists what [practice()], [quiz()] and [practice_exam()] draw on. `vignette("study")` sets the
#' same topics out as a guide.
#'
#' @inheritParams practice
#' @return A data frame with a row for each `topic`: its `area` and `title`; its `kind`,
#'   `"calculation"` or `"concept"`; the `exams` that cover it; the number of `stems`, which for a
#'   concept is its one written question; its number of `statements`; a `call` that shows it; and
#'   for a concept, the `fact` that the call bears out.
#' @examples
#' practice_topics("trees")[c("topic", "title", "kind")]
#' @export
practice_topics <- function(topic = NULL, ...) {
  check_dots(...)
  topics <- named_topics(topic)
  each <- function(type, read) vapply(topics, read, type)
  new_frame(
    area = each("", function(x) x$area),
    topic = names(topics),
    title = each("", function(x) x$title),
    kind = each("", function(x) if (is.null(x$stems)) "concept" else "calculation"),
    exams = each("", function(x) toString(x$exams)),
    stems = each(0L, function(x) max(1L, length(x$stems))),
    statements = each(0L, function(x) NROW(x$statements)),
    call = each("", function(x) {
      if (is.null(x$stems)) {
        paste(call_lines(x$statements$Call[1]), collapse = "\n")
      } else {
        deparse1(x$call)
      }
    }),
    fact = each("", function(x) x$statements$True[1] %||% NA_character_)
  )
}

# The topics that some `names` stand for: a topic, an area or an exam. "pca" also stands for the
# concepts named "pca-...", unless a calculation is wanted and has that very name.
named_topics <- function(names, calculation = FALSE) {
  topics <- all_topics()
  if (is.null(names)) {
    return(topics)
  }
  if (!is.character(names) || length(names) == 0 || anyNA(names)) {
    stop_argument(names, "topic", "the names of some topics, areas or exams")
  }
  ids <- names(topics)
  found <- lapply(tolower(trimws(names)), function(name) {
    broad <- vapply(topics, function(x) name %in% tolower(c(x$area, x$exams)), TRUE)
    concepts <- startsWith(ids, paste0(name, "-")) & !(calculation && name %in% ids)
    which(ids == name | broad | concepts)
  })
  unknown <- names[lengths(found) == 0]
  if (length(unknown)) {
    known <- unique(c(ids, sub("-.*", "", ids), names(areas), exams))
    closest <- known[which.min(utils::adist(unknown[1], known, ignore.case = TRUE))]
    stop_occam(
      "No topic, area or exam is called {.val {unknown[1]}}.",
      i = "The closest is {.val {closest}}. {.fn practice_topics} lists them all."
    )
  }
  topics[sort(unique(unlist(found)))]
}

# The `topic` and `stem` of `n` questions. Topics take turns, and so do a topic's stems, so that
# nothing repeats before it must. Topics of more `weight` come earlier and more often.
choose_stems <- function(topics, n, weight = 1) {
  weight <- rep_len(weight, length(topics))
  turns <- lapply(weight, function(each) (seq_len(n) - stats::runif(n)) / each)
  topic <- rep(names(topics), each = n)[order(unlist(turns))[seq_len(n)]]
  stem <- character(n)
  for (name in unique(topic)) {
    stems <- names(topics[[name]]$stems) %||% ""
    stem[topic == name] <- rep_len(pick(stems, length(stems)), sum(topic == name))
  }
  new_frame(topic = topic, stem = stem)
}
