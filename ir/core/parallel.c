#include "core/context.h"

#include <sched.h>

// As large as a main thread's usually is, since nesting is handled by recursion.
enum { STACK_BYTES = 8 << 20 };

_Thread_local Worker *parallel_worker;

typedef struct {
  WeftContext *ctx;
  WeftStatus (*task)(void *data, size_t index);
  void *data;
  size_t count;
  DiagnosticList *diagnostics; // for each index
  size_t next;                 // atomic
  bool failed;                 // atomic
} Job;

typedef struct {
  Job *job;
  Worker *worker;
  size_t index;
  bool has_returned; // from the task, rather than unwound
  pthread_t thread;
} Runner;

static WeftStatus run_task(void *data) {
  Runner *runner = data;
  runner->has_returned = false;
  WeftStatus status = runner->job->task(runner->job->data, runner->index);
  runner->has_returned = true;
  return status;
}

static void run_tasks(Runner *runner) {
  Job *job = runner->job;
  while ((runner->index = __atomic_fetch_add(&job->next, 1, __ATOMIC_RELAXED)) < job->count) {
    if (job->diagnostics) runner->worker->delayed = &job->diagnostics[runner->index];
    if (weft_context_guard(job->ctx, run_task, runner) != WEFT_OK)
      __atomic_store_n(&job->failed, true, __ATOMIC_RELAXED);
    if (!runner->has_returned) __atomic_store_n(&job->next, job->count, __ATOMIC_RELAXED);
  }
}

static void *work(void *data) {
  Runner runner = *(Runner *)data;
  Worker *outer = parallel_worker; // a task of one context may use another
  parallel_worker = runner.worker;
  run_tasks(&runner);
  runner.worker->delayed = NULL;
  parallel_worker = outer;
  return NULL;
}

// The calling thread works too, so the job gets done even if no thread can be started.
static void run_on_threads(Job *job, size_t threads) {
  WeftContext *ctx = job->ctx;
  Runner runners[MAX_WORKERS];
  for (size_t i = 0; i < threads; i++) runners[i] = (Runner){job, &ctx->workers[i]};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  ctx->is_parallel = true;
  size_t started = 1;
  while (started < threads &&
         pthread_create(&runners[started].thread, &attributes, work, &runners[started]) == 0)
    started++;
  work(&(Runner){job, ctx->workers});
  for (size_t i = 1; i < started; i++) {
    pthread_join(runners[i].thread, NULL);
    ctx->workers->changes += ctx->workers[i].changes;
    ctx->workers[i].changes = 0;
  }
  ctx->is_parallel = false;
  pthread_attr_destroy(&attributes);
}

static size_t count_threads(const WeftContext *ctx, size_t tasks) {
  if (ctx->is_parallel || tasks < 2) return 1;
  size_t threads = ctx->options.max_threads;
  cpu_set_t processors;
  if (!threads)
    threads = sched_getaffinity(0, sizeof processors, &processors) ? 1 : CPU_COUNT(&processors);
  return WEFT_MIN(WEFT_MIN(threads, tasks), MAX_WORKERS);
}

static void deliver_delayed(const Job *job) {
  for (const DiagnosticList *it = job->diagnostics; it < job->diagnostics + job->count; it++) {
    WEFT_FOR_EACH (diagnostic, it->list) context_deliver(job->ctx, diagnostic);
    if (!it->ran_out_of_memory) continue;
    context_report_out_of_memory(job->ctx);
    return;
  }
}

WeftStatus weft_context_parallel_for(WeftContext *ctx, size_t count,
                                     WeftStatus (*task)(void *data, size_t index), void *data) {
  Job job = {ctx, task, data, count};
  size_t threads = count_threads(ctx, count);
  if (threads == 1) {
    run_tasks(&(Runner){&job});
  } else {
    WeftArena *scratch = weft_scratch_begin(ctx);
    job.diagnostics = WEFT_NEW_ARRAY(scratch, DiagnosticList, count);
    run_on_threads(&job, threads);
    deliver_delayed(&job);
    weft_scratch_end(ctx, scratch);
  }
  return job.failed ? WEFT_FAILED : WEFT_OK;
}
