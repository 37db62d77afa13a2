#' A result's plot, as a ggplot
#'
#' `ggplot2::autoplot()` takes any result that has a `plot()` method. It draws the data that
#' `plot()` returns, so you can add layers, scales and themes. For a classifier that is its
#' regions, without the rows.
#'
#' @param object A result of occam.
#' @param ... Arguments of its `plot()` method that choose what to show, such as `k` or `step`.
#' @return A ggplot, with that data frame as its `data`.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' ggplot2::autoplot(fit_kmeans(USArrests, 4)) + ggplot2::ggtitle("Four kinds of state")
#' @name occam_autoplot
#' @usage NULL
#' @evalNamespace shared_methods("ggplot2::autoplot", "autoplot_result", "plot")
autoplot_result <- function(object, ...) {
  data <- plotted_data(object, ...)
  if (!is.data.frame(data)) {
    data <- data$scores
  }
  form <- Find(function(columns) all(columns %in% names(data)), strsplit(names(ggplot_forms), " "))
  if (is.null(form)) {
    stop_occam("This plot has no ggplot form.", i = "Use {.fn plot}.")
  }
  ggplot2::ggplot(data) +
    ggplot_forms[[paste(form, collapse = " ")]](data) +
    ggplot2::theme_minimal() +
    ggplot2::theme(panel.grid.minor = ggplot2::element_blank())
}

plotted_data <- function(object, ...) {
  before <- grDevices::dev.cur()
  grDevices::pdf(NULL)
  on.exit({
    grDevices::dev.off()
    if (before > 1) grDevices::dev.set(before)
  })
  plot(object, ...)
}

# `mapping` has the aesthetics as quoted expressions, and `...` the fixed ones.
layer_of <- function(geom, mapping, ...) {
  getExportedValue("ggplot2", paste0("geom_", geom))(ggplot2::aes(!!!mapping), ...)
}

# There are no more groups than rows of `data`.
group_scale <- function(data, aesthetic, name) {
  colors <- group_colors(nrow(data))
  ggplot2::scale_discrete_manual(aesthetic, values = colors, name = name, na.value = "grey50")
}

# `marked` is the name of a logical column.
curve_form <- function(x, y, marked = NULL) {
  at <- rlang::syms(list(x = x, y = y))
  list(
    layer_of("line", at, colour = ink$main),
    if (!is.null(marked)) {
      list(
        layer_of("point", at, colour = ink$main),
        layer_of(
          "point",
          at,
          data = function(data) data[data[[marked]], ],
          colour = ink$accent,
          size = 3
        ),
        ggplot2::scale_x_continuous(breaks = function(limits) unique(round(pretty(limits))))
      )
    }
  )
}

diagonal_form <- function(x, y) {
  list(ggplot2::geom_abline(colour = "grey70"), curve_form(x, y))
}

# The labels keep the order of their rows, from the top.
in_row_order <- function(labels) {
  factor(labels, rev(unique(labels)))
}

bar_form <- function(label, value) {
  list(
    layer_of(
      "col",
      list(x = as.name(value), y = call("in_row_order", as.name(label))),
      fill = ink$main
    ),
    ggplot2::ylab(NULL)
  )
}

tile_form <- function(x, y, value) {
  at <- rlang::syms(list(x = x, y = y))
  list(
    layer_of("tile", c(at, fill = as.name(value)), colour = "white"),
    layer_of("text", c(at, label = call("signif", as.name(value), 3)), size = 3),
    ggplot2::scale_fill_gradient2(low = tint(ink$accent, 0.7), high = tint(ink$main, 0.7))
  )
}

# Each form is named by the columns that mark its kind of data, and the first that fits is used.
ggplot_forms <- list(
  ".class" = function(data) {
    axes <- names(Filter(
      function(values) length(unique(values)) > 1,
      data[names(data) != ".class"]
    ))
    at <- list(x = as.name(axes[1]), y = if (length(axes) > 1) as.name(axes[2]) else "")
    list(
      layer_of("raster", c(at, alist(fill = .class)), alpha = 0.5),
      group_scale(data, "fill", "class"),
      if (length(axes) == 1) ggplot2::ylab(NULL)
    )
  },
  "step kind xend" = function(data) {
    list(
      layer_of("segment", alist(x = x, y = y, xend = xend, yend = yend), colour = "grey60"),
      layer_of(
        "point",
        alist(x = x, y = y, colour = factor(group), shape = kind),
        size = 2.5,
        na.rm = TRUE,
        show.legend = FALSE
      ),
      layer_of("text", alist(x = x, y = y, label = label), vjust = -0.8, size = 3),
      ggplot2::scale_shape_manual(values = c(point = 16, mark = 4, line = NA)),
      ggplot2::facet_wrap(ggplot2::vars(!!quote(factor(step, unique(step))))),
      ggplot2::coord_equal(clip = "off"),
      group_scale(data, "colour", NULL)
    )
  },
  "x y" = function(data) {
    at <- c(alist(x = x, y = y), if (!is.null(data$group)) alist(colour = group))
    list(
      layer_of("point", at, size = if (nrow(data) > 5000) 0.3 else 1.5),
      if (nrow(data) <= 60 && !is.null(data$label)) {
        layer_of(
          "text",
          c(at, alist(label = label)),
          vjust = -0.7,
          size = 3,
          check_overlap = TRUE,
          show.legend = FALSE
        )
      },
      if (is.factor(data$group)) group_scale(data, "colour", "group"),
      ggplot2::coord_equal(clip = "off")
    )
  },
  "parent_x" = function(data) {
    color <- alist(colour = factor(ifelse(above_cut, NA, cluster)), yend = parent_height)
    list(
      layer_of("segment", c(color, alist(x = x, xend = x, y = height)), show.legend = FALSE),
      layer_of(
        "segment",
        c(color, alist(x = x, xend = parent_x, y = parent_height)),
        show.legend = FALSE
      ),
      group_scale(data, "colour", NULL),
      ggplot2::scale_x_continuous(NULL, breaks = NULL)
    )
  },
  "cluster width" = function(data) {
    list(
      layer_of(
        "rect",
        alist(xmin = 0, xmax = width, ymin = bottom, ymax = top, fill = factor(cluster))
      ),
      group_scale(data, "fill", "cluster"),
      ggplot2::xlab("silhouette width"),
      ggplot2::scale_y_continuous(NULL, breaks = NULL)
    )
  },
  "variable loading" = function(data) {
    list(
      bar_form("variable", "loading"),
      ggplot2::facet_wrap("component", scales = "free_y", labeller = "label_both")
    )
  },
  "projection effect" = function(data) {
    list(
      curve_form("projection", "effect"),
      ggplot2::facet_wrap("term", scales = "free_x", labeller = "label_both")
    )
  },
  "mean se best" = function(data) {
    settings <- data[seq_len(match("mean", names(data)) - 1)]
    labels <- do.call(paste, c(list(character(nrow(data))), unname(as.list(settings))))
    at <- alist(x = mean, xmin = mean - se, xmax = mean + se, colour = best)
    list(
      layer_of("pointrange", c(at, list(y = in_row_order(trimws(labels))))),
      group_scale(data, "colour", "best"),
      ggplot2::ylab(NULL)
    )
  },
  "stage rows" = function(data) {
    list(
      layer_of("rect", alist(xmin = from, xmax = to, ymin = 0, ymax = rows), fill = ink$main),
      ggplot2::facet_wrap(ggplot2::vars(!!quote(factor(stage, unique(stage)))), scales = "free"),
      ggplot2::ylab("rows")
    )
  },
  "level rate" = function(data) {
    heaviest <- function(data) data[rank(-data$exposure, ties.method = "first") <= 30, ]
    at <- alist(x = rate, y = in_row_order(level), size = exposure)
    list(layer_of("point", at, data = heaviest, colour = ink$main), ggplot2::ylab(NULL))
  },
  "x" = function(data) {
    at <- c(alist(x = x), if (!is.null(data$group)) alist(fill = group))
    list(layer_of("histogram", at, bins = 40), group_scale(data, "fill", "group"))
  },
  "level exposure" = function(data) bar_form("level", "exposure"),
  "feature adjusted" = function(data) bar_form("feature", "adjusted"),
  "column distinct" = function(data) list(bar_form("column", "distinct"), ggplot2::scale_x_log10()),
  "cluster feature apart" = function(data) tile_form("cluster", "feature", "apart"),
  "a b n" = function(data) tile_form("b", "a", "n"),
  "predicted truth Freq" = function(data) tile_form("truth", "predicted", "Freq"),
  "component variance elbow" = function(data) curve_form("component", "variance", "elbow"),
  "k gap chosen" = function(data) curve_form("k", "gap", "chosen"),
  "cluster jaccard" = function(data) list(bar_form("cluster", "jaccard"), ggplot2::xlim(0, 1)),
  "rank noise chosen" = function(data) {
    list(
      curve_form("rank", "variance", "chosen"),
      layer_of("line", alist(x = rank, y = noise), linetype = 2)
    )
  },
  "k chosen" = function(data) curve_form("k", names(data)[2], "chosen"),
  "rank mean chosen" = function(data) curve_form("rank", "mean", "chosen"),
  "rank chosen" = function(data) curve_form("rank", "variance", "chosen"),
  "size deviance chosen" = function(data) curve_form("size", "deviance", "chosen"),
  "given map" = function(data) {
    list(layer_of("point", alist(x = given, y = map), size = 0.5), curve_form("given", "target"))
  },
  "weight outcome" = function(data) diagonal_form("weight", "outcome"),
  "share distance" = function(data) curve_form("share", "distance"),
  "predicted actual" = function(data) diagonal_form("predicted", "actual"),
  "false_positives" = function(data) diagonal_form("false_positives", "true_positives")
)
