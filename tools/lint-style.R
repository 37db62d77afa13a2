# lintr, on all the code. Its older versions take a method of one of our own generics for a badly
# named function, unless the generic is in the same file.
lints <- lintr::lint_dir(pattern = "[.]R(md)?$")
methods <- parseNamespaceFile(basename(getwd()), dirname(getwd()))$S3methods
methods <- paste0(methods[, 1], ".", methods[, 2], " <-")
lints <- lints[
  !vapply(lints, FUN.VALUE = TRUE, function(lint) {
    startsWith(lint$linter, "object_") && any(startsWith(lint$line, methods))
  })
]
print(lints)
quit(status = length(lints) > 0)
