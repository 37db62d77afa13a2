#include <limits.h>

#include "base/scratch.h"
#include "base/threads.h"
#include "r/bridge.h"
#include "r/routines.h"
#include "text/chunks.h"
#include "text/levenshtein.h"
#include "text/overlap.h"

// `texts` is valid UTF-8. NULL if it has too many chunks to number.
SEXP call_chunks(SEXP texts, SEXP job) {
  begin_job(job);
  require(TYPEOF(texts) == STRSXP, "texts");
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
                       .terms = as_size(terms, "terms"),
                       .lengths = INTEGER_RO(field(chunked, "lengths")),
                       .chunks = INTEGER_RO(field(chunked, "numbers")),
                       .starts = INTEGER_RO(starts),
                       .words =
                           as_indices(words, "words", Rf_xlength(words), as_size(terms, "terms"))};
  SEXP result = PROTECT(new_result((const char *[]){"p", "i", "x", ""}));
  int *pointers = put_integers(result, "p", text.terms + 1);
  size_counts(&text, pointers);
  int *documents = put_integers(result, "i", pointers[text.terms]);
  fill_counts(&text, pointers, documents, put_doubles(result, "x", pointers[text.terms]));
  UNPROTECT(1);
  return result;
}

static const spelling *as_spellings(SEXP texts, size_t count) {
  require((size_t)Rf_xlength(texts) == count, "texts");
  spelling *all = scratch(count, sizeof *all);
  const SEXP *strings = TYPEOF(texts) == STRSXP ? STRING_PTR_RO(texts) : NULL;
  for (size_t i = 0; i < count; i++) {
    if (strings) __builtin_prefetch(strings[size_min(i + 48, count - 1)]);
    SEXP text = strings ? strings[i] : VECTOR_ELT(texts, (R_xlen_t)i);
    all[i] = (spelling){strings ? (const void *)CHAR(text) : INTEGER_RO(text),
                        text == NA_STRING ? -1 : LENGTH(text)};
  }
  return all;
}

// Strings, or with an `alphabet` lists of numbers. NA where strings are not ASCII.
SEXP call_levenshtein(SEXP a, SEXP b, SEXP alphabet, SEXP job) {
  begin_job(job);
  const size_t pairs = Rf_xlength(a);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)pairs));
  int *distances = INTEGER(result);
  edit_distances(as_spellings(a, pairs), as_spellings(b, pairs), pairs,
                 as_size(alphabet, "alphabet"), distances);
  for (size_t i = 0; i < pairs; i++) distances[i] = distances[i] < 0 ? NA_INTEGER : distances[i];
  UNPROTECT(1);
  return result;
}

// `slots` is what call_count_terms() gave for the first texts and then the second.
SEXP call_pair_overlaps(SEXP slots, SEXP weights, SEXP count) {
  const size_t pairs = as_size(count, "count"), terms = Rf_xlength(weights);
  const sparse counts = {terms, 2 * pairs, integers_field(slots, "p", terms + 1),
                         INTEGER_RO(field(slots, "i")), REAL_RO(field(slots, "x"))};
  SEXP result = PROTECT(new_result((const char *[]){"shared", "products", "squares", ""}));
  compare_counts(&counts, as_doubles(weights, "weights", terms),
                 (pair_overlaps){put_integers(result, "shared", pairs),
                                 put_doubles(result, "products", pairs),
                                 put_doubles(result, "squares", 2 * pairs)});
  UNPROTECT(1);
  return result;
}
