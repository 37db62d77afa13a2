#include "text/levenshtein.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sizes.h"
#include "base/threads.h"
#include "simd/kernels.h"

#define INLINE static inline __attribute__((always_inline))
enum { TASK_PAIRS = 512, ASCII = 128 };

typedef struct {
  const spelling *a, *b;
  size_t pairs, alphabet, longest, workspace_size;
  uint64_t *workspaces; // by worker: each letter's positions, then the matches and the carries
  int *out;
} comparison;

INLINE size_t letter(bool wide, spelling text, size_t i) {
  return wide ? (size_t)((const int *)text.letters)[i] : ((const unsigned char *)text.letters)[i];
}

// Which of these `rows` of the pattern match each letter of the text.
INLINE void find_matches(bool wide, spelling pattern, span rows, spelling text,
                         uint64_t *restrict positions, uint64_t *restrict matches) {
  uint64_t bit = 1;
#pragma GCC unroll 4
  for (size_t i = rows.first; i < span_end(rows); i++, bit += bit)
    positions[letter(wide, pattern, i)] |= bit;
#pragma GCC unroll 4
  for (size_t j = 0; j < (size_t)text.length; j++)
    matches[j * EDIT_PAIRS] = positions[letter(wide, text, j)];
  if (!wide) {
    // In pieces, which compile to vector stores.
#pragma GCC unroll 16
    for (size_t i = 0; i < ASCII; i += 8) memset(positions + i, 0, 8 * sizeof *positions);
  }
  for (size_t i = rows.first; wide && i < span_end(rows); i++)
    positions[letter(wide, pattern, i)] = 0;
}

static bool is_ascii(spelling text) {
  const char *bytes = text.letters;
  uint64_t all = 0, word;
  const size_t length = text.length;
  for (size_t i = 0; length < 8 && i < length; i++) all |= (unsigned char)bytes[i];
  // Words overlap at the end, so that the count of steps is seldom a surprise.
  for (size_t i = 0; length >= 8 && i < length; i += 80) {
#pragma GCC unroll 10
    for (size_t at = 0; at < 80; at += 8, all |= word)
      memcpy(&word, bytes + size_min(i + at, length - 8), 8);
  }
  return (all & 0x8080808080808080U) == 0;
}

// The shorter text of each pair is its pattern, which goes down the table.
static void compare_batch(const comparison *job, const int *pairs, size_t count,
                          uint64_t *positions) {
  uint64_t *matches = positions + job->alphabet + ASCII,
           *carries = matches + EDIT_PAIRS * job->longest, rises[EDIT_PAIRS], falls[EDIT_PAIRS];
  spelling patterns[EDIT_PAIRS] = {0}, texts[EDIT_PAIRS] = {0};
  double lengths[EDIT_PAIRS] = {0};
  size_t height = 0, steps = 0;
  int out[EDIT_PAIRS];
  for (size_t p = 0; p < count; p++) {
    const spelling pair[2] = {job->a[pairs[p]], job->b[pairs[p]]};
    const int longer = pair[1].length > pair[0].length;
    out[p] = -1;
    if (pair[!longer].length < 0 || (!job->alphabet && !(is_ascii(pair[0]) && is_ascii(pair[1]))))
      continue;
    patterns[p] = pair[!longer];
    texts[p] = pair[longer];
    lengths[p] = out[p] = texts[p].length;
    height = size_max(patterns[p].length, height);
    steps = size_max(texts[p].length, steps);
  }
  for (size_t first = 0; first < height; first += 64) {
    if (first > 64) checkpoint();
    uint64_t real[EDIT_PAIRS] = {0};
    for (size_t p = 0; p < count; p++) {
      if (first >= (size_t)patterns[p].length) continue;
      const span rows = span_from(first, 64, (span){0, patterns[p].length});
      real[p] = UINT64_MAX >> (64 - rows.count);
      if (job->alphabet) {
        find_matches(true, patterns[p], rows, texts[p], positions, matches + p);
      } else {
        find_matches(false, patterns[p], rows, texts[p], positions, matches + p);
      }
    }
    kernels->edit_sweep(matches, first == 0, carries, lengths, steps, rises, falls);
    for (size_t p = 0; p < count; p++)
      out[p] += __builtin_popcountll(rises[p] & real[p]) - __builtin_popcountll(falls[p] & real[p]);
  }
  for (size_t p = 0; p < count; p++) job->out[pairs[p]] = out[p];
}

// A batch takes as long as its longest pair, so like lengths go together.
static void order_by_size(const comparison *job, span run, int *order) {
  enum { WIDTHS = 16, SIZES = 2 * WIDTHS };
  unsigned char sizes[TASK_PAIRS];
  size_t starts[SIZES + 1] = {0};
  for (size_t i = 0; i < run.count; i++) {
    const size_t a = job->a[run.first + i].length + 1, b = job->b[run.first + i].length + 1;
    sizes[i] = size_min(size_max(a, b) / 8, WIDTHS - 1) + (size_min(a, b) > 65 ? WIDTHS : 0);
    starts[sizes[i] + 1]++;
  }
  for (size_t size = 1; size < SIZES; size++) starts[size] += starts[size - 1];
  for (size_t i = 0; i < run.count; i++) order[starts[sizes[i]]++] = (int)(run.first + i);
}

static void compare_pairs(void *context, size_t index, int worker) {
  const comparison *job = context;
  const span run = nth_block(index, TASK_PAIRS, job->pairs);
  int order[TASK_PAIRS];
  order_by_size(job, run, order);
  for (size_t first = 0; first < run.count; first += EDIT_PAIRS) {
    const size_t next = size_min(first + EDIT_PAIRS, run.count);
    for (size_t i = next; i < size_min(next + EDIT_PAIRS, run.count); i++) {
      for (int offset = 0; offset <= 64; offset += 64) {
        __builtin_prefetch((const char *)job->a[order[i]].letters + offset);
        __builtin_prefetch((const char *)job->b[order[i]].letters + offset);
      }
    }
    compare_batch(job, order + first, next - first, job->workspaces + worker * job->workspace_size);
  }
  progress_advance(run.count);
}

void edit_distances(const spelling *a, const spelling *b, size_t pairs, size_t alphabet, int *out) {
  int longest = 0;
  for (size_t i = 0; i < pairs; i++) {
    if (a[i].length > longest) longest = a[i].length;
    if (b[i].length > longest) longest = b[i].length;
  }
  const size_t workspace = round_up(alphabet + ASCII + 2 * (size_t)longest * EDIT_PAIRS, 16);
  comparison job = {a, b, pairs, alphabet, longest, workspace, NULL, out};
  job.workspaces = scratch_zeroed(job.workspace_size * parallel_workers(), sizeof(uint64_t));
  progress_begin("Comparing", pairs);
  parallel_for(blocks_of(pairs, TASK_PAIRS), 10 * (double)pairs * longest, compare_pairs, &job);
}
