#include "core/context.h"

#include <weft/module.h>

#include <dlfcn.h>
#include <stdlib.h>

static WeftStatus populate(void *data) {
  WeftContext *ctx = data;
  builtin_cache_init(ctx);
  return weft_context_register_dialect(ctx, &weft_builtin_dialect);
}

static void init_registry(Registry *registry, WeftArena *arena) {
  *registry = (Registry){.dialects = {arena},
                         .passes = {arena},
                         .libraries = {arena},
                         .ops = {{arena}},
                         .types = {{arena}},
                         .attrs = {{arena}},
                         .by_table = {arena},
                         .unregistered_ops = {arena}};
}

WeftContext *weft_context_create(void) {
  WeftContext *ctx = aligned_alloc(_Alignof(WeftContext), sizeof *ctx);
  if (!ctx) return NULL;
  WeftArena *arena = &ctx->workers->arena;
  *ctx = (WeftContext){.kept_diagnostics = {arena}, .sources = {arena}};
  init_registry(&ctx->registry, arena);
  pthread_mutex_init(&ctx->registry.lock, NULL);
  for (size_t i = 0; i < INTERN_SHARDS; i++) pthread_mutex_init(&ctx->shards[i].lock, NULL);
  for (Worker *worker = ctx->workers; worker < ctx->workers + MAX_WORKERS; worker++)
    worker->last_lent = &worker->scratch;
  if (weft_context_guard(ctx, populate, ctx) == WEFT_OK) return ctx;
  weft_context_destroy(ctx);
  return NULL;
}

static void destroy_worker(Worker *worker) {
  for (Scratch *scratch = worker->scratch.inner; scratch; scratch = scratch->inner)
    weft_arena_destroy(&scratch->arena);
  weft_arena_destroy(&worker->arena);
}

void weft_context_destroy(WeftContext *ctx) {
  if (!ctx) return;
  WEFT_FOR_EACH (library, ctx->registry.libraries) dlclose(*library);
  for (size_t i = 0; i < MAX_WORKERS; i++) destroy_worker(&ctx->workers[i]);
  free(ctx);
}

WeftContextOptions *weft_context_options(WeftContext *ctx) { return &ctx->options; }

WeftArena *weft_context_arena(WeftContext *ctx) { return &context_worker(ctx)->arena; }

WeftArena *weft_scratch_begin(WeftContext *ctx) {
  Worker *worker = context_worker(ctx);
  Scratch *outer = worker->last_lent;
  if (!outer->inner) {
    outer->inner = WEFT_NEW(&worker->arena, Scratch);
    outer->inner->outer = outer;
  }
  worker->last_lent = outer->inner;
  return &outer->inner->arena;
}

static void take_back_scratch(Worker *worker, const Scratch *last_kept) {
  for (; worker->last_lent != last_kept; worker->last_lent = worker->last_lent->outer)
    weft_arena_reset(&worker->last_lent->arena);
}

void weft_scratch_end(WeftContext *ctx, WeftArena *scratch) {
  take_back_scratch(context_worker(ctx), ((Scratch *)scratch)->outer);
}

typedef struct {
  WeftStatus (*body)(void *data);
  void *data;
  WeftStatus status;
} Guarded;

static void run_guarded(void *data) {
  Guarded *guarded = data;
  guarded->status = guarded->body(guarded->data);
}

WeftStatus weft_context_guard(WeftContext *ctx, WeftStatus (*body)(void *data), void *data) {
  Worker *worker = context_worker(ctx);
  const Scratch *last_lent = worker->last_lent;
  Guarded guarded = {body, data};
  if (weft_guard(run_guarded, &guarded)) return guarded.status;
  take_back_scratch(worker, last_lent);
  context_report_out_of_memory(ctx);
  return WEFT_FAILED;
}

void context_run_locked(WeftContext *ctx, pthread_mutex_t *lock, void (*body)(void *), void *data) {
  if (!ctx->is_parallel) {
    body(data);
    return;
  }
  pthread_mutex_lock(lock);
  bool finished = weft_guard(body, data);
  pthread_mutex_unlock(lock);
  if (!finished) weft_out_of_memory();
}

typedef struct {
  WeftTable *table;
  uint64_t hash;
  WeftEqualFn *equal;
  const void *key, *item;
  WeftArena *arena;
} Insertion;

// Another thread may have made an equal item since this one looked.
static void insert_unless_present(void *data) {
  Insertion *insertion = data;
  WeftTable *table = insertion->table;
  const void *present = weft_table_find(table, insertion->hash, insertion->equal, insertion->key);
  table->arena = insertion->arena;
  if (present)
    insertion->item = present;
  else
    weft_table_insert(table, insertion->hash, insertion->item);
}

const void *weft_context_intern(WeftContext *ctx, WeftInternKind kind, uint64_t hash,
                                const void *key, WeftEqualFn *equal,
                                const void *(*construct)(WeftArena *arena, const void *key)) {
  InternShard *shard = &ctx->shards[(hash >> 32) % INTERN_SHARDS];
  if (ctx->is_parallel) pthread_mutex_lock(&shard->lock);
  const void *item = weft_table_find(&shard->tables[kind], hash, equal, key);
  if (ctx->is_parallel) pthread_mutex_unlock(&shard->lock);
  if (item) return item;

  WeftArena *arena = weft_context_arena(ctx);
  Insertion insertion = {&shard->tables[kind], hash, equal, key, construct(arena, key), arena};
  context_run_locked(ctx, &shard->lock, insert_unless_present, &insertion);
  return insertion.item;
}
