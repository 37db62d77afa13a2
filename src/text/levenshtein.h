#ifndef OCCAM_LEVENSHTEIN_H
#define OCCAM_LEVENSHTEIN_H

#include <stddef.h>

// ASCII bytes, or else ints below the size of the alphabet.
typedef struct {
  const void *letters;
  int length; // negative if missing
} spelling;

// The fewest insertions, deletions and replacements between each pair. An
// `alphabet` of 0 means bytes. -1 for a missing one, or bytes that are not ASCII.
void edit_distances(const spelling *a, const spelling *b, size_t pairs, size_t alphabet, int *out);

#endif
