# Marks some `text` as mathematics, which a document typesets.
math <- function(text) {
  text
}
