#include "base/threads.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 256, STACK_BYTES = 1 << 21, SPINS = 1 << 17 };
static const double WORK_PER_THREAD = 2e4;

static struct {
  pthread_t threads[MAX_THREADS];
  int started; // workers 1 to `started` exist, in process `owner` alone
  pid_t owner;
  pthread_mutex_t lock;
  pthread_cond_t wake;
  atomic_int named, sleeping;
  atomic_uint generation; // changes when there is something to wake for
  atomic_bool stopping;
} pool;

// The loop being shared. A worker counts itself `inside` before it reads
// `open`, so the main thread never waits for one that has not woken yet.
static struct {
  task run;
  void *context;
  size_t count;
  int workers;
  atomic_size_t next;
  atomic_int inside;
  atomic_bool open, abandoned;
} loop;

static int thread_limit = 1;
static void (*poll_main)(void);
static _Thread_local bool in_loop;
static _Thread_local jmp_buf *worker_exit;

void checkpoint(void) {
  if (!worker_exit) {
    poll_main();
  } else if (loop.abandoned) {
    longjmp(*worker_exit, 1);
  }
}

static void take_tasks(int worker) {
  for (size_t index = loop.next++; index < loop.count; index = loop.next++) {
    checkpoint();
    loop.run(loop.context, index, worker);
  }
}

// Spins first, since an iterative method's next loop is microseconds away.
static unsigned await_change(unsigned seen) {
  for (int spin = 0; spin < SPINS; spin++) {
    if (pool.generation != seen) return pool.generation;
  }
  pthread_mutex_lock(&pool.lock);
  pool.sleeping++;
  while (pool.generation == seen) pthread_cond_wait(&pool.wake, &pool.lock);
  pool.sleeping--;
  pthread_mutex_unlock(&pool.lock);
  return pool.generation;
}

static void announce(void) {
  pool.generation++;
  if (pool.sleeping == 0) return;
  pthread_mutex_lock(&pool.lock);
  pthread_cond_broadcast(&pool.wake);
  pthread_mutex_unlock(&pool.lock);
}

static void join_loop(int worker) {
  jmp_buf way_out;
  worker_exit = &way_out;
  loop.inside++;
  if (setjmp(way_out) == 0) {
    if (loop.open && worker < loop.workers) take_tasks(worker);
  }
  loop.inside--;
  worker_exit = NULL;
}

static void *serve(void *unused) {
  const int worker = ++pool.named;
  in_loop = true;
  for (unsigned seen = pool.generation; !pool.stopping; seen = await_change(seen)) {
    join_loop(worker);
  }
  return unused;
}

static void start_workers(int count) {
  if (pool.owner != getpid()) { // the first call, or the first after a fork
    pool.owner = getpid();
    pool.started = 0;
    pool.named = 0;
    pool.sleeping = 0;
    loop.inside = 0;
    pool.stopping = false;
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.wake, NULL);
  }
  if (pool.started >= count) return;
#ifndef _WIN32 // R's signal handlers must run on R's thread
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
#endif
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  while (pool.started < count &&
         pthread_create(&pool.threads[pool.started], &attributes, serve, NULL) == 0) {
    pool.started++;
  }
  pthread_attr_destroy(&attributes);
#ifndef _WIN32
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
#endif
}

static void close_loop(void) {
  const struct timespec nap = {0, 50000};
  loop.open = false;
  for (size_t spin = 0; loop.inside > 0; spin++) {
    if (spin < SPINS) continue;
    if (!loop.abandoned) checkpoint();
    nanosleep(&nap, NULL);
  }
  in_loop = false;
}

int parallel_workers(void) { return in_loop ? 1 : thread_limit; }

void parallel_for(size_t count, double work, task run, void *context) {
  int workers = parallel_workers();
  if (count < (size_t)workers) workers = (int)count;
  if (work < workers * WORK_PER_THREAD) workers = (int)(work / WORK_PER_THREAD);
  if (workers <= 1) {
    for (size_t index = 0; index < count; index++) {
      if (work >= WORK_PER_THREAD) checkpoint();
      run(context, index, 0);
    }
    return;
  }
  start_workers(workers - 1);
  loop.run = run;
  loop.context = context;
  loop.count = count;
  loop.workers = workers;
  loop.next = 0;
  loop.abandoned = false;
  in_loop = true;
  loop.open = true;
  announce();
  take_tasks(0);
  close_loop();
}

void threads_configure(int count, void (*poll)(void)) {
  thread_limit = count < 1 ? 1 : count > MAX_THREADS ? MAX_THREADS : count;
  poll_main = poll;
}

void threads_abandon(void) {
  if (!in_loop) return;
  loop.abandoned = true;
  close_loop();
}

void threads_stop(void) {
  if (pool.owner != getpid()) return;
  pool.stopping = true;
  announce();
  for (int i = 0; i < pool.started; i++) pthread_join(pool.threads[i], NULL);
  pool.owner = 0;
}
