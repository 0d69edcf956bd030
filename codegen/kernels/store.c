#include "kernels/store.h"

#include "driver/text.h"
#include "kernels/identity.h"
#include "llvm/backend.h"

#include <stdlib.h>
#include <weft/dialect/kernel.h>
#include <weft/dialects.h>

// One piece of code, which kernels that differ only in name share.
typedef struct {
  KernelStore *store;
  KernelIdentity identity;
  const WeftOp *func; // only while the module lives
  bool is_lazy, was_cached;
  WeftKernelCode code;
} Unit;

static void free_cubin(char *cubin) { free(cubin); }

// On a GPU this takes the driver's compiler too, so that the cache spares it as well.
static WeftStatus compile(const Unit *unit, const WeftOp *func, WeftArena *arena,
                          WeftString *image) {
  const KernelStore *store = unit->store;
  EntryPoint entry = {func, unit->identity.entry};
  WEFT_TRY(
      generate_code(store->target, func, (EntryPoints){&entry, 1}, CODE_LOADABLE, arena, image));
  if (!target_is_gpu(store->target)) return WEFT_OK;
  void *cubin;
  size_t size;
  WeftRunError error;
  if (weft_device_assemble(store->device, image->data, &cubin, &size, &error) != WEFT_OK)
    return weft_op_error(func, "cannot be assembled: %s", error.message);
  *image = move_to_arena(arena, (WeftString){cubin, size}, free_cubin);
  return WEFT_OK;
}

static WeftStatus load(Unit *unit, WeftString image, WeftRunError *error) {
  const char *entry = unit->identity.entry;
  if (target_is_gpu(unit->store->target)) {
    unit->code = (WeftKernelCode){NULL, image.data, image.size, entry};
    return WEFT_OK;
  }
  unit->code.host = jit_load(unit->store->jit, image, entry, error);
  return unit->code.host ? WEFT_OK : WEFT_FAILED;
}

// At the first launch

// The module is gone by now, so the kernel is parsed again, in a context of its own.
typedef struct {
  Unit *unit;
  WeftContext *ctx;
  WeftRunError *error;
  WeftStatus status;
} LateJob;

static WeftStatus compile_from_text(LateJob *job, WeftString *image) {
  const Unit *unit = job->unit;
  job->ctx = weft_context_create();
  if (!job->ctx) weft_out_of_memory();
  WEFT_TRY(weft_register_dialects(job->ctx));
  const WeftOp *module = weft_parse_module(job->ctx, unit->identity.text, unit->identity.entry, 1);
  if (!module) return WEFT_FAILED;
  return compile(unit, weft_module_body(module)->first, unit->store->arena, image);
}

static void run_late_job(void *data) {
  LateJob *job = data;
  KernelStore *store = job->unit->store;
  WeftDigest key = job->unit->identity.key;
  WeftString image;
  if (!cache_load(&store->cache, store->arena, key, &image)) {
    if (compile_from_text(job, &image) != WEFT_OK) {
      weft_run_fail(job->error, "%s", weft_context_take_diagnostics(job->ctx));
      return;
    }
    cache_store(&store->cache, weft_context_arena(job->ctx), key, image);
  }
  job->status = load(job->unit, image, job->error);
}

static WeftStatus provide_late(void *state, WeftKernelCode *code, WeftRunError *error) {
  Unit *unit = state;
  if (!unit->code.host && !unit->code.image) {
    LateJob job = {unit, NULL, error, WEFT_FAILED};
    if (!weft_guard(run_late_job, &job)) weft_run_fail(error, "out of memory compiling a kernel");
    if (job.ctx) weft_context_destroy(job.ctx);
    WEFT_TRY(job.status);
  }
  *code = unit->code;
  return WEFT_OK;
}

// Ahead of the first run

static WeftStatus prepare_unit(void *data, size_t index) {
  Unit *unit = ((Unit **)data)[index];
  const Cache *cache = &unit->store->cache;
  WeftArena *arena = weft_context_arena(weft_op_context(unit->func));
  WeftString image;
  unit->was_cached = cache_load(cache, arena, unit->identity.key, &image);
  if (!unit->was_cached) {
    WEFT_TRY(compile(unit, unit->func, arena, &image));
    cache_store(cache, arena, unit->identity.key, image);
  }
  WeftRunError error;
  if (load(unit, image, &error) == WEFT_OK) return WEFT_OK;
  return weft_op_error(unit->func, "%s", error.message);
}

// The longest jobs go first, so that the threads finish together.
static int by_falling_size(const void *a, const void *b) {
  const Unit *left = *(Unit *const *)a, *right = *(Unit *const *)b;
  size_t left_size = left->identity.text.size, right_size = right->identity.text.size;
  return left_size != right_size ? (left_size < right_size) - (left_size > right_size)
                                 : strcmp(left->identity.entry, right->identity.entry);
}

static Unit *new_unit(KernelStore *store, const WeftOp *func, KernelIdentity identity) {
  Unit *unit = WEFT_NEW(store->arena, Unit);
  *unit = (Unit){store, identity, func, .is_lazy = weft_op_attr(func, WEFT_KERNEL_LAZY)};
  unit->identity.entry = weft_string_copy(store->arena, weft_string(identity.entry)).data;
  if (unit->is_lazy) unit->identity.text = weft_string_copy(store->arena, identity.text);
  return unit;
}

static void set_code(WeftPlan *plan, WeftPlanKernel id, Unit *unit) {
  const WeftKernelCode *code = &unit->code;
  if (unit->is_lazy)
    weft_plan_set_lazy_code(plan, id, provide_late, unit);
  else if (code->host)
    weft_plan_set_host_code(plan, id, code->host);
  else
    weft_plan_set_device_code(plan, id, code->image, code->size, code->entry);
}

static WeftStatus start_jit(KernelStore *store, const WeftOp *func) {
  if (target_is_gpu(store->target)) return WEFT_OK;
  initialize_llvm();
  WeftRunError error;
  store->jit = jit_create(&error);
  return store->jit ? WEFT_OK : weft_op_error(func, "%s", error.message);
}

WeftStatus store_provide(KernelStore *store, PlannedKernels kernels, WeftPlan *plan,
                         WeftSummary *summary) {
  if (!kernels.count) return WEFT_OK;
  WeftContext *ctx = weft_op_context(kernels.items[0].func);
  WeftArena *arena = weft_context_arena(ctx);
  WEFT_TRY(start_jit(store, kernels.items[0].func));

  Unit **units = WEFT_NEW_ARRAY(arena, Unit *, kernels.count);
  WEFT_ARRAY(Unit *) eager = {arena};
  WeftStringMap by_entry = {{arena}};
  for (size_t i = 0; i < kernels.count; i++) {
    const WeftOp *func = kernels.items[i].func;
    KernelIdentity identity =
        identify_kernel(arena, func, store->target, weft_device_info(store->device));
    void **slot = weft_string_map_slot(&by_entry, weft_string(identity.entry));
    bool is_new = !*slot;
    units[i] = *slot = is_new ? new_unit(store, func, identity) : *slot;
    if (is_new && units[i]->is_lazy)
      summary->kernels_deferred++;
    else if (is_new)
      WEFT_PUSH(&eager, units[i]);
  }

  if (eager.count) qsort(eager.items, eager.count, sizeof *eager.items, by_falling_size);
  WEFT_TRY(weft_context_parallel_for(ctx, eager.count, prepare_unit, eager.items));
  WEFT_FOR_EACH (unit, eager) summary->kernels_cached += (*unit)->was_cached;
  summary->kernels_compiled = eager.count - summary->kernels_cached;
  for (size_t i = 0; i < kernels.count; i++) set_code(plan, kernels.items[i].id, units[i]);
  return WEFT_OK;
}

void store_destroy(KernelStore *store) { jit_destroy(store->jit); }
