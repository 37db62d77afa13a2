questions_reductions <- list(
  mds = calculations(
    "Stress",
    NULL,
    work_mds(dist(cbind(c(0, 3, 0), c(0, 0, 4))), points = c(0, 3, -3)),
    raw_stress = function() {
      d <- draw_distances(4) %/% 4
      line <- pick(0:11, 4)
      given <- c(stats::as.dist(d))
      mapped <- c(stats::dist(line))
      pairs <- utils::combn(rownames(d), 2, paste, collapse = "")
      gaps <- derived("Each distance, less that on the line", given - mapped, pairs)
      posed(
        say(
          "Four rows have these distances. A map in one dimension puts P, Q, R and S at {line}. Find
          its raw stress: the sum over the six pairs of the squared error in distance."
        ),
        derived("The raw stress", sum(gaps^2)),
        "not squared the errors" = sum(abs(gaps)),
        "counted each pair twice" = 2 * sum(gaps^2),
        "added the errors before squaring" = sum(gaps)^2,
        "taken the differences of squared distances" = sum(abs(given^2 - mapped^2)),
        table = point_table(d)
      )
    },
    kruskal_stress = function() {
      d <- draw_distances(3) %/% 4
      points <- `rownames<-`(rbind(c(0, 0), c(3, 0), c(0, 4))[sample(3), ] * pick(1:2), rownames(d))
      given <- c(stats::as.dist(d))
      mapped <- c(stats::dist(points))
      raw <- sum((given - mapped)^2)
      if (raw > 0.2 * sum(mapped^2)) {
        return(NULL)
      }
      working <- worked("mds", x = d, points = points)
      posed(
        say(
          "Three rows have these distances. A map puts P, Q and R at {apply(points, 1, tuple)}. Find
          Kruskal's stress: the square root of the ratio of the squared errors' sum to the sum of
          the map's squared distances."
        ),
        stated("The stress", working$answer),
        "not taken the square root" = raw / sum(mapped^2),
        "divided by the original squared distances" = sqrt(raw / sum(given^2)),
        "not divided at all" = sqrt(raw),
        "not squared the distances below the line" = sqrt(raw / sum(mapped)),
        "not squared anything" = sum(abs(given - mapped)) / sum(mapped),
        table = point_table(d),
        working = working,
        bounds = c(0, 1)
      )
    }
  )
)
