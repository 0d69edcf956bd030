// Dividing the reductions of a kernel.fused among launches.
#include "jobs.h"
#include "phases.h"

static Kernel *emit_reduction(const void *subject, Assumptions *a, Residence residence) {
  const Sweepable *it = subject;
  Schedule schedule;
  if (it->runs_across)
    schedule_columns(&schedule, it->nest, a);
  else if (!schedule_rows(&schedule, it->nest, a, residence))
    return NULL;
  return emit_sweep(&schedule);
}

void launch_sweep(Sweepable sweepable) {
  Residence first = sweepable.runs_across ? IN_PLACE : IN_SCALARS;
  Trust highest = sweepable.runs_across ? TRUST_SIZES : highest_trust(sweepable.nest);
  launch_variants(host_of(sweepable.nest), emit_reduction, &sweepable, highest, first);
}

// The job that reduces the partial results of `reductions`, which the last launch has left.
static Job finishing_job(Body *body, Reductions reductions, const WeftSize *parts,
                         const WeftSize *rows) {
  WEFT_FOR_EACH (it, reductions) weft_map_put(&body->progress, it->op, it->progress);
  Job job = {body, dims_create(body->host->arena, 2), .swept = 1, .outputs = {body->host->arena}};
  job.shape.items[0] = parts;
  job.shape.items[1] = rows;
  return job;
}

static Output keep_result(Host *host, const WeftOp *reduce) {
  WeftValue *result = weft_op_result(reduce, 0);
  Dims shape = dims_of_shape(host->arena, host->sizes, result);
  WeftValue *memref = host_allocate(host, dims_product(host->sizes, shape), result->type->element);
  return (Output){result, memref, dims_row_major(host->arena, host->sizes, shape),
                  .is_per_row = true};
}

static int64_t depth_of(const Reducer *r, const WeftValue *value) {
  return weft_map_get_int(&r->depth, value, 0);
}

static Outputs select_outputs(const Job *job, bool per_row) {
  Outputs outputs = {job->body->host->arena};
  WEFT_FOR_EACH (output, job->outputs)
    if (output->is_per_row == per_row) WEFT_PUSH(&outputs, *output);
  return outputs;
}

// Two launches: one leaves partial results of `ops`, and stores `full`; the other stores `per_row`,
// and the results themselves if they are needed later.
static void reduce_in_parts(const Job *whole, const WeftSize *parts, int fold, Ops ops,
                            Outputs full, Outputs per_row, bool keeps_results) {
  Host *host = whole->body->host;
  const WeftSize *rows = count_half(whole, false);
  Job first = {whole->body, whole->shape, whole->swept, full, .parts = parts};
  parts = leave_partials(&first, ops, fold);

  Job second = finishing_job(whole->body, first.unfinished, parts, rows);
  for (size_t i = 0; keeps_results && i < ops.count; i++)
    WEFT_PUSH(&second.outputs, keep_result(host, ops.items[i]));
  WEFT_FOR_EACH (output, per_row) WEFT_PUSH(&second.outputs, *output);
  launch_sweep(prepare_sweep(&second));
  for (size_t i = 0; keeps_results && i < ops.count; i++)
    first.unfinished.items[i].progress->finished = second.outputs.items[i].memref;
}

// How often rows are swept: once for each reduction that depends on another, and once more if the
// outputs at their positions wait for the last.
typedef struct {
  int64_t stages;
  bool ends_with_map;
} Sweeps;

// Whether the only reductions that depend on others are the sums of softmaxes, which need not wait.
static bool is_online(const Nest *whole) {
  WEFT_FOR_EACH (it, phases_find(whole, true).accumulations)
    if (it->sweep) return false;
  return host_of(whole)->target.is_gpu;
}

static Sweeps count_sweeps(const Reducer *r, const Nest *whole) {
  int64_t stages = 0, full_depth = 0;
  WEFT_FOR_EACH (op, r->along_rows) stages = WEFT_MAX(stages, depth_of(r, weft_op_result(*op, 0)));
  WEFT_FOR_EACH (output, select_outputs(&r->job, false))
    full_depth = WEFT_MAX(full_depth, depth_of(r, output->value));
  if (stages == 2 && is_online(whole)) stages = 1;
  return (Sweeps){stages, full_depth >= stages};
}

// Reductions that depend on each other take two launches each. Outputs are stored as late as any
// launch still reads the inputs, whose places they may take.
static void reduce_in_stages(const Reducer *r, Sweeps sweeps, const WeftSize *parts, int fold) {
  Host *host = r->job.body->host;
  Outputs full = select_outputs(&r->job, false), none = {0};
  bool ends_with_map = sweeps.ends_with_map;
  for (int64_t stage = 1; stage <= sweeps.stages; stage++) {
    Ops ops = {host->arena};
    WEFT_FOR_EACH (op, r->along_rows)
      if (WEFT_MIN(depth_of(r, weft_op_result(*op, 0)), sweeps.stages) == stage)
        WEFT_PUSH(&ops, *op);
    bool is_last = stage == sweeps.stages;
    if (ops.count)
      reduce_in_parts(&r->job, parts, fold, ops, is_last && !ends_with_map ? full : none,
                      is_last ? select_outputs(&r->job, true) : none, !is_last || ends_with_map);
  }
  if (ends_with_map) lower_maps(host, &(Job){r->job.body, r->job.shape, .outputs = full}, 1);
}

// Split between launches, such rows would be read several times. A cluster reads them once.
static bool is_for_clusters(Sweepable whole, Sweeps sweeps) {
  return !whole.runs_across && (sweeps.stages > 1 || sweeps.ends_with_map) &&
         clusters_hold_rows(whole.nest);
}

// In one launch, unless there are too few rows to fill the device.
static void lower_reducer(const Reducer *r) {
  Host *host = r->job.body->host;
  Sweepable whole = prepare_sweep(&r->job);
  const WeftSize *rows = count_half(&r->job, false), *columns = count_half(&r->job, true);
  // Folding needs the second launch, however many rows there are.
  int fold = choose_fold(whole);
  const WeftSize *gain =
      gain_of_splitting(host, fold > 1 ? size_of(host, 1) : rows, columns, whole.runs_across);
  Sweeps sweeps = count_sweeps(r, whole.nest);
  if (!gain || is_for_clusters(whole, sweeps)) return launch_sweep(whole);
  Cascade cascade = cascade_begin(host);
  Assumptions is_enough = assumptions_create(host, TRUST_SIZES), always = is_enough;
  if (assume_at_most(&is_enough, gain, size_of(host, 0)) && cascade_enter(&cascade, &is_enough))
    launch_sweep(whole);
  if (cascade_enter(&cascade, &always))
    reduce_in_stages(r, sweeps, count_parts(host, rows, columns, whole.runs_across), fold);
  cascade_end(&cascade);
}

// `job` sweeps the columns, and has the outputs that there are for each position.
static void reduce_columns(const Reducer *r, Job job) {
  Reducer columns = {job, r->down_columns, .depth = {job.body->host->arena}};
  WEFT_FOR_EACH (output, r->per_column) WEFT_PUSH(&columns.job.outputs, *output);
  WEFT_FOR_EACH (op, r->down_columns) weft_map_put_int(&columns.depth, weft_op_result(*op, 0), 1);
  lower_reducer(&columns);
}

static void lower_with_by_products(Reducer *r) {
  Job *job = &r->job;
  Host *host = job->body->host;
  const WeftSize *columns = count_half(job, true);
  job->parts = count_by_product_parts(host, count_half(job, false), columns);
  job->by_products = start_progress(host, r->down_columns, size_times(host, job->parts, columns));
  launch_sweep(prepare_sweep(job));
  reduce_columns(r, finishing_job(job->body, job->by_products, job->parts, columns));
}

// Reading the inputs twice beats keeping the sums of by-products in memory.
static void reduce_rows_then_columns(const Reducer *r) {
  Body *body = r->job.body;
  Reducer rows = {r->job, r->along_rows, .depth = r->depth};
  rows.job.outputs = (Outputs){body->host->arena};
  WEFT_FOR_EACH (op, r->along_rows) WEFT_PUSH(&rows.job.outputs, keep_result(body->host, *op));
  WEFT_FOR_EACH (output, select_outputs(&r->job, true)) WEFT_PUSH(&rows.job.outputs, *output);
  lower_reducer(&rows);
  for (size_t i = 0; i < r->along_rows.count; i++) {
    Progress *progress = WEFT_NEW(body->host->arena, Progress);
    progress->finished = rows.job.outputs.items[i].memref;
    weft_map_put(&body->progress, r->along_rows.items[i], progress);
  }
  reduce_columns(r, (Job){body, r->job.shape, ~r->job.swept, select_outputs(&r->job, false)});
}

// The host reads long rows much faster than it walks down columns, so it sums columns as the
// by-products of rows that have no reductions of their own.
static bool turn_into_by_products(Reducer *r) {
  enum { MIN_ROW = 256, MIN_ROWS = 32 };
  Job *job = &r->job;
  if (job->body->host->target.is_gpu || weft_size_typical(count_half(job, false)) < MIN_ROW ||
      weft_size_typical(count_half(job, true)) < MIN_ROWS)
    return false;
  WEFT_FOR_EACH (output, job->outputs)
    if (depth_of(r, output->value) != output->is_per_row) return false;
  Layout layout = layout_choose(job);
  if (!layout_runs_across(job, &layout)) return false;
  r->down_columns = r->along_rows;
  r->per_column = select_outputs(job, true);
  job->outputs = select_outputs(job, false);
  job->swept = ~job->swept;
  return true;
}

void lower_reductions(Reducer *r) {
  if (!r->down_columns.count && !turn_into_by_products(r))
    lower_reducer(r);
  else if (by_products_fit(r->job.body->host, count_half(&r->job, true)))
    lower_with_by_products(r);
  else
    reduce_rows_then_columns(r);
}
