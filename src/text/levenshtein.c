// Myers's (1999) bit-parallel method: a word holds the differences down 64 rows of
// the table, and a letter of the longer text advances them all.
#include "text/levenshtein.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/progress.h"
#include "base/scratch.h"
#include "base/sizes.h"
#include "base/threads.h"

#define INLINE static inline __attribute__((always_inline))
enum { TASK_PAIRS = 512, AHEAD = 8 };

typedef struct {
  const spelling *a, *b;
  size_t pairs, alphabet, room_size;
  uint64_t *rooms; // by worker: each letter's positions, then a carry for each letter of a text
  int *out;
} comparison;

INLINE size_t letter(bool wide, spelling text, size_t i) {
  return wide ? (size_t)((const int *)text.letters)[i] : ((const unsigned char *)text.letters)[i];
}

typedef struct {
  uint64_t up, down;
} differences;

// `carry` is the difference across the row above, and becomes that of the last row.
INLINE void advance(differences *column, uint64_t matches, differences *carry) {
  const uint64_t vertical = matches | column->down, equal = matches | carry->down;
  const uint64_t horizontal = (((equal & column->up) + column->up) ^ column->up) | equal;
  const uint64_t rise = column->down | ~(horizontal | column->up), fall = column->up & horizontal;
  const uint64_t shifted = rise << 1 | carry->up;
  *column = (differences){fall << 1 | carry->down | ~(vertical | shifted), shifted & vertical};
  *carry = (differences){rise >> 63, fall >> 63};
}

static int net_change(differences column, size_t rows) {
  const uint64_t real = rows >= 64 ? UINT64_MAX : ((uint64_t)1 << rows) - 1;
  return __builtin_popcountll(column.up & real) - __builtin_popcountll(column.down & real);
}

// Up to 64 * `words` letters of the pattern against the whole text. The first two
// constants make the usual case, a short pattern, a loop with no carries to keep.
INLINE int sweep(bool wide, size_t words, bool carries, spelling pattern, span rows, spelling text,
                 uint64_t *positions, unsigned char *carried) {
  differences columns[2] = {{UINT64_MAX, 0}, {UINT64_MAX, 0}};
  for (size_t i = 0; i < rows.count; i++)
    positions[2 * letter(wide, pattern, rows.first + i) + i / 64] |= (uint64_t)1 << i % 64;
  for (size_t j = 0; j < (size_t)text.length; j++) {
    const uint64_t *matches = positions + 2 * letter(wide, text, j);
    differences carry =
        carries ? (differences){carried[j] & 1, carried[j] >> 1} : (differences){1, 0};
    advance(columns, matches[0], &carry);
    if (words == 2) advance(columns + 1, matches[1], &carry);
    if (carries) carried[j] = (unsigned char)(carry.up | carry.down << 1);
  }
  for (size_t i = 0; i < rows.count; i++)
    memset(positions + 2 * letter(wide, pattern, rows.first + i), 0, 16);
  return net_change(columns[0], rows.count) +
         (rows.count > 64 ? net_change(columns[1], rows.count - 64) : 0);
}

INLINE int edit_distance(bool wide, spelling a, spelling b, uint64_t *positions,
                         unsigned char *carried) {
  const spelling pattern = a.length < b.length ? a : b, text = a.length < b.length ? b : a;
  const span all = {0, pattern.length};
  if (all.count <= 64)
    return text.length + sweep(wide, 1, false, pattern, all, text, positions, carried);
  int distance = text.length;
  memset(carried, 1, text.length);
  for (size_t first = 0; first < all.count; first += 128) {
    if (first) checkpoint();
    distance += sweep(wide, 2, true, pattern, span_from(first, 128, all), text, positions, carried);
  }
  return distance;
}

static bool is_ascii(spelling text) {
  const char *bytes = text.letters;
  uint64_t all = 0, word;
  size_t i = 0;
  for (; i + 8 <= (size_t)text.length; i += 8, all |= word) memcpy(&word, bytes + i, 8);
  for (; i < (size_t)text.length; i++) all |= (unsigned char)bytes[i];
  return (all & 0x8080808080808080U) == 0;
}

static void compare_pairs(void *context, size_t index, int worker) {
  const comparison *job = context;
  const span run = nth_block(index, TASK_PAIRS, job->pairs);
  uint64_t *positions = job->rooms + worker * job->room_size;
  unsigned char *carried = (unsigned char *)(positions + 2 * larger(job->alphabet, 128));
  for (size_t i = run.first; i < span_end(run); i++) {
    const spelling a = job->a[i], b = job->b[i];
    __builtin_prefetch(job->a[smaller(i + AHEAD, job->pairs - 1)].letters);
    __builtin_prefetch(job->b[smaller(i + AHEAD, job->pairs - 1)].letters);
    if (a.length < 0 || b.length < 0 || (!job->alphabet && !(is_ascii(a) && is_ascii(b)))) {
      job->out[i] = -1;
    } else {
      job->out[i] = job->alphabet ? edit_distance(true, a, b, positions, carried)
                                  : edit_distance(false, a, b, positions, carried);
    }
  }
  progress_advance(run.count);
}

void edit_distances(const spelling *a, const spelling *b, size_t pairs, size_t alphabet, int *out) {
  int longest = 0;
  for (size_t i = 0; i < pairs; i++) {
    if (a[i].length > longest) longest = a[i].length;
    if (b[i].length > longest) longest = b[i].length;
  }
  comparison job = {
      a, b, pairs, alphabet, round_up(2 * larger(alphabet, 128) + longest / 8 + 1, 16), NULL, out};
  job.rooms = scratch_zeroed(job.room_size * parallel_workers(), sizeof(uint64_t));
  progress_begin("Comparing", pairs);
  parallel_for(blocks_of(pairs, TASK_PAIRS), 10 * (double)pairs * longest, compare_pairs, &job);
}
