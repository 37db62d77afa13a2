// One pool of POSIX threads behind one loop. OpenMP is missing from Apple's
// compiler, and hangs in a forked child.
#ifndef OCCAM_THREADS_H
#define OCCAM_THREADS_H

#include <stddef.h>

// `worker` is below parallel_workers(), and picks the task's scratch space.
typedef void (*task)(void *context, size_t index, int worker);

// Runs tasks 0 to count - 1. `work` is their total in rough arithmetic
// operations: small loops stay on the caller's thread, as do nested ones.
// Tasks must not depend on the thread count, allocate, or call R.
void parallel_for(size_t count, double work, task run, void *context);

// The number of workers that a parallel_for() called from here may use.
int parallel_workers(void);

// Where a long computation can be stopped: it does not return after an
// interrupt. parallel_for() passes one before each task.
void checkpoint(void);

// `poll` runs at the main thread's checkpoints. Before it jumps away it must
// call threads_abandon(), which returns once no worker is in a task.
void threads_configure(int count, void (*poll)(void));
void threads_abandon(void);
void threads_stop(void);

#endif
