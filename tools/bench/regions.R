# fit_regions() beside the best of rgeoda's methods, and the held-out gain of feat_territory().
library(occam)
options(cli.progress_show_after = Inf)

explained <- function(x, labels) {
  1 - sum(vapply(split(x, labels), function(part) sum(scale(part, scale = FALSE)^2), 0)) / sum(x^2)
}

# AZP's annealing and tabu searches take minutes on a large map, so there only its greedy one runs.
peer_methods <- function(areas) {
  methods <- list(
    skater = rgeoda::skater,
    ward = function(...) rgeoda::redcap(..., method = "fullorder-wardlinkage"),
    complete = function(...) rgeoda::redcap(..., method = "fullorder-completelinkage"),
    average = function(...) rgeoda::redcap(..., method = "fullorder-averagelinkage"),
    greedy = rgeoda::azp_greedy,
    tabu = function(...) rgeoda::azp_tabu(..., tabu_length = 10, conv_tabu = 10),
    annealing = function(...) rgeoda::azp_sa(..., cooling_rate = 0.85),
    restarts = function(...) rgeoda::azp_sa(..., cooling_rate = 0.85, sa_maxit = 3, inits = 10)
  )
  if (areas < 1000) methods else methods[c("skater", "ward", "greedy")]
}

compare <- function(name, shapes, x, sizes) {
  queen <- rgeoda::queen_weights(shapes)
  listed <- lapply(seq_len(nrow(shapes)), function(i) rgeoda::get_neighbors(queen, i))
  pairs <- cbind(rep(seq_along(listed), lengths(listed)), unlist(listed))
  x <- as.data.frame(scale(x))
  for (k in sizes) {
    peers <- vapply(peer_methods(nrow(x)), FUN.VALUE = c(0, 0), function(method) {
      seconds <- system.time(labels <- method(k, queen, x)$Clusters)[["elapsed"]]
      c(if (length(unique(labels)) == k) explained(x, labels) else NA, seconds)
    })
    own <- vapply(1:5, FUN.VALUE = c(0, 0), function(seed) {
      set.seed(seed)
      seconds <- system.time(fit <- fit_regions(x, k, pairs))[["elapsed"]]
      c(explained(x, fit$cluster), seconds)
    })
    best <- which.max(peers[1, ])
    cat(sprintf(
      "%-15s %5d areas, k = %2d: %.4f to %.4f in %.2f s; %s %.4f in %.2f s\n",
      name,
      nrow(x),
      k,
      min(own[1, ]),
      max(own[1, ]),
      mean(own[2, ]),
      names(best),
      peers[1, best],
      peers[2, best]
    ))
  }
}

read_map <- function(package, folder, name) {
  pattern <- paste0("^", name, "[.](gpkg|shp)$")
  sf::read_sf(list.files(system.file(folder, package = package), pattern, full.names = TRUE)[1])
}
columns <- function(map, ...) sf::st_drop_geometry(map)[c(...)]

map <- read_map("rgeoda", "extdata", "Guerry")
compare(
  "Guerry",
  map,
  columns(map, "Crm_prs", "Crm_prp", "Litercy", "Donatns", "Infants", "Suicids"),
  c(5, 10)
)
map <- read_map("sf", "shape", "nc")
compare(
  "North Carolina",
  map,
  columns(map, "SID74", "NWBIR74", "SID79") / columns(map, "BIR74", "BIR74", "BIR79"),
  c(4, 12)
)
map <- read_map("spData", "shapes", "columbus")
compare("Columbus", map, columns(map, "CRIME", "INC", "HOVAL"), c(3, 6))
map <- read_map("spData", "shapes", "boston_tracts")
compare("Boston", map, columns(map, "CMEDV", "NOX", "RM", "AGE", "LSTAT"), c(6, 20))

noisy_waves <- function(places) {
  set.seed(1)
  waves <- cbind(sin(7 * places[, 1]) + cos(9 * places[, 2]), 3 * places[, 1] * places[, 2], 0)
  waves + stats::rnorm(length(waves), 0, 0.5)
}
map <- sf::st_sf(sf::st_make_grid(sf::st_bbox(c(xmin = 0, ymin = 0, xmax = 1, ymax = 1)), n = 55))
compare("A grid", map, noisy_waves(sf::st_coordinates(sf::st_centroid(sf::st_geometry(map)))), 10)

for (case in list(c(areas = 3000, target = 1), c(areas = 40000, target = 10))) {
  places <- matrix(stats::runif(2 * case[["areas"]]), ncol = 2)
  seconds <- system.time(fit_regions(noisy_waves(places), 10, coords = places))[["elapsed"]]
  cat(sprintf(
    "%d scattered places: %.2f s, target %d\n",
    case[["areas"]],
    seconds,
    case[["target"]]
  ))
}

folder <- Sys.getenv("OCCAM_DATA", "../shared/data")
if (file.exists(file.path(folder, "splits.R"))) {
  published <- new.env()
  sys.source(file.path(folder, "splits.R"), published)
  book <- published$belgian_folds(file.path(folder, "insurance"))
  book$band <- cut(book$ageph, c(0, 25, 30, 40, 50, 60, 70, 100))
  plan <- feat_plan(nclaims ~ band + bm + fuel + postcode + long + lat, exposure = "expo") |>
    feat_territory(postcode, c(long, lat), given = c(band, bm, fuel))
  gain <- function(fold) {
    learn <- book[book$fold != fold, ]
    test <- book[book$fold == fold, ]
    features <- fit_features(plan, learn)
    loss <- function(formula) {
      model <- fit_glm(formula, fitted(features), poisson, exposure = "expo")
      published$poisson_loss(test$nclaims, predict(model, predict(features, test)))
    }
    loss(nclaims ~ . - territory) - loss(nclaims ~ .)
  }
  gains <- vapply(1:5, FUN.VALUE = 0, function(seed) {
    set.seed(seed)
    mean(vapply(1:6, gain, 0))
  })
  cat(sprintf("beMTPL97: territories gain %.3f to %.3f, target 0.29\n", min(gains), max(gains)))
}
