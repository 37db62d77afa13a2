# Errors and warnings. Each has a class, and names the call that the user made.

# Messages are cli templates. Users' text enters them only as an interpolated
# value, which cli does not interpret.
stop_occam <- function(..., class = NULL, .envir = parent.frame()) {
  cli::cli_abort(c(...), class = c(class, "occam_error"), call = user_call(), .envir = .envir)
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

# Also called from C, whose checks cannot tell a changed fit from a fault of ours.
stop_mismatch <- function(field) {
  stop_occam(
    "The field {.field {field}} does not have the type or size that the others imply.",
    i = "If you changed a fit's fields, it is damaged: fit it again.",
    i = "If not, this is a fault in occam. Please report it, with the call."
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

is_lazy <- function(x) {
  !missing(x) && inherits(x, "tbl_lazy")
}

check_in_memory <- function(x, arg) {
  if (is_lazy(x)) {
    stop_occam(
      "{.arg {arg}} is in a database, and this function needs its rows in memory.",
      i = "Use {.code dplyr::collect()}, after {.code dplyr::slice_sample(n = 1e5)} if it is large."
    )
  }
}
