# Where the gains from more clusters or components drop off.

# Marks the size whose fall in log(loss) is largest beside the next two. That is local, so it does
# not move with the range of sizes. Only the `eligible` are marked, and with no bend the first of
# them.
elbow_of <- function(sizes, loss, eligible = TRUE) {
  logs <- log(replace(loss, loss <= 1e-12 * loss[1], NA))
  falls <- c(NA, -diff(cummin(logs)) / diff(sizes))
  after <- pmax(c(falls[-1], NA), c(falls[-(1:2)], NA, NA)[seq_along(falls)], na.rm = TRUE)
  ratios <- replace(falls / pmax(after, 1e-12), !eligible, NA)
  seq_along(sizes) == c(which.max(ratios), which.max(rep_len(eligible, length(sizes))))[1]
}

# For components, the loss is the variance that is left (Ahn and Horenstein 2013).
spectrum_elbow <- function(shares) {
  left <- max(1 - sum(shares), 0) + c(rev(cumsum(rev(shares))), 0)
  elbow_of(seq_along(left), left, seq_along(left) > 1)[-1]
}
