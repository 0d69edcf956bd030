#include "driver/pipeline.h"

#include "driver/dump.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>
#include <weft/registry.h>

typedef enum {
  ALWAYS,
  ON_TENSORS,  // unless the program is bufferized
  ON_GPU,      // the same, and only for a GPU
  ON_BODIES,   // if a custom op with a body is called: until now it had to stay whole
  ON_UNPLANNED // unless memory is planned
} Condition;

typedef struct {
  const char *pass;
  Condition condition;
} Stage;

static const Stage STAGES[] = {
    {"symbol-dce", ALWAYS},
    {"inline", ALWAYS},
    {"lower-control-flow", ALWAYS},
    {"canonicalize", ON_TENSORS},
    {"cse", ON_TENSORS},
    {"pad-matmuls", ON_GPU},
    {"resolve-sizes", ON_TENSORS},
    {"fuse", ON_TENSORS},
    {"schedule-overlap", ON_TENSORS},
    {"reinplace", ON_TENSORS},
    {"canonicalize-auto-functionalized", ON_TENSORS},
    {"inline", ON_BODIES},
    {"canonicalize", ON_BODIES},
    {"resolve-sizes", ON_BODIES},
    {"fuse", ON_BODIES},
    {"symbol-dce", ALWAYS},
    {"bufferize", ON_TENSORS},
    {"lower-kernels", ALWAYS},
    {"plan-memory", ON_UNPLANNED},
};

typedef struct {
  WeftContext *ctx;
  WeftArena *arena;
  WeftOp *module;
  const Target *target;
  const WeftPipelineOptions *options;
  WeftStringMap pass_options; // from a pass's name to the text of its options
  unsigned dumps;
} Driver;

// Options

static const Stage *find_stage(WeftString pass) {
  for (size_t i = 0; i < WEFT_COUNT(STAGES); i++)
    if (weft_string_is(pass, STAGES[i].pass)) return &STAGES[i];
  return NULL;
}

static void add_pass_options(Driver *d, WeftString pass, WeftString text) {
  void **slot = weft_string_map_slot(&d->pass_options, pass);
  *slot = weft_arena_printf(d->arena, "%s %.*s", *slot ? (char *)*slot : "", WEFT_STRING_ARG(text));
}

static WeftStatus refuse_pass(const Driver *d, WeftString pass) {
  WeftSuggestion suggestion = {pass};
  for (size_t i = 0; i < WEFT_COUNT(STAGES); i++)
    weft_suggestion_offer(&suggestion, STAGES[i].pass);
  return weft_error(d->ctx, weft_loc_unknown(),
                    "the pipeline has no pass '%.*s' to give options to%s", WEFT_STRING_ARG(pass),
                    weft_suggestion_text(&suggestion, d->arena));
}

// Reads "pass{options} pass{options}", with or without commas between them.
static WeftStatus parse_pass_options(Driver *d, const char *text) {
  const char *separators = " \t\r\n,";
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    const char *open = strchr(text, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!close)
      return weft_error(d->ctx, weft_loc_unknown(),
                        "pass options must look like 'pass{option=value ...}', not '%s'", text);
    WeftString pass = weft_string_trim((WeftString){text, open - text});
    if (!find_stage(pass)) return refuse_pass(d, pass);
    add_pass_options(d, pass, (WeftString){open + 1, close - open - 1});
    text = close + 1;
  }
  return WEFT_OK;
}

// The caller's options come last, and so prevail.
static WeftStatus gather_pass_options(Driver *d) {
  add_pass_options(d, weft_string("lower-kernels"),
                   weft_string(weft_arena_printf(d->arena, "target=%s processors=%d",
                                                 d->target->name, d->target->processors)));
  if (d->target->compute_capability)
    add_pass_options(d, weft_string("fuse"), weft_string("thin-products"));
  if (d->options->spmd) add_pass_options(d, weft_string("schedule-overlap"), weft_string("spmd"));
  return d->options->pass_options ? parse_pass_options(d, d->options->pass_options) : WEFT_OK;
}

// The entry function

WeftOp *weft_pipeline_entry(const WeftOp *module, const WeftPipelineOptions *options) {
  if (!options->entry) return weft_func_find_entry(module);
  WeftContext *ctx = weft_op_context(module);
  WeftOp *entry = weft_symbol_lookup_in(module, weft_attr_cstring(ctx, options->entry));
  if (weft_op_is(entry, &weft_func_func_op) && weft_func_body(entry)) return entry;
  weft_error(ctx, module->loc, "there is no function @%s with a body", options->entry);
  return NULL;
}

static WeftOp *find_entry(const Driver *d) { return weft_pipeline_entry(d->module, d->options); }

// What is private and unused is dropped rather than compiled.
static void hide_all_but(const Driver *d, const WeftOp *entry) {
  const WeftAttr *hidden = weft_attr_cstring(d->ctx, "private");
  WEFT_FOR_OPS (op, weft_module_body(d->module))
    if (weft_op_is(op, &weft_func_func_op) || weft_op_is(op, &weft_hop_custom_op_op))
      weft_op_set_named_attr(op, "sym_visibility", op == entry ? NULL : hidden);
}

// How far the program has come

typedef struct {
  bool has_tensors, has_bufferized_ops, has_releases, calls_bodies;
} Survey;

static bool has_tensor_values(const WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op))
    if (weft_type_is_tensor(weft_coll_payload(use->value->type))) return true;
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (weft_type_is_tensor(weft_coll_payload(result->type))) return true;
  return false;
}

static Survey survey(const WeftOp *entry) {
  Survey found = {0};
  WEFT_FOR_EACH (argument, weft_block_arguments(weft_func_body(entry)))
    found.has_tensors |= weft_type_is_tensor(weft_coll_payload((*argument)->type));
  for (const WeftOp *op = weft_walk_next(entry, entry); op;) {
    bool is_fused = weft_op_is(op, &weft_kernel_fused_op);
    found.has_tensors |= has_tensor_values(op);
    found.has_releases |= weft_op_is(op, &weft_nd_release_op);
    found.has_bufferized_ops |= is_fused || weft_op_is(op, &weft_kernel_launch_op) ||
                                weft_op_is(op, &weft_nd_matmul_op) || weft_coll_is_start(op);
    found.calls_bodies |= weft_op_is(op, &weft_hop_call_op) && weft_op_body(weft_hop_callee(op), 0);
    op = is_fused ? weft_walk_skip(entry, op) : weft_walk_next(entry, op);
  }
  return found;
}

static bool holds(const Driver *d, Condition condition) {
  if (condition == ALWAYS) return true;
  if (condition == ON_GPU && !target_is_gpu(d->target)) return false;
  Survey found = survey(find_entry(d));
  if (condition == ON_BODIES) return found.calls_bodies;
  if (condition == ON_UNPLANNED) return !found.has_releases;
  return found.has_tensors || !(found.has_bufferized_ops || found.has_releases);
}

// Running

static WeftStatus run_stage(Driver *d, WeftPipeline *pipeline, const char *name) {
  WEFT_TRY(weft_pipeline_run(pipeline, d->module, &(WeftRunOptions){.stay_open = true}));
  return dump_stage(d->module, d->options->dump_dir, d->dumps++, name);
}

static WeftStatus run_first_passes(Driver *d) {
  if (!d->options->first_passes) return WEFT_OK;
  WeftPipeline *pipeline = weft_pipeline_create(d->ctx);
  WEFT_TRY(weft_pipeline_parse(pipeline, weft_string(d->options->first_passes)));
  return run_stage(d, pipeline, "first-passes");
}

// All are built before any runs, so that bad options are refused even for a pass that is skipped.
static WeftStatus build_stages(Driver *d, WeftPipeline **pipelines) {
  for (size_t i = 0; i < WEFT_COUNT(STAGES); i++) {
    WeftString pass = weft_string(STAGES[i].pass);
    const char *options = weft_string_map_get(&d->pass_options, pass);
    pipelines[i] = weft_pipeline_create(d->ctx);
    WEFT_TRY(weft_pipeline_add_named(pipelines[i], pass, weft_string(options ? options : "")));
  }
  return WEFT_OK;
}

static WeftStatus run_stages(Driver *d, WeftPipeline **pipelines) {
  const WeftOp *entry = find_entry(d);
  if (!entry) return WEFT_FAILED;
  hide_all_but(d, entry);
  bool wanted = true;
  for (size_t i = 0; i < WEFT_COUNT(STAGES); i++) {
    // Neighbours under one condition run together, although the first may make it false.
    Condition condition = STAGES[i].condition;
    if (!i || condition != STAGES[i - 1].condition) wanted = holds(d, condition);
    if (wanted) WEFT_TRY(run_stage(d, pipelines[i], STAGES[i].pass));
  }
  return WEFT_OK;
}

static WeftStatus drive(Driver *d) {
  WeftPipeline *pipelines[WEFT_COUNT(STAGES)];
  WEFT_TRY(weft_register_all(d->ctx));
  WEFT_TRY(gather_pass_options(d));
  WEFT_TRY(build_stages(d, pipelines));
  WEFT_TRY(dump_stage(d->module, d->options->dump_dir, d->dumps++, "input"));
  WEFT_TRY(run_first_passes(d));
  return run_stages(d, pipelines);
}

WeftOp *run_pipeline(WeftOp *module, const Target *target, const WeftPipelineOptions *options) {
  WeftContext *ctx = weft_op_context(module);
  WeftArena *arena = weft_context_arena(ctx);
  Driver d = {ctx, arena, module, target, options, {{arena}}};
  return drive(&d) == WEFT_OK ? find_entry(&d) : NULL;
}
