#include "text/chunks.h"

#include <stdbool.h>
#include <string.h>

#include "base/random.h"
#include "base/scratch.h"
#include "base/threads.h"

static bool ends_chunk(char byte) { return (unsigned char)byte <= ' '; }

static dictionary sized_dictionary(size_t slots) {
  return (dictionary){0, slots, scratch(slots / 2, sizeof(chunk)),
                      scratch_zeroed(slots, sizeof(int))};
}

dictionary new_dictionary(void) { return sized_dictionary(256); }

size_t count_chunks(const char *text) {
  size_t count = 0;
  for (; *text; text++) count += (int)!ends_chunk(text[0]) & (int)ends_chunk(text[1]);
  return count;
}

static int find_or_add(dictionary *known, chunk sought) {
  size_t slot = sought.hash & (known->slots - 1);
  for (; known->owners[slot]; slot = (slot + 1) & (known->slots - 1)) {
    const chunk *other = known->chunks + known->owners[slot] - 1;
    if (other->hash == sought.hash && other->length == sought.length &&
        memcmp(other->start, sought.start, sought.length) == 0) {
      return known->owners[slot] - 1;
    }
  }
  known->chunks[known->count++] = sought;
  known->owners[slot] = (int)known->count;
  return (int)known->count - 1;
}

static void grow(dictionary *known) {
  dictionary size_max = sized_dictionary(4 * known->slots);
  for (size_t c = 0; c < known->count; c++) find_or_add(&size_max, known->chunks[c]);
  *known = size_max;
}

int *number_chunks(dictionary *known, const char *text, int *out) {
  while (*text) {
    const char *start = text;
    uint64_t hash = 0;
    for (; !ends_chunk(*text); text++) hash = hash * 257 + (unsigned char)*text;
    if (text == start) {
      text++;
      continue;
    }
    if (2 * known->count == known->slots) grow(known);
    *out++ = find_or_add(known, (chunk){start, (uint32_t)(text - start), (uint32_t)scramble(hash)});
  }
  return out;
}

// `next` is by term: where its next document goes. With no `documents`, only counts.
static void visit_terms(const corpus *text, int *next, int *documents, double *counts) {
  int *latest = scratch_zeroed(text->terms, sizeof *latest); // by term: a document, from 1
  const int *chunk = text->chunks;
  for (int document = 1; (size_t)document <= text->documents; document++) {
    if (document % 1024 == 0) checkpoint();
    for (const int *end = chunk + text->lengths[document - 1]; chunk < end; chunk++) {
      for (int at = text->starts[*chunk]; at < text->starts[*chunk + 1]; at++) {
        const int term = text->words[at];
        const bool first = latest[term] != document;
        latest[term] = document;
        next[term] += first;
        if (!documents) continue;
        documents[next[term] - 1] = document - 1;
        counts[next[term] - 1] = first ? 1 : counts[next[term] - 1] + 1;
      }
    }
  }
}

void size_counts(const corpus *text, int *starts) {
  memset(starts, 0, (text->terms + 1) * sizeof *starts);
  visit_terms(text, starts + 1, NULL, NULL);
  for (size_t term = 0; term < text->terms; term++) starts[term + 1] += starts[term];
}

void fill_counts(const corpus *text, const int *starts, int *documents, double *counts) {
  int *next = scratch(text->terms + 1, sizeof *next);
  visit_terms(text, memcpy(next, starts, text->terms * sizeof *next), documents, counts);
}
