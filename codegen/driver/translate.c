#include <weft/translate.h>

#include "driver/pipeline.h"
#include "kernels/identity.h"
#include "plan/emit.h"
#include "llvm/backend.h"

#include <stdlib.h>
#include <weft/dialect/func.h>
#include <weft/dialect/kernel.h>

typedef struct {
  WeftOp *module;
  const WeftTranslateOptions *options;
  WeftString *text;
  WeftPlan *plan;
} Translation;

static const Target *named_target(WeftArena *arena, const char *name) {
  if (strcmp(name, "cpu") == 0) return host_target(arena);
  if (strncmp(name, "sm_", 3) != 0) return NULL;
  char *end;
  long version = strtol(name + 3, &end, 10);
  return !*end && version >= OLDEST_COMPUTE_CAPABILITY && version < 1000
             ? gpu_target(arena, version, 0)
             : NULL;
}

static bool has_function(const WeftOp *module) {
  WEFT_FOR_OPS (op, weft_module_body(module))
    if (weft_op_is(op, &weft_func_func_op)) return true;
  return false;
}

static EntryPoints entry_points(WeftArena *arena, const WeftOp *module) {
  WEFT_ARRAY(EntryPoint) entries = {arena};
  WeftStringMap taken = {{arena}};
  WEFT_FOR_OPS (op, weft_module_body(module)) {
    if (!weft_op_is(op, &weft_kernel_func_op)) continue;
    const char *name = entry_name(arena, weft_symbol_attr(op)->string);
    while (weft_string_map_get(&taken, weft_string(name)))
      name = weft_arena_printf(arena, "%s_%zu", name, entries.count);
    *weft_string_map_slot(&taken, weft_string(name)) = op;
    WEFT_PUSH(&entries, (EntryPoint){op, name});
  }
  return (EntryPoints){entries.items, entries.count};
}

static WeftStatus translate(void *data) {
  Translation *t = data;
  const WeftTranslateOptions *options = t->options;
  WeftContext *ctx = weft_op_context(t->module);
  WeftArena *arena = weft_context_arena(ctx);
  const Target *target = named_target(arena, options->target);
  if (!target)
    return weft_error(ctx, weft_loc_unknown(), "unknown target '%s'; use cpu, or sm_%d or later",
                      options->target, OLDEST_COMPUTE_CAPABILITY);
  WEFT_TRY(weft_verify(t->module));

  // The plan is made for any output, since that is what finds ops that were left unlowered.
  if (options->output == WEFT_TO_PLAN || options->pipeline.first_passes ||
      has_function(t->module)) {
    const WeftOp *entry = run_pipeline(t->module, target, &options->pipeline);
    if (!entry) return WEFT_FAILED;
    if (!(t->plan = weft_plan_create())) weft_out_of_memory();
    Emitted emitted;
    WEFT_TRY(emit_plan(entry, target, t->plan, arena, &emitted));
  }
  if (options->output != WEFT_TO_PLAN)
    return generate_code(target, t->module, entry_points(arena, t->module),
                         options->output == WEFT_TO_LLVM_IR ? CODE_LLVM_IR : CODE_ASSEMBLY, arena,
                         t->text);
  WeftBuffer text = {arena};
  weft_plan_print(t->plan, &text);
  *t->text = weft_buffer_string(&text);
  return WEFT_OK;
}

WeftStatus weft_translate(WeftOp *module, const WeftTranslateOptions *options, WeftString *text) {
  Translation t = {module, options, text};
  WeftStatus status = weft_context_guard(weft_op_context(module), translate, &t);
  if (t.plan) weft_plan_destroy(t.plan);
  return status;
}
