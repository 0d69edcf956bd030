// The inside of a context.
#ifndef WEFT_CORE_CONTEXT_H
#define WEFT_CORE_CONTEXT_H

#include "builtin/cache.h"

#include <weft/diagnostics.h>
#include <weft/pass.h>

#include <pthread.h>

enum { INTERN_SHARDS = 16, MAX_WORKERS = 64, CACHE_LINE = 64 };

typedef struct Scratch {
  WeftArena arena;
  struct Scratch *outer, *inner;
} Scratch;

// The diagnostics of one parallel task, which wait for those of earlier tasks.
typedef struct DiagnosticList {
  WEFT_ARRAY(WeftDiagnostic) list;
  bool ran_out_of_memory;
} DiagnosticList;

// What each thread that works in a context has to itself.
typedef struct Worker {
  _Alignas(CACHE_LINE) WeftArena arena;
  Scratch scratch; // the outermost, which is never lent
  Scratch *last_lent;
  uint64_t changes;        // to any IR, so that analyses can tell that they are stale
  DiagnosticList *delayed; // those of the current parallel task
} Worker;

typedef struct InternShard {
  pthread_mutex_t lock;
  WeftTable tables[WEFT_INTERN_KINDS];
} InternShard;

typedef struct Registry {
  WEFT_ARRAY(const WeftDialectDef *) dialects;
  WEFT_ARRAY(const WeftPassDef *) passes;
  WEFT_ARRAY(void *) libraries;
  WeftStringMap ops, types, attrs;
  WeftMap by_table;         // to the info of an op, or the format of a type or an attribute
  WeftMap unregistered_ops; // by name, as a string attribute
  pthread_mutex_t lock;     // for unregistered_ops, which alone may grow in parallel
} Registry;

struct WeftContext {
  BuiltinCache builtin;
  WeftContextOptions options;
  bool is_parallel;
  bool has_edges; // whether one was ever added; accessed atomically
  Registry registry;
  WeftDiagnosticHandler handler;
  WeftBuffer kept_diagnostics;
  bool lost_diagnostics; // there was no memory to keep them
  WeftMap sources;
  WeftMap preambles; // the text layer's: what a module's file holds besides its ops
  InternShard shards[INTERN_SHARDS];
  Worker workers[MAX_WORKERS]; // the first is the owning thread's
};

extern _Thread_local Worker *parallel_worker;

static inline Worker *context_worker(WeftContext *ctx) {
  return WEFT_UNLIKELY(ctx->is_parallel) ? parallel_worker : ctx->workers;
}

static inline void context_note_change(WeftContext *ctx) { context_worker(ctx)->changes++; }

// Hands a diagnostic to the handler, or delays it if a parallel task is running.
void context_deliver(WeftContext *ctx, const WeftDiagnostic *diagnostic);

// Never unwinds.
void context_report_out_of_memory(WeftContext *ctx);

// Runs `body`, which may allocate, under `lock` if other threads are at work.
void context_run_locked(WeftContext *ctx, pthread_mutex_t *lock, void (*body)(void *), void *data);

#endif
