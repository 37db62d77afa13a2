# What both renderers share: colours, sizes and ticks.

ink <- list(
  text = "grey15",
  faint = "grey45",
  grid = "grey92",
  main = "#0072B2",
  accent = "#D55E00"
)

# In points. A mark's `size` multiplies the first.
font_sizes <- c(text = 9, axis_title = 10.5, title = 12.5, note = 8.5)

# The first eight are safe for the colour-blind (Okabe and Ito; Tol). Past twelve no palette is
# enough, so plots number their clusters as well.
group_colors <- function(n) {
  colors <- c(
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#332288",
    "#999933",
    "#882255",
    "#44AA99",
    "#777777",
    "#8C510A"
  )
  rep_len(colors, n)
}

# `strength` runs from 0, white, to 1, the colour itself.
tint <- function(colors, strength) {
  rgb <- t(grDevices::col2rgb(rep_len(colors, max(length(colors), length(strength)))))
  grDevices::rgb(255 - (255 - rgb) * strength, maxColorValue = 255)
}

# Short enough to stand beside an axis: 1.5M for 1,500,000.
format_ticks <- function(at) {
  largest <- max(abs(at), 0, na.rm = TRUE)
  thousands <- if (largest >= 1e4 && largest < 1e12) log10(largest) %/% 3 else 0
  # A suffix helps round numbers only: 125,010 is clearer than 125.01k.
  thousands <- thousands * all(at == signif(at, 3), na.rm = TRUE)
  labels <- format(at / 1000^thousands, trim = TRUE, big.mark = ",", drop0trailing = TRUE)
  paste0(labels, ifelse(at == 0, "", c("", "k", "M", "bn")[thousands + 1]))
}

percent_ticks <- function(at) {
  paste0(format(100 * at, trim = TRUE, drop0trailing = TRUE), "%")
}

round_breaks <- function(limits) {
  ticks <- pretty(limits)
  ticks[ticks >= min(limits) & ticks <= max(limits)]
}

percent_axis <- function(title, ...) {
  new_axis(title, percent_ticks, ...)
}

# For counts, such as that of the clusters.
whole_axis <- function(title, ...) {
  breaks <- function(limits) {
    ticks <- if (abs(diff(limits)) <= 13) {
      seq(ceiling(min(limits)), max(limits, ceiling(min(limits))))
    } else {
      round_breaks(limits)
    }
    ticks[ticks == round(ticks)]
  }
  new_axis(title, breaks = breaks, ...)
}

is_plottable <- function(limits) {
  reach <- max(abs(as.double(limits)), if (length(limits) == 0) Inf)
  isTRUE(reach <= 1e307) && (reach == 0 || reach >= 1e-300)
}

check_plottable <- function(limits) {
  if (!is_plottable(limits)) {
    stop_unplottable()
  }
}

stop_unplottable <- function() {
  stop_occam(
    "These numbers are too large, too small or too close together to draw.",
    i = "Change their units, or subtract a round amount."
  )
}

local_par <- function(parameters, .envir = parent.frame()) {
  if (length(parameters) == 0) {
    return(invisible())
  }
  # Setting `mfrow` resets `cex`, so the old values are read first.
  restore <- as.call(list(graphics::par, graphics::par(no.readonly = TRUE)[names(parameters)]))
  graphics::par(parameters)
  do.call(on.exit, list(restore, TRUE, FALSE), envir = .envir)
}
