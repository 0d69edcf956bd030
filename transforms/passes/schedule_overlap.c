// Orders each block so that compute hides communication and no update in place needs a copy.
#include "schedule/block.h"

#include <errno.h>
#include <math.h>
#include <weft/dialect/func.h>

typedef struct {
  bool spmd;
  Machine machine;
  double bucket_mb, extra_mb, extra_ratio;
  bool reorder, report;
  const char *trace;
} Options;

enum { COLLECTIVES, BUCKETS };

typedef struct {
  WeftPass *pass;
  const Options *options;
  WeftTimeline *timeline; // or NULL
  CostModel model;
  WeftOp *function;
} Scheduler;

static int64_t to_bytes(double bytes) { return (int64_t)fmin(bytes, 0x1p61); }

static Limits limits_for(const Options *options, int64_t peak) {
  double extra = fmax(options->extra_mb * 0x1p20, options->extra_ratio * (double)peak);
  return (Limits){peak + to_bytes(extra), to_bytes(options->bucket_mb * 0x1p20)};
}

static void report(const WeftBlock *block, const Rating *before, const Rating *after,
                   double bound) {
  weft_op_remark(weft_block_parent(block),
                 "predicted step %.1f us (was %.1f, lower bound %.1f), exposed %.1f us (was %.1f), "
                 "peak %.1f MiB (was %.1f), collectives %zu (was %zu), forced copies %zu (was %zu)",
                 after->time, before->time, bound, after->exposed, before->exposed,
                 (double)after->peak / 0x1p20, (double)before->peak / 0x1p20, after->buckets,
                 before->buckets, after->copies, before->copies);
}

static void schedule_block(Scheduler *s, WeftBlock *block, bool spmd) {
  const Options *options = s->options;
  WeftContext *ctx = s->pass->ctx;
  WeftArena *arena = s->model.arena = weft_scratch_begin(ctx);
  Problem problem = schedule_read_block(&s->model, block, (Freedom){spmd, options->bucket_mb > 0});
  Schedule input = schedule_input(arena, &problem), best = input;
  bool is_shown = problem.links.count || weft_block_parent(block) == s->function;
  bool can_gain = options->reorder && (problem.links.count || input.rating.copies);
  if (can_gain || (is_shown && (options->report || s->timeline))) {
    Dag dag = dag_create(arena, &problem, false);
    double bound = schedule_lower_bound(arena, &problem, &dag);
    Limits limits = limits_for(options, input.rating.peak);
    if (can_gain)
      best = schedule_search(arena, weft_scratch_begin(ctx), &problem, &input, limits, bound);
    if (is_shown && options->report) report(block, &input.rating, &best.rating, bound);
    if (is_shown && s->timeline)
      schedule_draw(arena, s->timeline, weft_symbol_name(s->function), &problem, &best);
    if (can_gain) schedule_apply(s->pass->rewriter, &s->model, &problem, &best.steps);
  }
  s->pass->statistics[COLLECTIVES] += (int64_t)input.rating.buckets;
  s->pass->statistics[BUCKETS] += (int64_t)best.rating.buckets;
  weft_scratch_end(ctx, arena);
}

// Ranks that run one program may still take different branches, and meet in their collectives.
static bool all_ranks_agree_on(const WeftRegion *region) {
  if (region->first != region->last) return false;
  return region->op->num_regions == 1 || weft_region_may_follow(region, region);
}

static void schedule_regions(Scheduler *s, WeftOp *parent, bool parent_is_spmd) {
  for (size_t region = 0; region < parent->num_regions; region++) {
    bool spmd = parent_is_spmd && all_ranks_agree_on(weft_op_region(parent, region));
    WEFT_FOR_BLOCKS (block, weft_op_region(parent, region)) {
      WEFT_FOR_OPS (op, block)
        if (weft_op_has_flows(op) && !weft_op_has_trait(op, WEFT_ISOLATED))
          schedule_regions(s, op, spmd);
      if (block->last) schedule_block(s, block, spmd);
    }
  }
}

static void schedule_functions(WeftPass *pass, const Options *options, WeftTimeline *timeline) {
  for (WeftOp *op = pass->op; op; op = weft_walk_next(pass->op, op)) {
    if (!weft_op_is(op, &weft_func_func_op)) continue;
    CostModel model = {options->machine, weft_sizes_create(pass->scratch, op)};
    schedule_regions(&(Scheduler){pass, options, timeline, model, op}, op, options->spmd);
  }
}

static WeftStatus verify_input(WeftPass *pass, const Options *o) {
  if (!(o->machine.memory_bandwidth > 0 && o->machine.tflops > 0 && o->machine.ranks > 0 &&
        o->machine.slowdown >= 1 && isfinite(o->machine.slowdown) && o->bucket_mb >= 0 &&
        o->extra_mb >= 0 && o->extra_ratio >= 0))
    return weft_error(pass->ctx, pass->op->loc,
                      "schedule-overlap needs memory-bandwidth, tflops and ranks above 0, "
                      "slowdown of 1 or more, and no negative amount of memory");
  WEFT_FOR_NESTED_OPS (op, pass->op) WEFT_TRY(cost_verify_attrs(op));
  return WEFT_OK;
}

static WeftStatus schedule_overlap(WeftPass *pass, const void *data) {
  const Options *options = data;
  WEFT_TRY(verify_input(pass, options));
  if (!options->trace) {
    schedule_functions(pass, options, NULL);
    return WEFT_OK;
  }
  WeftOutput output;
  if (weft_output_open(&output, options->trace) == WEFT_OK) {
    WeftTimeline timeline = {output.stream};
    schedule_functions(pass, options, &timeline);
    weft_timeline_end(&timeline);
    if (weft_output_commit(&output) == WEFT_OK) return WEFT_OK;
  }
  return weft_error(pass->ctx, pass->op->loc, "cannot write the trace '%s': %s", options->trace,
                    strerror(errno));
}

#define FIELD(name) offsetof(Options, name)

const WeftPassDef weft_schedule_overlap_pass = {
    .name = "schedule-overlap",
    .doc =
        "Moves compute between collectives and their waits, and readers before updates in place.",
    .options =
        {
            {"spmd", WEFT_BOOL, FIELD(spmd),
             "all ranks run this program at these sizes, so collectives may be reordered and "
             "merged"},
            {"bucket-mb", WEFT_DOUBLE, FIELD(bucket_mb),
             "the most MiB of results in a bucket; 0 merges nothing"},
            {"extra-mb", WEFT_DOUBLE, FIELD(extra_mb), "how many MiB the peak may rise"},
            {"extra-ratio", WEFT_DOUBLE, FIELD(extra_ratio),
             "or this share of the peak, if that is more"},
            {"reorder", WEFT_BOOL, FIELD(reorder), "false only rates the order that there is"},
            {"report", WEFT_BOOL, FIELD(report),
             "remark on each function's predicted time and memory"},
            {"trace", WEFT_TEXT, FIELD(trace), "a file for the predicted timeline, for Perfetto"},
            {"memory-bandwidth", WEFT_DOUBLE, FIELD(machine.memory_bandwidth),
             "of the device, in GB/s"},
            {"tflops", WEFT_DOUBLE, FIELD(machine.tflops), "of its 16-bit matrix products"},
            {"slowdown", WEFT_DOUBLE, FIELD(machine.slowdown),
             "how many times longer compute takes beside a collective"},
            {"ranks", WEFT_INT, FIELD(machine.ranks),
             "the size to assume of a group that states none"},
        },
    .options_size = sizeof(Options),
    .defaults =
        &(const Options){
            .machine = {.memory_bandwidth = 3000, .tflops = 700, .slowdown = 1.1, .ranks = 8},
            .bucket_mb = 2048,
            .extra_mb = 1024,
            .extra_ratio = 0.05,
            .reorder = true},
    .statistics = {[COLLECTIVES] = {"collectives", "before bucketing"},
                   [BUCKETS] = {"buckets", "after it"}},
    .run = schedule_overlap,
};
