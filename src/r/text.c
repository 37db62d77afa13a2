#include <limits.h>

#include "base/threads.h"
#include "r/bridge.h"
#include "r/routines.h"
#include "text/chunks.h"

// `texts` is valid UTF-8. NULL if it has too many chunks to number.
SEXP call_chunks(SEXP texts, SEXP job) {
  begin_job(job);
  require(TYPEOF(texts) == STRSXP);
  const R_xlen_t documents = XLENGTH(texts);
  SEXP result = PROTECT(new_result((const char *[]){"lengths", "numbers", "chunks", ""}));
  int *lengths = put_integers(result, "lengths", documents);
  size_t total = 0;
  for (R_xlen_t i = 0; i < documents; i++) {
    lengths[i] = (int)count_chunks(CHAR(STRING_ELT(texts, i)));
    total += lengths[i];
  }
  if (total > INT_MAX / 2) {
    UNPROTECT(1);
    return R_NilValue;
  }
  dictionary known = new_dictionary();
  int *next = put_integers(result, "numbers", total);
  for (R_xlen_t i = 0; i < documents; i++) {
    if (i % 1024 == 0) checkpoint();
    next = number_chunks(&known, CHAR(STRING_ELT(texts, i)), next);
  }
  SEXP chunks = SET_VECTOR_ELT(result, 2, Rf_allocVector(STRSXP, (R_xlen_t)known.count));
  for (size_t c = 0; c < known.count; c++) {
    SET_STRING_ELT(chunks, (R_xlen_t)c,
                   Rf_mkCharLenCE(known.chunks[c].start, (int)known.chunks[c].length, CE_UTF8));
  }
  UNPROTECT(1);
  return result;
}

// `chunked` is what call_chunks() gave.
SEXP call_count_terms(SEXP chunked, SEXP starts, SEXP words, SEXP terms, SEXP job) {
  begin_job(job);
  const corpus text = {.documents = XLENGTH(field(chunked, "lengths")),
                       .terms = as_size(terms),
                       .lengths = INTEGER_RO(field(chunked, "lengths")),
                       .chunks = INTEGER_RO(field(chunked, "numbers")),
                       .starts = INTEGER_RO(starts),
                       .words = as_indices(words, Rf_xlength(words), as_size(terms))};
  SEXP result = PROTECT(new_result((const char *[]){"p", "i", "x", ""}));
  int *pointers = put_integers(result, "p", text.terms + 1);
  size_counts(&text, pointers);
  int *documents = put_integers(result, "i", pointers[text.terms]);
  fill_counts(&text, pointers, documents, put_doubles(result, "x", pointers[text.terms]));
  UNPROTECT(1);
  return result;
}
