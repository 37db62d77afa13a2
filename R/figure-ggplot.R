# A figure as a ggplot. Marks with a key map it to colour, so a user's own scale recolours them.

as_ggplot <- function(figure) {
  need_package("ggplot2", "A ggplot")
  in_panels <- function(mark) {
    if (!is.null(mark$panel)) {
      mark$panel <- factor(mark$panel, figure$panels)
    }
    mark
  }
  # Where the panels' axes differ, ggplot2 finds their ranges.
  limits <- lapply(c(x = "x", y = "y"), function(side) {
    if (!grepl(side, figure$free) || !is.null(figure[[side]]$limits)) axis_range(figure, side)
  })
  coordinates <- if (figure$equal) ggplot2::coord_fixed else ggplot2::coord_cartesian
  ggplot2::ggplot(if (is.data.frame(figure$data)) figure$data else figure$data$scores) +
    lapply(lapply(figure$marks, in_panels), mark_layer) +
    label_layer(in_panels(panel_labels(figure$marks))) +
    key_layers(figure) +
    axis_scale(ggplot2::scale_x_continuous, figure$x, is.null(limits$x)) +
    axis_scale(ggplot2::scale_y_continuous, figure$y, is.null(limits$y)) +
    coordinates(xlim = limits$x, ylim = limits$y) +
    panel_facets(figure) +
    ggplot2::labs(
      title = figure$title,
      caption = figure$note,
      x = figure$x$title,
      y = figure$y$title
    ) +
    figure_theme(figure)
}

# `mapping` names the column of `data` for each aesthetic, and `...` are the fixed ones.
new_layer <- function(geom, data, mapping, ...) {
  ggplot2::layer(
    geom,
    "identity",
    as.data.frame(data),
    ggplot2::aes(!!!rlang::syms(mapping)),
    "identity",
    params = list(na.rm = TRUE, ...),
    inherit.aes = FALSE,
    show.legend = FALSE
  )
}

mark_layer <- function(mark) {
  type <- attr(mark, "type")
  paint <- if (type %in% c("rect", "area")) "fill" else "colour"
  keyed <- !is.null(mark$key)
  mark$key <- if (keyed) as.character(mark$key)
  # ggplot2 repeats a mark with no panel in each, and cannot repeat a vector of fixed values.
  fixed <- function(values) if (length(unique(values)) == 1) values[1] else values
  layer <- function(geom, mapping, ...) {
    colors <- if (!keyed) stats::setNames(list(fixed(mark$color)), paint)
    rlang::exec(
      new_layer,
      geom,
      mark,
      c(mapping, if (keyed) stats::setNames("key", paint)),
      !!!colors,
      !!!lapply(list(...), function(value) if (is.list(value)) value else fixed(value))
    )
  }
  at <- c(x = "x", y = "y")
  width <- 0.53 * mark$size
  dashes <- ifelse(mark$dashed, "dashed", "solid")
  switch(
    type,
    point = layer("point", at, shape = mark$shape, size = 1.9 * mark$size),
    line = layer("path", c(at, group = "group"), linewidth = width, linetype = dashes),
    area = layer("polygon", c(at, group = "group"), colour = mark$color, linewidth = 0.18),
    segment = layer(
      "segment",
      c(at, xend = "xend", yend = "yend"),
      linewidth = width,
      lineend = "round"
    ),
    arrow = layer(
      "segment",
      c(at, xend = "xend", yend = "yend"),
      linewidth = width,
      arrow = grid::arrow(length = grid::unit(0.07, "inches"))
    ),
    rect = layer(
      "rect",
      c(xmin = "x", ymin = "y", xmax = "xend", ymax = "yend"),
      colour = mark$border %||% if (keyed) NA else mark$color,
      linewidth = 0.14
    ),
    rule = if (anyNA(mark$x)) {
      layer("hline", c(yintercept = "y"), linewidth = width, linetype = dashes)
    } else {
      layer("vline", c(xintercept = "x"), linewidth = width, linetype = dashes)
    },
    text = layer(
      "text",
      c(at, label = "label"),
      hjust = mark$hjust,
      size = mark$size * font_sizes[["text"]] / ggplot2::.pt
    ),
    blank = new_layer("point", mark, at, shape = NA)
  )
}

# The colours of the keys, and a legend with the figure's own symbols, from layers that draw
# nothing.
key_layers <- function(figure) {
  keys <- figure$keys
  if (nrow(keys) == 0) {
    return(NULL)
  }
  nowhere <- new_frame(key = keys$key, at = rep(NA_real_, nrow(keys)))
  mapping <- ggplot2::aes(!!!rlang::syms(c(x = "at", y = "at", colour = "key")))
  symbols <- list(shape = keys$shape, linetype = keys$linetype, size = 2.6)
  colors <- stats::setNames(keys$color, keys$key)
  list(
    ggplot2::geom_point(mapping, nowhere, na.rm = TRUE, inherit.aes = FALSE),
    ggplot2::geom_linerange(
      mapping,
      nowhere,
      ymin = NA,
      ymax = NA,
      na.rm = TRUE,
      inherit.aes = FALSE,
      key_glyph = "path"
    ),
    ggplot2::scale_colour_manual(values = colors, limits = keys$key),
    ggplot2::scale_fill_manual(values = colors, limits = keys$key),
    ggplot2::guides(
      colour = ggplot2::guide_legend(
        figure$key_title,
        override.aes = symbols,
        nrow = if (figure$legend == "top") 1
      ),
      fill = "none"
    )
  )
}

axis_scale <- function(scale, axis, free) {
  second <- axis$second
  opposite <- if (is.null(second)) {
    ggplot2::waiver()
  } else {
    ggplot2::sec_axis(
      function(at) (at - second$origin) / second$unit,
      second$title,
      second$breaks,
      format_ticks
    )
  }
  format <- function(ticks) {
    replace(character(length(ticks)), !is.na(ticks), axis$format(ticks[!is.na(ticks)]))
  }
  scale(
    breaks = axis$breaks,
    labels = format,
    expand = ggplot2::expansion(0.04 * free),
    sec.axis = opposite
  )
}

panel_facets <- function(figure) {
  if (length(figure$panels)) {
    scales <- c("fixed", "free_y", "free")[match(figure$free, c("", "y", "xy"))]
    ggplot2::facet_wrap("panel", ncol = panel_grid(length(figure$panels))[2], scales = scales)
  }
}

figure_theme <- function(figure) {
  text <- function(part, size = 1, color = ink$text, ...) {
    ggplot2::element_text(size = size * font_sizes[[part]], colour = color, ...)
  }
  grid <- function(axis) {
    if (axis$grid) {
      ggplot2::element_line(colour = ink$grid, linewidth = 0.35)
    } else {
      ggplot2::element_blank()
    }
  }
  turned <- if (figure$x$upright) list(angle = 90, hjust = 1, vjust = 0.5)
  ggplot2::theme_minimal() +
    ggplot2::theme(
      plot.title = text("title", face = "bold"),
      plot.title.position = "plot",
      plot.caption = text("note", color = ink$faint, hjust = 0),
      plot.caption.position = "plot",
      axis.title = text("axis_title"),
      axis.text.x = rlang::exec(text, "text", figure$x$size, ink$faint, !!!turned),
      axis.text.y = text("text", figure$y$size, ink$faint),
      strip.text = text("text", face = "bold"),
      panel.grid.major.x = grid(figure$x),
      panel.grid.major.y = grid(figure$y),
      panel.grid.minor = ggplot2::element_blank(),
      legend.position = c(none = "none", top = "top", side = "right")[[figure$legend]],
      legend.justification = if (figure$legend == "top") "left" else "center",
      legend.text = text("text"),
      legend.title = text("text"),
      legend.key.height = grid::unit(0.2, "inches"),
      legend.margin = ggplot2::margin(),
      plot.margin = ggplot2::margin(6, 12, 6, 6),
      legend.box.spacing = grid::unit(0.06, "inches")
    )
}

# Labels find their places only when the panel is drawn, and its size is known.
label_layer <- function(labels) {
  if (is.null(labels)) {
    return(NULL)
  }
  labels$row <- seq_len(nrow(labels))
  geom <- ggplot2::ggproto(
    NULL,
    ggplot2::Geom,
    required_aes = c("x", "y", "label"),
    draw_panel = function(data, panel_params, coord) {
      own <- labels[data$label, ]
      own[c("x", "y")] <- coord$transform(data, panel_params)[c("x", "y")]
      grid::gTree(labels = own, cl = "occam_labels")
    }
  )
  new_layer(geom, labels, c(x = "x", y = "y", label = "row"))
}

#' @rawNamespace S3method(grid::makeContent, occam_labels)
makeContent.occam_labels <- function(x) {
  whole <- grid::unit(1, "npc")
  panel <- c(grid::convertWidth(whole, "inches", TRUE), grid::convertHeight(whole, "inches", TRUE))
  font <- function(size, bold, ...) {
    grid::gpar(fontsize = size * font_sizes[["text"]], fontface = 1 + bold, ...)
  }
  measure <- function(text, bold) {
    widths <- Map(text, bold, f = function(text, bold) {
      grid::grobWidth(grid::textGrob(text, gp = font(1, bold)))
    })
    vapply(widths, grid::convertWidth, 0, "inches", TRUE)
  }
  labels <- x$labels
  labels[c("x", "y")] <- list(labels$x * panel[1], labels$y * panel[2])
  labels <- place_labels(labels, panel, measure)
  led <- labels[labels$leader, ]
  box <- labels[labels$bold, ]
  grid::setChildren(
    x,
    grid::gList(
      if (nrow(led)) {
        grid::segmentsGrob(
          led$x,
          led$y,
          led$edge_x,
          led$edge_y,
          "inches",
          gp = grid::gpar(col = ink$faint, lwd = 0.5)
        )
      },
      if (nrow(box)) {
        grid::rectGrob(
          box$at_x,
          box$at_y,
          box$width,
          box$height,
          default.units = "inches",
          gp = grid::gpar(fill = "white", col = box$border, lwd = 1.5)
        )
      },
      if (nrow(labels)) {
        grid::textGrob(
          labels$label,
          labels$at_x,
          labels$at_y,
          default.units = "inches",
          gp = font(labels$size, labels$bold, col = labels$color)
        )
      }
    )
  )
}
