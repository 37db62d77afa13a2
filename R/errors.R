# Messages are cli templates. Users' text enters them only as an interpolated
# value, which cli does not interpret.
stop_occam <- function(..., .envir = parent.frame()) {
  cli::cli_abort(c(...), class = "occam_error", call = user_call(), .envir = .envir)
}

warn_occam <- function(..., class = NULL, .envir = parent.frame()) {
  cli::cli_warn(c(...), class = c(class, "occam_warning"), .envir = .envir)
}

# The call that entered the package most recently.
user_call <- function() {
  parents <- sys.parents()
  entry <- frame <- sys.nframe()
  while (frame > 0 && parents[frame] < frame) {
    if (identical(topenv(sys.frame(frame)), topenv())) {
      entry <- frame
    }
    frame <- parents[frame]
  }
  sys.frame(entry)
}

# Also called from C.
stop_damaged <- function() {
  stop_occam(
    "The fit is damaged: some of its fields do not match the others.",
    i = "Fit it again, and leave its fields as they are."
  )
}

need_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stop_occam(
      "{purpose} needs the package {.pkg {package}}.",
      i = "Install it with {.fn install.packages}."
    )
  }
}
