// Threads, instruction set, interrupts and progress for the current call.
#include <R_ext/Utils.h>
#include <time.h>

#include "base/progress.h"
#include "base/threads.h"
#include "r/bridge.h"
#include "r/routines.h"

static const double POLL_SECONDS = 0.1;

static SEXP current_job;
static double next_poll;

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static SEXP visit_r(void *job) {
  R_CheckUserInterrupt();
  SEXP stage = PROTECT(Rf_mkString(progress_stage()));
  SEXP share = PROTECT(Rf_ScalarReal(progress_share()));
  Rf_eval(PROTECT(Rf_lang3(field(job, "report"), stage, share)), R_BaseEnv);
  UNPROTECT(3);
  return R_NilValue;
}

// Workers read the stack that R is about to unwind, so they must stop first.
static void stop_workers(void *unused, Rboolean jumping) {
  (void)unused;
  if (jumping) threads_abandon();
}

static void resume_job(SEXP job);

static void poll_r(void) {
  if (seconds() < next_poll) return;
  SEXP job = current_job;
  R_UnwindProtect(visit_r, job, stop_workers, NULL, NULL);
  resume_job(job); // a handler may have run a job of its own
}

static void resume_job(SEXP job) {
  current_job = job;
  next_poll = seconds() + POLL_SECONDS;
  threads_configure(Rf_asInteger(field(job, "threads")), poll_r);
  static const choice sets[] = {{"baseline", SIMD_BASELINE},
                                {"avx2", SIMD_AVX2},
                                {"avx512", SIMD_AVX512},
                                {"auto", SIMD_AVX512},
                                {0}};
  use_instruction_set((instruction_set)choice_field(job, "simd", sets));
}

void begin_job(SEXP job) {
  progress_release();
  resume_job(job);
}

SEXP call_stop_threads(void) {
  threads_stop();
  return R_NilValue;
}
