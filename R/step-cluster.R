#' @rdname feat_reduce
#' @include feat-kind.R feat-with.R
#' @export
feat_cluster <- function(
  plan,
  cols,
  k,
  with = fit_kmeans,
  output = c("cluster", "center", "distance"),
  name = "cluster",
  ...
) {
  k <- check_count(k, "k")
  kept <- plan_function(with)
  arguments <- c(
    if (!identical(kept, "fit_hclust") && takes_argument(with, "k")) list(k = k),
    list(...)
  )
  add_step(
    plan,
    "cluster",
    rlang::enquo(cols),
    with = kept,
    arguments = arguments,
    k = k,
    output = check_choice(output, cluster_types, "output"),
    name = check_name(name) %||% "cluster"
  )
}

cluster_outline <- function(fit, cut, meanings = NULL) {
  renamed <- if (is_clustering(fit)) which(fit$occam$data$names %in% names(meanings))
  for (j in renamed) {
    fit$occam$data$names[j] <- meanings[[fit$occam$data$names[j]]]
  }
  profile <- cluster_profile(fit, k = cut)
  new_frame(
    level = as.character(profile$cluster),
    share = profile$weight / sum(profile$weight),
    distinctive = profile$distinctive
  )
}

define_kind(
  "cluster",
  feat_cluster,
  settings = function(step) fit_settings(step, c("cols", "k", "output", "name")),
  holds_rows = fit_holds_rows,
  learn = function(columns, step, context) {
    fit <- call_with(step, list(x = frame_of(columns)), context$mass)
    cut <- if (inherits(fit, "hclust")) step$k
    c(
      step[c("k", "output", "name")],
      list(
        fit = lean_fit(fit),
        columns = names(columns),
        cut = cut,
        profile = cluster_outline(fit, cut, context$meanings)
      )
    )
  },
  apply = function(columns, state, all) {
    predicted <- rlang::exec(
      predict,
      state$fit,
      frame_of(columns),
      state$output,
      !!!if (!is.null(state$cut)) list(k = state$cut)
    )
    if (is.matrix(predicted)) {
      matrix_columns(predicted, paste0(state$name, "_", colnames(predicted)))
    } else {
      stats::setNames(list(predicted), state$name)
    }
  },
  words = function(state) {
    say("{state$name}: {state$k} cluster{?s} of {toString(state$columns)}.")
  },
  table = function(state) {
    vctrs::vec_cbind(column = state$name, state$profile)
  },
  sql = function(query, inputs, state) {
    if (identical(class(state$fit)[1], "occam_kmeans") && state$output == "cluster") {
      fit <- state_of(state$fit)
      labels <- sql_text(query, seq_len(nrow(fit$centers)))
      clustered_query(query, fit, !is.null(fit$encoder$gaps), labels)
    }
  }
)
