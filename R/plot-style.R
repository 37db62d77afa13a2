ink <- list(
  text = "grey15",
  faint = "grey45",
  grid = "grey92",
  main = "#0072B2",
  accent = "#D55E00"
)

# Okabe and Ito's colours, which the colour-blind can tell apart. Past eight
# groups no palette is enough, so plots number their clusters as well.
group_colors <- function(n) {
  safe <- c("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#999933")
  if (n <= length(safe)) safe[seq_len(n)] else rep_len(safe, n)
}

# `strength` runs from 0, white, to 1, the colour itself.
tint <- function(colors, strength) {
  rgb <- t(grDevices::col2rgb(rep_len(colors, max(length(colors), length(strength)))))
  grDevices::rgb(255 - (255 - rgb) * strength, maxColorValue = 255)
}

frame_settings <- c("main", "sub", "xlab", "ylab", "xlim", "ylim")

# Takes a plot method's `...`: titles and limits come back as a list, and
# graphical parameters hold until the calling function ends.
plot_settings <- function(..., .envir = parent.frame()) {
  given <- list(...)
  names <- rlang::names2(given)
  fix <- say(
    "A plot takes {encodeString(frame_settings, quote = '`')}, and the parameters of `par()`."
  )
  check_known(names, c(frame_settings, names(graphics::par(no.readonly = TRUE))), fix)
  local_par(given[!names %in% frame_settings], .envir)
  given[names %in% frame_settings]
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

# The margin, in lines, that the widest of `labels` needs.
lines_for <- function(labels, cex = 0.85) {
  inches <- max(graphics::strwidth(labels, "inches", cex = cex), 0)
  min(inches, 0.35 * graphics::par("fin")[1]) / graphics::par("csi") / graphics::par("mex")
}

# Opens a plot with a light grid. `settings` overrides the titles and limits in
# `...`. An axis is TRUE, FALSE, a function that formats its ticks, or their
# positions, which may be named.
open_plot <- function(settings, ..., x_axis = TRUE, y_axis = TRUE, asp = NA, title_line = 1) {
  frame <- utils::modifyList(list(...), settings)
  check_plottable(frame$xlim)
  check_plottable(frame$ylim)
  graphics::plot.new()
  graphics::plot.window(frame$xlim, frame$ylim, asp = asp)
  draw_axis(1, x_axis)
  draw_axis(2, y_axis)
  graphics::title(xlab = frame$xlab, ylab = frame$ylab, line = 2.7, col.lab = ink$text)
  graphics::title(sub = frame$sub, line = 3.8, cex.sub = 0.8, col.sub = ink$faint)
  # A title starts at the left of the plot, and shrinks to stay in the figure.
  width_left <- graphics::par("fin")[1] - graphics::par("mai")[2] - 0.1
  width <- graphics::strwidth(frame$main %||% "", "inches", font = 2)
  graphics::title(
    main = frame$main,
    line = title_line,
    adj = 0,
    col.main = ink$text,
    cex.main = min(1.1, width_left / width)
  )
}

is_plottable <- function(limits) {
  reach <- max(abs(as.double(limits)))
  is.finite(reach) && (reach == 0 || reach >= 1e-300)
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

draw_axis <- function(side, axis) {
  if (isFALSE(axis)) {
    return(invisible())
  }
  at <- if (is.numeric(axis)) axis else graphics::axTicks(side)
  labels <- if (is.function(axis)) axis(at) else names(axis) %||% format_ticks(at)
  lines <- if (side == 1) list(v = at) else list(h = at)
  if (is.null(names(axis))) {
    do.call(graphics::abline, c(lines, col = ink$grid))
  }
  style_axis(side, at, labels)
}

# Short enough to stand beside an axis: 1.5M for 1,500,000.
format_ticks <- function(at) {
  largest <- max(abs(at))
  thousands <- if (largest >= 1e4 && largest < 1e12) log10(largest) %/% 3 else 0
  labels <- format(at / 1000^thousands, trim = TRUE, big.mark = ",", drop0trailing = TRUE)
  paste0(labels, ifelse(at == 0, "", c("", "k", "M", "bn")[thousands + 1]))
}

percent_ticks <- function(at) {
  paste0(format(100 * at, trim = TRUE, drop0trailing = TRUE), "%")
}

whole_ticks <- function(values) {
  ticks <- if (length(values) <= 15) values else c(min(values), pretty(values))
  ticks[ticks >= min(values) & ticks <= max(values) & ticks == round(ticks)]
}

# In the right margin, `offset` lines out.
side_legend <- function(labels, colors, title = NULL, offset = 0.3, pch = 15) {
  corner <- graphics::par("usr")[c(2, 4)]
  graphics::legend(
    corner[1] + graphics::xinch(offset * graphics::par("csi")),
    corner[2],
    labels,
    col = colors,
    pch = pch,
    title = title,
    title.adj = 0,
    bty = "n",
    xpd = NA,
    cex = 0.85,
    pt.cex = 1.2,
    text.col = ink$text
  )
}

# In one line, between the title and the plot.
top_legend <- function(labels, ...) {
  corner <- graphics::par("usr")[c(1, 4)]
  graphics::legend(
    corner[1],
    corner[2],
    paste0(labels, "  "),
    ...,
    horiz = TRUE,
    text.width = if (getRversion() >= "4.2") NA,
    yjust = 0,
    bty = "n",
    xpd = NA,
    cex = 0.85,
    text.col = ink$text
  )
}

style_axis <- function(side, at, labels, las = 1, gap = 0.5, cex = 0.85, color = ink$faint, ...) {
  graphics::axis(
    side,
    at,
    labels,
    lwd = 0,
    las = las,
    cex.axis = cex,
    col.axis = color,
    mgp = c(3, gap, 0),
    ...
  )
}

# Opens a plot with a labelled row at each of `at`.
open_rows <- function(settings, at, ..., bottom = 5) {
  local_par(list(mar = c(bottom, 1.5 + lines_for(names(at)), 4, 1)), parent.frame())
  open_plot(settings, ylim = range(at) + c(-0.5, 0.5), y_axis = at, title_line = 2.2, ...)
}
