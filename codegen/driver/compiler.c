// The embedding API: runs the pipeline, emits the plan, gets its kernels and loads it.
#include <weft/compiler.h>

#include "driver/dump.h"
#include "driver/pipeline.h"
#include "driver/summary.h"
#include "kernels/store.h"

#include <stdlib.h>
#include <weft/dialect/coll.h>
#include <weft/registry.h>
#include <weft/support/clock.h>

struct WeftExecutable {
  WeftArena arena;
  KernelStore kernels;
  WeftProgram *program;
  WeftSummary summary;
};

typedef struct {
  WeftContext *ctx;
  WeftOp *module;
  const WeftCompileOptions *options;
  double started_at;
  WeftExecutable *executable;
  WeftPlan *plan; // until the program takes it over
} Compilation;

static WeftStatus open_store(Compilation *c) {
  WeftDevice *device = c->options->load.device;
  if (!device) return weft_error(c->ctx, weft_loc_unknown(), "the options name no device");
  const WeftDeviceInfo *info = weft_device_info(device);
  bool is_gpu = info->id.device_type == kDLCUDA;
  if (is_gpu && info->compute_capability < OLDEST_COMPUTE_CAPABILITY)
    return weft_error(c->ctx, weft_loc_unknown(),
                      "this GPU is sm_%d, but weft needs sm_%d or later", info->compute_capability,
                      OLDEST_COMPUTE_CAPABILITY);
  WeftArena *arena = &c->executable->arena;
  const Target *target =
      is_gpu ? gpu_target(arena, info->compute_capability, info->processors) : host_target(arena);
  c->executable->kernels =
      (KernelStore){arena, device, target, cache_open(arena, c->options->cache_dir)};
  return WEFT_OK;
}

// A group of "all ranks" gets the size of its communicator, which passes and the plan need.
static bool fix_group_size(WeftOp *op, const WeftLoadOptions *load) {
  WeftGroup group = weft_coll_group(op);
  if (group.size != WEFT_DYNAMIC) return false;
  for (size_t i = 0; i < load->group_count; i++) {
    if (!load->groups[i].communicator || !weft_string_is(group.name, load->groups[i].name))
      continue;
    int size = load->groups[i].communicator->size;
    weft_op_set_named_attr(op, "size", weft_attr_i64(weft_op_context(op), size));
    return true;
  }
  return false;
}

static WeftStatus check_module(const Compilation *c) {
  if (!weft_op_is(c->module, &weft_builtin_module_op))
    return weft_op_error(c->module, "cannot be compiled on its own; pass its 'builtin.module'");
  WEFT_TRY(weft_verify(c->module));
  bool resized = false;
  WEFT_FOR_OPS (op, weft_module_body(c->module))
    if (weft_op_is(op, &weft_coll_group_op)) resized |= fix_group_size(op, &c->options->load);
  // The collectives' types may not fit that many ranks.
  return resized ? weft_verify(c->module) : WEFT_OK;
}

static WeftStatus dump_plan(const Compilation *c) {
  const char *folder = c->options->pipeline.dump_dir;
  if (!folder) return WEFT_OK;
  WeftBuffer text = {weft_context_arena(c->ctx)};
  weft_plan_print(c->plan, &text);
  return dump_text(c->ctx, folder, "plan.txt", weft_buffer_string(&text));
}

static WeftStatus load_program(Compilation *c, const WeftOp *entry) {
  WeftPlan *plan = c->plan;
  c->plan = NULL;
  WeftRunError error;
  c->executable->program = weft_program_load(plan, &c->options->load, &error);
  return c->executable->program ? WEFT_OK : weft_error(c->ctx, entry->loc, "%s", error.message);
}

static WeftStatus compile(void *data) {
  Compilation *c = data;
  c->executable = calloc(1, sizeof *c->executable);
  c->plan = weft_plan_create();
  if (!c->executable || !c->plan) weft_out_of_memory();
  KernelStore *store = &c->executable->kernels;
  WeftSummary *summary = &c->executable->summary;
  WEFT_TRY(open_store(c));
  WEFT_TRY(check_module(c));

  double passes_at = weft_monotonic_seconds();
  const WeftOp *entry = run_pipeline(c->module, store->target, &c->options->pipeline);
  if (!entry) return WEFT_FAILED;
  summary->pass_seconds = weft_monotonic_seconds() - passes_at;

  Emitted emitted;
  WEFT_TRY(emit_plan(entry, store->target, c->plan, store->arena, &emitted));
  summary->steps = emitted.steps;
  WEFT_TRY(dump_plan(c));

  double kernels_at = weft_monotonic_seconds();
  WEFT_TRY(store_provide(store, emitted.kernels, c->plan, summary));
  WEFT_TRY(load_program(c, entry));
  summary->kernel_seconds = weft_monotonic_seconds() - kernels_at;

  summary->total_seconds = weft_monotonic_seconds() - c->started_at;
  finish_summary(store->arena, summary);
  return dump_text(c->ctx, c->options->pipeline.dump_dir, "summary.txt",
                   weft_string(summary->text));
}

static WeftExecutable *compile_since(double started_at, WeftOp *module,
                                     const WeftCompileOptions *options) {
  Compilation c = {weft_op_context(module), module, options, started_at};
  WeftContextOptions *context_options = weft_context_options(c.ctx), saved = *context_options;
  if (options->threads > 0) context_options->max_threads = options->threads;
  WeftStatus status = weft_context_guard(c.ctx, compile, &c);
  *context_options = saved;
  if (c.plan) weft_plan_destroy(c.plan);
  if (status == WEFT_OK) return c.executable;
  weft_executable_destroy(c.executable);
  return NULL;
}

WeftExecutable *weft_compile_module(WeftOp *module, const WeftCompileOptions *options) {
  return compile_since(weft_monotonic_seconds(), module, options);
}

typedef struct {
  WeftContext *ctx;
  WeftString text;
  const char *file;
  const WeftCompileOptions *options;
  WeftOp *module;
} Source;

static WeftStatus parse_source(void *data) {
  Source *source = data;
  WEFT_TRY(weft_register_all(source->ctx));
  for (size_t i = 0; i < source->options->plugin_count; i++)
    WEFT_TRY(weft_context_load_plugin(source->ctx, source->options->plugins[i]));
  weft_context_add_source(source->ctx, source->file, source->text);
  source->module = weft_parse_module(source->ctx, source->text, source->file, 1);
  return source->module ? WEFT_OK : WEFT_FAILED;
}

WeftExecutable *weft_compile_text(WeftString text, const char *file,
                                  const WeftCompileOptions *options, char **errors) {
  double started_at = weft_monotonic_seconds();
  *errors = NULL;
  Source source = {weft_context_create(), text, file, options};
  if (!source.ctx) return NULL;
  WeftExecutable *executable = NULL;
  if (weft_context_guard(source.ctx, parse_source, &source) == WEFT_OK)
    executable = compile_since(started_at, source.module, options);
  if (!executable) *errors = strdup(weft_context_take_diagnostics(source.ctx));
  weft_context_destroy(source.ctx);
  return executable;
}

WeftProgram *weft_executable_program(const WeftExecutable *executable) {
  return executable->program;
}

const WeftSummary *weft_executable_summary(const WeftExecutable *executable) {
  return &executable->summary;
}

void weft_executable_destroy(WeftExecutable *executable) {
  if (!executable) return;
  if (executable->program) weft_program_destroy(executable->program);
  store_destroy(&executable->kernels);
  weft_arena_destroy(&executable->arena);
  free(executable);
}
