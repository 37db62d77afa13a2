# Simulates data/policies.rda and data/claims.rda. Run it from the checkout.
set.seed(2027)
size <- 2000

places <- data.frame(
  postcode = sort(sample(1000:9999, 60)),
  long = runif(60, 3, 6),
  lat = runif(60, 50, 51.5)
)
remoteness <- sqrt((places$long - 4.4)^2 + (places$lat - 50.8)^2)
places$region <- cut(remoteness, c(0, 0.6, 1.1, Inf), c("city", "suburb", "country"))
risk <- rnorm(60, -0.6 * remoteness, 0.3)

home <- sample(60, size, TRUE, exp(-remoteness) * rexp(60))
start_date <- as.Date("2024-01-01") + sample(0:365, size, TRUE)
age <- 18 + 65 * rbeta(size, 1.8, 2.6)
power <- round(rlnorm(size, log(80), 0.35))
policies <- data.frame(
  policy_id = seq_len(size),
  birth_date = start_date - round(365.25 * age),
  start_date,
  exposure = round(pmin(1, runif(size, 0.05, 2)), 2),
  places[home, ],
  cover = factor(sample(c("liability", "full"), size, TRUE)),
  fuel = factor(sample(c("petrol", "diesel", "electric"), size, TRUE, c(6, 3, 1))),
  power,
  value = replace(round(power * rlnorm(size, 5, 0.5), -2), sample(size, 80), NA),
  row.names = NULL
)
frequency <- exp(-1 + risk[home] + 0.8 * (age < 28) + 0.6 * log(power / 80))
policies$claim_count <- rpois(size, policies$exposure * frequency)

owner <- rep(policies$policy_id, policies$claim_count)
phrases <- list(
  collision = list(
    c("hit", "reversed into", "scraped"),
    c("a post", "a parked van", "the car ahead"),
    c("bumper dented", "wing bent", "door scraped")
  ),
  glass = list(
    c("stone cracked", "gravel chipped", "frost split"),
    c("the windscreen", "a side window"),
    c("windscreen replaced", "window chip filled")
  ),
  theft = list(
    c("thieves took", "someone stole"),
    c("the radio", "the wheels", "the car"),
    c("lock forced", "window broken and radio gone")
  ),
  weather = list(
    c("hail dented", "a branch fell on", "flood water reached"),
    c("the roof", "the bonnet"),
    c("roof dented", "water in the engine")
  )
)
cause <- sample(names(phrases), length(owner), TRUE, c(5, 3, 1, 1))
say <- function(part) {
  vapply(phrases[cause], function(choices) sample(choices[[part]], 1), "", USE.NAMES = FALSE)
}
claims <- data.frame(
  policy_id = owner,
  date = start_date[owner] + floor(365 * policies$exposure[owner] * runif(length(owner))),
  cause = factor(cause),
  amount = round(
    rlnorm(length(owner), c(collision = 7, glass = 5.7, theft = 7.4, weather = 6.8)[cause], 1),
    2
  ),
  description = paste(say(1), say(2)),
  assessment = say(3)
)

save(policies, file = "data/policies.rda", compress = "xz")
save(claims, file = "data/claims.rda", compress = "xz")
