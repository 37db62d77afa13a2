# A working's numbers and sums, written out as a student would write them.

near <- function(a, b) {
  abs(a - b) <= 1e-9 * pmax(abs(a), abs(b))
}

# What rounding left of a 0, among numbers of this `size`, would print as a long row of digits.
without_dust <- function(values, size) {
  replace(values, Mod(values) < 1e-13 * size, 0)
}

clean_mean <- function(values) {
  without_dust(mean(values), max(abs(values)))
}

clean_sum <- function(values) {
  without_dust(sum(values), max(abs(values), 0))
}

# Each row of `a` times each column of `b`.
clean_product <- function(a, b) {
  without_dust(a %*% b, abs(a) %*% abs(b))
}

clean_difference <- function(a, b) {
  without_dust(a - b, abs(b))
}

# Five digits, but an amount keeps its cents: without them, a difference of two would not add up.
shown_number <- function(values) {
  values <- zapsmall(as.double(values), 12) + 0
  amounts <- which(abs(values) >= 1000 & abs(values) < 1e10)
  cents <- formatC(values[amounts], digits = 2, format = "f", drop0trailing = TRUE)
  replace(trimws(formatC(values, digits = 5, format = "fg")), amounts, cents)
}

# For use within a formula, where a negative number needs brackets.
term <- function(values) {
  shown <- shown_number(values)
  ifelse(startsWith(shown, "-"), paste0("(", shown, ")"), shown)
}

# A formula with the numbers put in, and what it comes to.
sum_equals <- function(working, value) {
  value <- if (is.numeric(value)) vapply(value, shown_number, "") else value
  math(ifelse(working == value, value, paste(working, "=", value)))
}

# A long sum shows its first terms and its last.
sum_of <- function(terms, most = 6, between = " + ") {
  if (length(terms) > most) {
    terms <- c(terms[seq_len(most - 2)], "...", terms[length(terms)])
  }
  paste(terms, collapse = between)
}

list_of <- function(values, most = 6) {
  sum_of(shown_number(values), most, ", ")
}

# A sum that is part of a larger formula.
bracketed_sum <- function(terms, most = 6) {
  if (length(terms) > 1) paste0("(", sum_of(terms, most), ")") else terms
}

squares_of <- function(values) {
  paste0(term(values), "^2")
}

products_of <- function(a, b, most = 6) {
  sum_of(paste(term(a), "x", term(b)), most)
}

gaps_of <- function(a, b) {
  paste(shown_number(a), "-", term(b))
}

squared_gaps <- function(a, b, most = 6) {
  sum_of(paste0("(", gaps_of(a, b), ")^2"), most)
}

mean_of <- function(values) {
  if (length(values) == 1) {
    return(shown_number(values))
  }
  paste(bracketed_sum(term(values)), "/", length(values))
}

# A vector of numbers, or of the sums that give them. One alone needs no brackets.
tuple <- function(values) {
  shown <- if (is.character(values)) values else shown_number(values)
  if (length(shown) == 1) unname(shown) else paste0("(", toString(shown), ")")
}

set_of <- function(names) {
  if (length(names) == 1) names else paste0("{", paste(names, collapse = ","), "}")
}
