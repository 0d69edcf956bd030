// Running pipelines, and the analyses that their passes share.
#include "core/context.h"
#include "pass/pipeline.h"

#include <weft/ir.h>
#include <weft/support/clock.h>

// The analyses of one op. They are current while the thread's count of changes is `changes`.
typedef struct WeftAnalysisCache {
  WeftArena *arena;
  WeftMap results;
  uint64_t changes;
} AnalysisCache;

// One pipeline at work on one op.
typedef struct {
  WeftPipeline *pipeline;
  const WeftRunOptions *options;
  WeftOp *op;
  AnalysisCache analyses;
} Run;

// The same work for each of several ops: one pass, or else a nested pipeline.
typedef struct {
  const Run *outer;
  Step *step;
  WEFT_ARRAY(WeftOp *) ops;
} Batch;

static WeftStatus run_pipeline(WeftPipeline *pipeline, WeftOp *op, const WeftRunOptions *options);

static uint64_t count_changes(const WeftOp *op) {
  return context_worker(weft_op_context(op))->changes;
}

static void forget_if_stale(AnalysisCache *cache, const WeftOp *op) {
  if (cache->changes != count_changes(op))
    *cache = (AnalysisCache){cache->arena, {cache->arena}, count_changes(op)};
}

void *weft_pass_analysis(WeftPass *pass, const WeftAnalysisDef *analysis) {
  AnalysisCache *cache = pass->analyses;
  forget_if_stale(cache, pass->op);
  void **known = weft_map_find(&cache->results, analysis);
  if (known) return *known;
  void *result = analysis->compute(pass, cache->arena);
  weft_map_put(&cache->results, analysis, result);
  return result;
}

static WeftStatus invoke(Step *step, WeftOp *op, AnalysisCache *analyses) {
  WeftContext *ctx = weft_op_context(op);
  WeftArena *scratch = weft_scratch_begin(ctx);
  WeftPass pass = {ctx, op, scratch, weft_rewriter_create(ctx, scratch), .analyses = analyses};
  double start = weft_monotonic_seconds();
  WeftStatus status = step->pass->run(&pass, step->options);
  int64_t nanoseconds = (int64_t)((weft_monotonic_seconds() - start) * 1e9);
  __atomic_fetch_add(&step->nanoseconds, nanoseconds, __ATOMIC_RELAXED);
  for (size_t i = 0; i < WEFT_MAX_STATISTICS; i++)
    if (pass.statistics[i])
      __atomic_fetch_add(&step->statistics[i], pass.statistics[i], __ATOMIC_RELAXED);
  weft_scratch_end(ctx, scratch);
  return status;
}

static WeftStatus invoke_and_verify(const WeftRunOptions *options, Step *step, WeftOp *op,
                                    AnalysisCache *analyses) {
  uint64_t before = count_changes(op);
  WEFT_TRY(invoke(step, op, analyses));
  if (options->skip_verifier || count_changes(op) == before || weft_verify(op) == WEFT_OK)
    return WEFT_OK;
  weft_op_note(op, "the pass '%s' left this invalid", step->pass->name);
  return WEFT_FAILED;
}

static WeftStatus run_one_of_batch(void *data, size_t index) {
  const Batch *batch = data;
  WeftOp *op = batch->ops.items[index];
  if (batch->step->nested) return run_pipeline(batch->step->nested, op, batch->outer->options);
  WeftArena *arena = weft_scratch_begin(weft_op_context(op));
  WeftStatus status =
      invoke_and_verify(batch->outer->options, batch->step, op, &(AnalysisCache){arena, {arena}});
  weft_scratch_end(weft_op_context(op), arena);
  return status;
}

static WeftStatus run_batch(Batch *batch) {
  if (!batch->step->nested || !batch->outer->options->observe)
    return weft_context_parallel_for(batch->outer->pipeline->ctx, batch->ops.count,
                                     run_one_of_batch, batch);
  WeftStatus status = WEFT_OK;
  for (size_t i = 0; i < batch->ops.count; i++)
    if (run_one_of_batch(batch, i) != WEFT_OK) status = WEFT_FAILED;
  return status;
}

// Whether a local pass has nothing to do in `table` but within its isolated ops.
static bool holds_only_inert_symbols(const WeftOp *table) {
  if (!weft_op_has_trait(table, WEFT_SYMBOL_TABLE) || !weft_op_body(table, 0)) return false;
  WEFT_FOR_OPS (op, weft_op_body(table, 0)) {
    const WeftOpDef *def = weft_op_def(op);
    if (!weft_op_has_trait(op, WEFT_SYMBOL) || def->fold || def->patterns[0]) return false;
    if (op->num_regions && !weft_op_has_trait(op, WEFT_ISOLATED)) return false;
  }
  return true;
}

static WeftStatus run_on_children(const Run *run, Step *step) {
  const char *name =
      step->nested && strcmp(step->nested->op_name, "any") != 0 ? step->nested->op_name : NULL;
  WeftArena *scratch = weft_scratch_begin(run->pipeline->ctx);
  Batch batch = {run, step, {scratch}};
  for (WeftOp *op = weft_walk_next(run->op, run->op); op; op = weft_walk_skip(run->op, op))
    if (weft_op_has_trait(op, WEFT_ISOLATED) && (!name || !strcmp(weft_op_name(op), name)))
      WEFT_PUSH(&batch.ops, op);
  WeftStatus status = run_batch(&batch);
  weft_scratch_end(run->pipeline->ctx, scratch);
  return status;
}

static void notify(const Run *run, WeftPassEvent event, const Step *step) {
  if (run->options->observe) run->options->observe(run->options->user, event, step->pass, run->op);
}

static WeftStatus run_pass(Run *run, Step *step) {
  notify(run, WEFT_BEFORE_PASS, step);
  WeftStatus status = step->pass->is_local && holds_only_inert_symbols(run->op)
                          ? run_on_children(run, step)
                          : invoke_and_verify(run->options, step, run->op, &run->analyses);
  notify(run, status == WEFT_OK ? WEFT_AFTER_PASS : WEFT_PASS_FAILED, step);
  return status;
}

static WeftStatus run_step(Run *run, Step *step) {
  forget_if_stale(&run->analyses, run->op);
  if (!run->analyses.results.count) weft_arena_reset(run->analyses.arena);
  if (step->pass) return run_pass(run, step);
  if (step->nested->is_implicit && !strcmp(step->nested->op_name, weft_op_name(run->op)))
    return run_pipeline(step->nested, run->op, run->options);
  return run_on_children(run, step);
}

static WeftStatus run_pipeline(WeftPipeline *pipeline, WeftOp *op, const WeftRunOptions *options) {
  WeftArena *arena = weft_scratch_begin(pipeline->ctx);
  Run run = {pipeline, options, op, {arena, {arena}}};
  WeftStatus status = WEFT_OK;
  for (size_t i = 0; i < pipeline->steps.count && status == WEFT_OK; i++)
    status = run_step(&run, &pipeline->steps.items[i]);
  weft_scratch_end(pipeline->ctx, arena);
  return status;
}

static WeftStatus run_root(void *data) {
  const Run *run = data;
  if (run->pipeline->steps.count || run->options->stay_open) WEFT_TRY(weft_ir_open(run->op));
  WEFT_TRY(run_pipeline(run->pipeline, run->op, run->options));
  if (!run->options->stay_open) weft_ir_close(run->op);
  return WEFT_OK;
}

WeftStatus weft_pipeline_run(WeftPipeline *pipeline, WeftOp *root, const WeftRunOptions *options) {
  Run run = {pipeline, options ? options : &(WeftRunOptions){0}, root};
  return weft_context_guard(pipeline->ctx, run_root, &run);
}
