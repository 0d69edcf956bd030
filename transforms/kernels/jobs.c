#include "jobs.h"

#include "launch.h"

enum { MAX_BATCH_PARAMETERS = 480 }; // older devices take 4 KiB of them

void launch_variants(Host *host, Emitter *emit, const void *subject, Trust highest,
                     Residence first) {
  Cascade cascade = cascade_begin(host);
  bool relied_on_sizes = false;
  for (Trust trust = highest; !cascade.is_complete; trust++) {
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

Sweepable prepare_sweep(const Job *job) {
  Layout layout = layout_choose(job);
  return (Sweepable){layout_nest(job, &layout, job->swept, 0),
                     layout_runs_across(job, &layout) && !job->by_products.count};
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
  const Map *only = batch->maps.count == 1 ? batch->maps.items : NULL;
  bool by_rows = only && map_goes_by_rows(only->flat, only->rows, TRUST_SIZES);
  if (batch->maps.count)
    launch_variants(batch->host, emit_batch, batch,
                    by_rows ? highest_trust(only->rows) : TRUST_SIZES, IN_PLACE);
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

static Kernel *emit_serial(const void *subject, Assumptions *a, Residence residence WEFT_UNUSED) {
  const Sweepable *it = subject;
  if (it->nest->job->scan)
    return emit_scan(it->nest, a, it->runs_across, it->totals, it->fills_totals);
  Schedule schedule;
  schedule_serial(&schedule, it->nest, a, it->runs_across);
  return emit_sweep(&schedule);
}

// Elements that differ in an axis that is passed through never meet, so the host needs no atomics
// if one thread takes all the others in turn.
static void scatter_in_order(Job job) {
  job.swept = UINT64_MAX;
  WEFT_FOR_EACH (entry, weft_op_ints(job.outputs.items->scatter, WEFT_SCATTER_INDICES))
    if (*entry != WEFT_DYNAMIC) job.swept &= ~(UINT64_C(1) << *entry);
  Sweepable sweepable = prepare_sweep(&job);
  launch_variants(job.body->host, emit_serial, &sweepable, TRUST_SIZES, IN_PLACE);
}

static bool is_empty(const Job *job) {
  return weft_size_is(dims_product(job->body->host->sizes, job->shape), 0);
}

void lower_maps(Host *host, const Job *jobs, size_t count) {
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
      launch_variants(host, emit_tiled, nest, TRUST_SIZES, IN_PLACE);
    } else {
      add_to_batch(&batch, job, &layout);
    }
  }
  flush_batch(&batch);
}

//===--- Scans -----------------------------------------------------------------------------===//

// Where no row is split at run time, the first launch has next to nothing to do.
void lower_scan(Job *job) {
  Host *host = job->body->host;
  if (is_empty(job)) return;
  Sweepable scan = prepare_sweep(job);
  const WeftSize *rows = scan.nest->extent[VAR_ROW], *columns = scan.nest->extent[VAR_COLUMN];
  if (host->target.is_gpu && weft_size_is_constant(rows, NULL) &&
      gain_of_splitting(host, rows, columns, false)) {
    job->parts = count_parts(host, rows, columns, false);
    scan.totals = host_allocate(host, size_times(host, rows, job->parts),
                                scan.nest->stores.items->value->type);
    scan.fills_totals = true;
    launch_variants(host, emit_serial, &scan, TRUST_SIZES, IN_PLACE);
    scan.fills_totals = false;
  }
  launch_variants(host, emit_serial, &scan, TRUST_SIZES, IN_PLACE);
}
