// Statistics over spans of time within groups.
#ifndef OCCAM_SPANS_H
#define OCCAM_SPANS_H

#include "base/sort.h"
#include "feature/summaries.h"

// Each group's rows, by time and then by position. `sorted` gets their times, in that order.
grouping order_in_time(grouped_rows by, const double *times, double *sorted);

// For each of `count` queries, how many rows of that order come before its group's rows from its
// time on. Groups count from 1.
void find_times(const int *starts, const double *sorted, const int *groups, const double *times,
                size_t count, int *positions);

// Span s is the rows from firsts[s] up to ends[s].
typedef struct {
  size_t rows, count;
  const int *firsts, *ends;
  const double *weights; // or NULL
} row_spans;

// As summarize_groups(), but with no median. Summaries of one column come together. The work for a
// span grows as the logarithm of its length.
void summarize_spans(row_spans spans, const summary *summaries, size_t count);

#endif
