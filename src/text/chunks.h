// Text as numbered chunks: the runs between ASCII spaces. No word crosses one, so
// Unicode's rules, which are slow, need run only on the distinct chunks.
#ifndef OCCAM_CHUNKS_H
#define OCCAM_CHUNKS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  const char *start;
  uint32_t length, hash;
} chunk;

typedef struct {
  size_t count, slots;
  chunk *chunks; // in order of first appearance
  int *owners; // by slot: a chunk, from 1
} dictionary;

dictionary new_dictionary(void);
size_t count_chunks(const char *text);

// Writes the number of each chunk, from 0, and returns the end.
int *number_chunks(dictionary *known, const char *text, int *out);

typedef struct {
  size_t documents, terms;
  const int *lengths; // by document: its chunks
  const int *chunks;
  const int *starts, *words; // chunk c holds the terms words[starts[c]] up to words[starts[c + 1]]
} corpus;

// The counts of terms in documents, compressed by term. First the `starts` alone.
void size_counts(const corpus *text, int *starts);
void fill_counts(const corpus *text, const int *starts, int *documents, double *counts);

#endif
