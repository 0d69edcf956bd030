#include "plan.h"

#include "launch.h"
#include "monoid.h"
#include "parts.h"
#include "schedule.h"

#include <weft/dialect/scf.h>

enum { MAX_BATCH_PARAMETERS = 480 }; // older devices take 4 KiB of them

//===--- Variants --------------------------------------------------------------------------===//

// Returns NULL if the residence does not suit.
typedef Kernel *Emitter(const void *subject, Assumptions *a, Residence residence);

// Launches the first variant whose assumptions hold, from the most hopeful to one that has none.
static void launch_variants(Host *host, Emitter *emit, const void *subject, Residence first) {
  Cascade cascade = cascade_begin(host);
  bool relied_on_sizes = false;
  for (Trust trust = TRUST_SIZES; !cascade.is_complete; trust++) {
    if (trust == TRUST_POINTERS && !relied_on_sizes) continue;
    bool is_bounded = true; // the last variant only takes rows up to some length
    for (Residence residence = first; residence < RESIDENCE_COUNT && is_bounded; residence++) {
      cascade_next(&cascade);
      Assumptions assumptions = assumptions_create(host, trust);
      Kernel *k = emit(subject, &assumptions, residence);
      if (!k) continue;
      (cascade_enter(&cascade, &assumptions) ? kernel_launch : kernel_discard)(k);
      relied_on_sizes |= assumptions.relies_on_sizes;
      is_bounded = assumptions.bounds_rows && !cascade.is_complete;
    }
  }
  cascade_end(&cascade);
}

//===--- Maps ------------------------------------------------------------------------------===//

typedef struct {
  Nest *flat, *rows;
} Map;

typedef struct {
  Host *host;
  WEFT_ARRAY(Map) maps;
  size_t parameters;
} Batch;

static Kernel *emit_batch(const void *subject, Assumptions *a, Residence residence WEFT_UNUSED) {
  const Batch *batch = subject;
  Kernels members = {a->host->arena};
  WEFT_FOR_EACH (map, batch->maps) {
    Schedule schedule;
    schedule_map(&schedule, map->flat, map->rows, a, batch->maps.count > 1);
    WEFT_PUSH(&members, emit_sweep(&schedule));
  }
  return kernel_batch(members);
}

static void flush_batch(Batch *batch) {
  if (batch->maps.count) launch_variants(batch->host, emit_batch, batch, IN_PLACE);
  batch->maps.count = batch->parameters = 0;
}

// About: its memrefs, but a store is usually in place; and its length and first block.
static size_t count_parameters(const Nest *nest) {
  WeftMap memrefs = {nest->graph.arena};
  WEFT_FOR_EACH (store, nest->stores) weft_map_add(&memrefs, store->memref);
  WEFT_FOR_EACH (it, nest->exprs)
    if ((*it)->kind == EXPR_LOAD || (*it)->kind == EXPR_SCALAR)
      weft_map_add(&memrefs, (*it)->value);
  return memrefs.count + 2;
}

static void add_to_batch(Batch *batch, const Job *job, const Layout *layout) {
  Map map = {layout_nest(job, layout, UINT64_MAX, 0)};
  map.rows = layout->linear == layout->order.count
                 ? map.flat
                 : layout_nest(job, layout, axes_innermost(layout->order, layout->linear), 0);
  size_t parameters = count_parameters(map.flat);
  if (batch->parameters + parameters > MAX_BATCH_PARAMETERS) flush_batch(batch);
  batch->parameters += parameters;
  WEFT_PUSH(&batch->maps, map);
}

static Kernel *emit_tiled(const void *nest, Assumptions *a, Residence residence WEFT_UNUSED) {
  return emit_tiles((Nest *)nest, a);
}

typedef struct {
  Nest *nest;
  bool runs_across;
  WeftValue *totals; // of a scan in parts
  bool fills_totals;
} Sweepable;

static Kernel *emit_serial(const void *subject, Assumptions *a, Residence residence WEFT_UNUSED) {
  const Sweepable *it = subject;
  if (it->nest->job->scan)
    return emit_scan(it->nest, a, it->runs_across, it->totals, it->fills_totals);
  Schedule schedule;
  schedule_serial(&schedule, it->nest, a, it->runs_across);
  return emit_sweep(&schedule);
}

static Sweepable prepare_sweep(const Job *job) {
  Layout layout = layout_choose(job);
  return (Sweepable){layout_nest(job, &layout, job->swept, 0),
                     layout_runs_across(job, &layout) && !job->by_products.count};
}

// Elements that differ in an axis that is passed through never meet, so the host needs no atomics
// if one thread takes all the others in turn.
static void scatter_in_order(Job job) {
  job.swept = UINT64_MAX;
  WEFT_FOR_EACH (entry, weft_op_ints(job.outputs.items->scatter, WEFT_SCATTER_INDICES))
    if (*entry != WEFT_DYNAMIC) job.swept &= ~(UINT64_C(1) << *entry);
  Sweepable sweepable = prepare_sweep(&job);
  launch_variants(job.body->host, emit_serial, &sweepable, IN_PLACE);
}

static bool is_empty(const Job *job) {
  return weft_size_is(dims_product(job->body->host->sizes, job->shape), 0);
}

static void lower_maps(Host *host, const Job *jobs, size_t count) {
  Batch batch = {host, {host->arena}};
  for (const Job *job = jobs; job != jobs + count; job++) {
    if (is_empty(job)) continue;
    const WeftOp *scatter = job->outputs.items->scatter;
    if (scatter && !host->target.is_gpu &&
        weft_op_int(scatter, WEFT_SCATTER_KIND) != WEFT_SCATTER_SET) {
      scatter_in_order(*job);
      continue;
    }
    Layout layout = layout_choose(job);
    if (layout.crosswise.count && !scatter) {
      Nest *nest = layout_nest(job, &layout, axes_innermost(layout.order, layout.tile_columns),
                               axes_innermost(layout.crosswise, layout.crosswise.count));
      launch_variants(host, emit_tiled, nest, IN_PLACE);
    } else {
      add_to_batch(&batch, job, &layout);
    }
  }
  flush_batch(&batch);
}

//===--- Scans -----------------------------------------------------------------------------===//

// Where no row is split at run time, the first launch has next to nothing to do.
static void lower_scan(Job *job) {
  Host *host = job->body->host;
  if (is_empty(job)) return;
  Sweepable scan = prepare_sweep(job);
  const WeftSize *rows = scan.nest->extent[VAR_ROW], *excess;
  if (host->target.is_gpu && weft_size_is_constant(rows, NULL))
    job->parts = count_parts(host, rows, scan.nest->extent[VAR_COLUMN], false, &excess);
  if (job->parts) {
    scan.totals = host_allocate(host, size_times(host, rows, job->parts),
                                scan.nest->stores.items->value->type);
    scan.fills_totals = true;
    launch_variants(host, emit_serial, &scan, IN_PLACE);
    scan.fills_totals = false;
  }
  launch_variants(host, emit_serial, &scan, IN_PLACE);
}

//===--- Reductions ------------------------------------------------------------------------===//

static Kernel *emit_reduction(const void *subject, Assumptions *a, Residence residence) {
  const Sweepable *it = subject;
  Schedule schedule;
  if (it->runs_across)
    schedule_columns(&schedule, it->nest, a);
  else if (!schedule_rows(&schedule, it->nest, a, residence))
    return NULL;
  return emit_sweep(&schedule);
}

static void launch_sweep(Sweepable sweepable) {
  Residence first = sweepable.runs_across ? IN_PLACE : IN_SCALARS;
  launch_variants(host_of(sweepable.nest), emit_reduction, &sweepable, first);
}

static const WeftSize *count_half(const Job *job, bool swept) {
  const Host *host = job->body->host;
  const WeftSize *count = size_of(host, 1);
  for (size_t i = 0; i < job->shape.count; i++)
    if ((job->swept >> i & 1) == swept) count = size_times(host, count, job->shape.items[i]);
  return count;
}

// Allocates `count` partial results for each of `ops`.
static Reductions start_progress(Host *host, Ops ops, const WeftSize *count) {
  Reductions reductions = {host->arena};
  WEFT_FOR_EACH (op, ops) {
    Progress *progress = WEFT_NEW(host->arena, Progress);
    const WeftType *element = weft_op_operand_type(*op, 0)->element;
    progress->partial[0] = host_allocate(host, count, accumulator_type(element));
    if (reduction_has_positions(weft_op_int(*op, WEFT_REDUCE_KIND)))
      progress->partial[1] = host_allocate(host, count, position_type(host, *op));
    WEFT_PUSH(&reductions, (Reduction){*op, progress});
  }
  return reductions;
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
static void reduce_in_parts(const Job *whole, const WeftSize *parts, Ops ops, Outputs full,
                            Outputs per_row, bool keeps_results) {
  Host *host = whole->body->host;
  const WeftSize *rows = count_half(whole, false);
  Job first = {
      whole->body,    whole->shape,
      whole->swept,   full,
      .parts = parts, .unfinished = start_progress(host, ops, size_times(host, parts, rows))};
  launch_sweep(prepare_sweep(&first));

  Job second = finishing_job(whole->body, first.unfinished, parts, rows);
  for (size_t i = 0; keeps_results && i < ops.count; i++)
    WEFT_PUSH(&second.outputs, keep_result(host, ops.items[i]));
  WEFT_FOR_EACH (output, per_row) WEFT_PUSH(&second.outputs, *output);
  launch_sweep(prepare_sweep(&second));
  for (size_t i = 0; keeps_results && i < ops.count; i++)
    first.unfinished.items[i].progress->finished = second.outputs.items[i].memref;
}

// Reductions that depend on each other take two launches each. Outputs are stored as late as any
// launch still reads the inputs, whose places they may take.
static void reduce_in_stages(const Reducer *r, const WeftSize *parts) {
  Host *host = r->job.body->host;
  Outputs full = select_outputs(&r->job, false), none = {0};
  int64_t stages = 0, full_depth = 0;
  WEFT_FOR_EACH (op, r->along_rows) stages = WEFT_MAX(stages, depth_of(r, weft_op_result(*op, 0)));
  WEFT_FOR_EACH (output, full) full_depth = WEFT_MAX(full_depth, depth_of(r, output->value));
  bool ends_with_map = full_depth == stages;
  for (int64_t stage = 1; stage <= stages; stage++) {
    Ops ops = {host->arena};
    WEFT_FOR_EACH (op, r->along_rows)
      if (depth_of(r, weft_op_result(*op, 0)) == stage) WEFT_PUSH(&ops, *op);
    bool is_last = stage == stages;
    if (ops.count)
      reduce_in_parts(&r->job, parts, ops, is_last && !ends_with_map ? full : none,
                      is_last ? select_outputs(&r->job, true) : none, !is_last || ends_with_map);
  }
  if (ends_with_map) lower_maps(host, &(Job){r->job.body, r->job.shape, .outputs = full}, 1);
}

// In one launch, unless there are too few rows to fill the device.
static void lower_reducer(const Reducer *r) {
  Host *host = r->job.body->host;
  Sweepable whole = prepare_sweep(&r->job);
  const WeftSize *excess,
      *parts = count_parts(host, count_half(&r->job, false), count_half(&r->job, true),
                           whole.runs_across, &excess);
  if (!parts) return launch_sweep(whole);
  Cascade cascade = cascade_begin(host);
  Assumptions is_enough = assumptions_create(host, TRUST_SIZES), always = is_enough;
  if (assume_at_most(&is_enough, excess, size_of(host, 0)) && cascade_enter(&cascade, &is_enough))
    launch_sweep(whole);
  if (cascade_enter(&cascade, &always)) reduce_in_stages(r, parts);
  cascade_end(&cascade);
}

static void lower_with_by_products(Reducer *r) {
  Job *job = &r->job;
  Host *host = job->body->host;
  const WeftSize *columns = count_half(job, true);
  job->parts = count_by_product_parts(host, count_half(job, false), columns);
  job->by_products = start_progress(host, r->down_columns, size_times(host, job->parts, columns));
  launch_sweep(prepare_sweep(job));

  Reducer finish = {finishing_job(job->body, job->by_products, job->parts, columns),
                    r->down_columns, .depth = {host->arena}};
  finish.job.outputs = r->per_column;
  WEFT_FOR_EACH (op, r->down_columns) weft_map_put_int(&finish.depth, weft_op_result(*op, 0), 1);
  lower_reducer(&finish);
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

// "extf_mulf_reduce": the ops that tell most about the kernel.
static const char *name_kernel(WeftArena *arena, const WeftOp *fused) {
  enum { MAX_NAMED_OPS = 4 };
  WeftBuffer name = {arena};
  WeftMap named = {arena};
  weft_buffer_puts(&name, "fused");
  WEFT_FOR_OPS (op, weft_kernel_body(fused)) {
    WeftScalarCode code = weft_scalar_code(op);
    bool is_plain = !op->next || weft_op_has_trait(op, WEFT_CONSTANT) ||
                    weft_nd_is_tensor_view(op) || weft_op_is(op, &weft_nd_broadcast_op) ||
                    code == WEFT_ARITH_EXTF || code == WEFT_ARITH_TRUNCF;
    if (!is_plain && named.count < MAX_NAMED_OPS && weft_map_add(&named, op->info))
      weft_buffer_printf(&name, "_%s", strchr(weft_op_name(op), '.') + 1);
  }
  return named.count ? weft_buffer_string(&name).data : "copy";
}

WeftStatus plan_launches(Host *host, WeftOp *fused) {
  Body body = {host, fused, {host->arena}};
  Parts parts;
  WEFT_TRY(parts_find(&body, &parts));
  host->name = name_kernel(host->arena, fused);
  lower_maps(host, parts.maps.items, parts.maps.count);
  WEFT_FOR_EACH (scan, parts.scans) lower_scan(scan);
  Reducer *reducer = &parts.reducer;
  if (!reducer->job.outputs.count && !reducer->per_column.count) return WEFT_OK;
  if (reducer->down_columns.count || turn_into_by_products(reducer))
    lower_with_by_products(reducer);
  else
    lower_reducer(reducer);
  return WEFT_OK;
}
