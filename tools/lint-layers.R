# Checks that R/ keeps its layers, which CONTRIBUTING.md draws. Run it from the checkout.
# A file belongs to the layer that lists the start of its name, lowest first.
layers <- list(
  base = c("base-", "data", "occam-package"),
  input = "input-",
  source = c("source", "distance"),
  show = c("report", "figure"),
  fits = c(
    "audit",
    "back-transform",
    "choose-",
    "classifier",
    "cluster-",
    "component",
    "discriminant",
    "glm",
    "group-",
    "hclust",
    "kmeans",
    "knn",
    "lsi",
    "mds",
    "neighbors",
    "nmf",
    "outcome-",
    "pam",
    "pca",
    "pcr",
    "ppr",
    "regions",
    "score",
    "scree",
    "select-",
    "silhouette",
    "split",
    "text-"
  ),
  discovery = "discover",
  plans = c("feat-", "drop-training"),
  steps = "step-",
  validation = "cross-validate",
  tariff = "tariff-",
  study = c("work-", "practice", "question-", "quiz"),
  whole = c("autoplot", "migration")
)
largest_circle <- 3

files <- list.files("R", "[.]R$")
layer <- vapply(files, FUN.VALUE = 0L, function(file) {
  match(TRUE, vapply(layers, function(starts) any(startsWith(file, starts)), TRUE))
})
faults <- sprintf("%s is in no layer", files[is.na(layer)])

code <- lapply(stats::setNames(file.path("R", files), files), parse, keep.source = FALSE)
defined <- lapply(code, function(calls) {
  vapply(
    Filter(function(call) rlang::is_call(call, "<-"), calls),
    function(call) deparse1(call[[2]]),
    ""
  )
})
home <- stats::setNames(rep(files, lengths(defined)), unlist(defined))
faults <- c(faults, sprintf("%s is defined twice", names(home)[duplicated(names(home))]))

# The code between the braces of a cli template.
template_code <- function(template) {
  found <- list()
  note <- function(text, envir) {
    text <- sub("^[.][a-z]+\\s", "", text)
    if (grepl("{", text, fixed = TRUE) && !grepl("^if", text)) {
      found <<- c(found, template_code(text))
    } else if (!startsWith(text, "?")) {
      found <<- c(found, tryCatch(str2lang(text), error = function(error) NULL))
    }
    ""
  }
  glue::glue(
    gsub("[{][.](arg|code|fn|field|val|pkg)\\s[^{}]*[}]", "", template),
    .transformer = note
  )
  found
}

# The code with its templates and formulas opened up, since codetools looks into neither.
opened <- function(part, file, is_template = FALSE) {
  if (is.character(part) && is_template) {
    return(as.call(c(quote(list), template_code(part))))
  }
  if (!is.call(part)) {
    return(part)
  }
  parts <- as.list(part)
  templates <- rlang::is_call(part, c("say", "stop_occam", "warn_occam")) ||
    (is_template && rlang::is_call(part, c("if", "{", "switch")))
  if (rlang::is_call(part, "say") && !all(vapply(parts[-1], is_literal, TRUE))) {
    faults <<- c(
      faults,
      paste(file, "gives say() a template that is not a literal:", deparse1(part))
    )
  }
  filled <- !vapply(parts, rlang::is_missing, TRUE) & !vapply(parts, is.null, TRUE)
  parts[filled] <- lapply(parts[filled], opened, file, templates)
  as.call(if (rlang::is_call(part, "~")) c(quote(list), parts[-1]) else parts)
}

is_literal <- function(part) {
  if (rlang::is_call(part, c("if", "switch", "{"))) {
    all(vapply(as.list(part)[-seq_len(2 - rlang::is_call(part, "{"))], is_literal, TRUE))
  } else {
    is.character(part)
  }
}

reaches <- matrix(FALSE, length(files), length(files), dimnames = list(files, files))
for (file in files) {
  used <- unlist(lapply(code[[file]], function(call) {
    suppressWarnings(codetools::findGlobals(as.function(list(opened(call, file)))))
  }))
  used <- intersect(used, names(home))
  reaches[file, home[used]] <- TRUE
  upward <- used[which(layer[home[used]] > layer[file])]
  faults <- c(faults, sprintf("%s uses %s, from %s above it", file, upward, home[upward]))
}
for (step in seq_len(ceiling(log2(length(files))))) {
  reaches <- reaches | reaches %*% reaches > 0
}
circles <- unique(lapply(files, function(file) files[reaches[file, ] & reaches[, file]]))
for (circle in Filter(function(circle) length(circle) > largest_circle, circles)) {
  faults <- c(faults, paste("These call each other in a circle:", toString(circle)))
}
writeLines(faults)
quit(status = as.integer(length(faults) > 0))
