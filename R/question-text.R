claim_words <- c("hail", "dent", "roof", "leak", "glass", "door", "rear", "fire", "pipe", "wall")

quoted_text <- function(words) {
  dQuote(paste(words, collapse = " "), FALSE)
}

# The cost of turning `a` into `b`, where a replacement costs `swap`.
edit_cost <- function(a, b, swap = 1) {
  utils::adist(a, b, list(insertions = 1, deletions = 1, substitutions = swap))[1]
}

questions_text <- list(
  words = calculations(
    "Shared words, TF-IDF and word vectors",
    NULL,
    work_text("hail dent on roof", "dent on door"),
    shared_words = function() {
      a <- pick(claim_words, 7, replace = TRUE)
      b <- pick(claim_words, 7, replace = TRUE)
      both <- intersect(a, b)
      if (length(both) < 2) {
        return(NULL)
      }
      posed(
        say(
          "Two claim notes read {quoted_text(a)} and {quoted_text(b)}. How many distinct words are
          in both?"
        ),
        reasoned(length(both), say("They share {both}, which is {length(both)} words.")),
        "counted the words that are in either" = length(union(a, b)),
        "counted a repeated word each time" = sum(a %in% b),
        "counted the shared words in each note, and added" = sum(a %in% b) + sum(b %in% a),
        "counted only words in the same position" = sum(a == b),
        "counted the words that are in just one" = length(union(a, b)) - length(both)
      )
    },
    tf_idf = function() {
      count <- pick(2:5)
      notes <- 100 * pick(2:9)
      holding <- 5 * pick(2:12)
      all <- holding + 5 * pick(3:9)
      posed(
        say(
          "Of {notes} claim notes, {holding} hold the word \"hail\", which occurs {all} times in
          all. One note holds it {count} times. Find its TF-IDF weight there, as the count times the
          natural logarithm of the ratio of all notes to those that hold the word."
        ),
        derived("The weight", count * log(notes / holding)),
        "used occurrences in place of documents" = count * log(notes / all),
        "left out the count" = log(notes / holding),
        "taken no logarithm" = count * notes / holding,
        "used logarithms to base 10" = count * log10(notes / holding),
        "not inverted the document frequency" = count * log(holding / notes),
        bounds = c(0, Inf)
      )
    },
    tf_idf_cosine = function() {
      a <- pick(0:3, 3)
      b <- pick(0:3, 3)
      idf <- pick(c(0.5, 1, 1.5, 2, 3), 3)
      words <- pick(claim_words, 3)
      cosine <- function(a, b) sum(a * b) / sqrt(sum(a^2) * sum(b^2))
      first <- derived("The first note's weights", a * idf, words)
      second <- derived("The second note's weights", b * idf, words)
      product <- derived("Their inner product", sum(first * second))
      posed(
        "The table has the counts of each word in two notes. A word's weight is its count times its
        IDF. Find the cosine of the angle between the two notes' weights.",
        derived("The cosine", product / (sqrt(sum(first^2)) * sqrt(sum(second^2)))),
        "used the counts, with no IDF" = cosine(a, b),
        "found the cosine distance, which is 1 less that" = 1 - cosine(first, second),
        "not taken the square roots" = product / (sum(first^2) * sum(second^2)),
        "divided by the sums of the weights" = product / (sum(first) * sum(second)),
        "not divided by the lengths" = product,
        table = new_frame(word = words, first = a, second = b, IDF = idf),
        bounds = c(0, 1)
      )
    },
    mean_vectors = function() {
      vectors <- `rownames<-`(draw_points(4, values = -4:6), pick(claim_words, 4))
      a <- vectors[c(1, 1, 2), ]
      b <- vectors[3:4, ]
      first <- derived("The first note's mean", (a[1, ] + a[2, ] + a[3, ]) / 3)
      second <- derived("The second note's mean", (b[1, ] + b[2, ]) / 2)
      posed(
        say(
          "A note is represented by the mean of its words' vectors, with each occurrence counted.
          Find the Euclidean distance between {quoted_text(rownames(a)[c(1, 3, 2)])} and
          {quoted_text(rownames(b))}."
        ),
        derived("The distance", sqrt(sum((first - second)^2))),
        "added the vectors, and not averaged them" = sqrt(sum((colSums(a) - colSums(b))^2)),
        "counted the repeated word once" = sqrt(sum((colMeans(a[2:3, ]) - second)^2)),
        "not taken the square root" = sum((first - second)^2),
        "used the Manhattan distance" = sum(abs(first - second)),
        table = matrix_table(vectors, "word")
      )
    }
  ),
  edits = calculations(
    "Edit distance",
    NULL,
    work_text("kitten", "sitting")$tables$edits,
    levenshtein = function() {
      letters <- c("K", "L", "M", "N", "R", "T", 2:5)
      a <- pick(letters, 6)
      b <- append(a[-pick(1:2)], pick(letters, 2), pick(3:5))
      changed <- pick(1:7, pick(0:3))
      b[changed] <- pick(letters, length(changed))
      plates <- c(paste(a, collapse = ""), paste(b, collapse = ""))
      edits <- edit_cost(plates[1], plates[2])
      table <- work_text(plates[1], plates[2])$tables$edits
      posed(
        say(
          "A number plate is recorded once as {plates[1]} and once as {plates[2]}. Find the
          Levenshtein distance between them."
        ),
        reasoned(edits, list("One shortest list of edits:", table, say("That is {edits} edits."))),
        "counted a replacement as two edits" = edit_cost(plates[1], plates[2], 2),
        "compared them position by position" = sum(a != b[1:6]) + 1,
        "taken the difference in length" = 1,
        "counted the characters that are in just one" = length(union(a, b)) -
          length(intersect(a, b)),
        "counted the characters that stay" = (13 - edit_cost(plates[1], plates[2], 2)) / 2
      )
    }
  )
)
