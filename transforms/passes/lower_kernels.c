// --lower-kernels: turns each kernel.fused into kernels for one target, and their launches.
#include "kernels/launch.h"
#include "kernels/plan.h"

#include <stdlib.h>

typedef struct {
  const char *target;
  int64_t processors;
} Options;

enum { KERNELS, LAUNCHES };

static Target gpu_target(int version) {
  bool is_for_data_centers = version >= 90 && version < 110; // Hopper and Blackwell
  return is_for_data_centers ? (Target){true, version, .processors = 132, .max_cluster = 16,
                                        .shared_bytes = 224 << 10}
                             : (Target){true, version, .processors = 108, .max_cluster = 1,
                                        .shared_bytes = 96 << 10};
}

static WeftStatus find_target(const WeftPass *pass, const Options *options, Target *target) {
  enum { OLDEST = 80, NEWEST = 999, MAX_PROCESSORS = 4096 };
  *target = (Target){.processors = 64, .max_cluster = 1, .shared_bytes = 256 << 10};
  if (strcmp(options->target, "cpu") != 0) {
    bool is_gpu = weft_string_starts_with(weft_string(options->target), "sm_");
    long version = is_gpu ? strtol(options->target + strlen("sm_"), NULL, 10) : 0;
    if (version < OLDEST || version > NEWEST)
      return weft_error(pass->ctx, pass->op->loc,
                        "the target must be 'cpu', or 'sm_80' or later, not '%s'", options->target);
    *target = gpu_target((int)version);
  }
  if (options->processors < 0 || options->processors > MAX_PROCESSORS)
    return weft_error(pass->ctx, pass->op->loc, "'processors' must be from 0 to %d",
                      MAX_PROCESSORS);
  if (options->processors) target->processors = (int)options->processors;
  return WEFT_OK;
}

static WeftStatus lower_fused(Host *host, WeftOp *op) {
  if (op->num_results)
    return weft_op_error(op, "still works on tensors; --bufferize must run before --lower-kernels");
  WeftOp *before = op->prev;
  host->arena = weft_scratch_begin(host->ctx);
  host->b = weft_builder_before(op);
  WeftStatus status = plan_launches(host, op);
  weft_scratch_end(host->ctx, host->arena);
  WEFT_TRY(status);
  for (WeftOp *built = op->prev; built != before; built = built->prev) {
    if (!weft_op_is(built, &weft_kernel_launch_op) && !built->num_regions) continue;
    weft_op_set_extra_attrs(built, op->extra_attrs);
    weft_op_share_edges(op, built);
  }
  weft_op_erase(op);
  return WEFT_OK;
}

static WeftStatus lower_within(WeftPass *pass, Host *host, WeftOp *function) {
  WEFT_ARRAY(WeftOp *) ops = {pass->scratch};
  WEFT_FOR_NESTED_OPS (op, function)
    if (weft_op_is(op, &weft_kernel_fused_op)) WEFT_PUSH(&ops, op);
  if (!ops.count) return WEFT_OK;
  host->library->user = function;
  host->sizes = weft_sizes_create(pass->scratch, function);
  WEFT_FOR_EACH (op, ops) WEFT_TRY(lower_fused(host, *op));
  return WEFT_OK;
}

static WeftStatus lower_kernels(WeftPass *pass, const void *options) {
  if (!weft_op_is(pass->op, &weft_builtin_module_op))
    return weft_op_error(pass->op, "is no module, so --lower-kernels has no place for kernels");
  Library library = {pass->op, .kernels = {pass->scratch}};
  Host host = {pass->ctx, .library = &library};
  WEFT_TRY(find_target(pass, options, &host.target));
  WEFT_FOR_OPS (op, weft_module_body(pass->op)) WEFT_TRY(lower_within(pass, &host, op));
  pass->statistics[KERNELS] += library.kernels.count;
  pass->statistics[LAUNCHES] += library.launches;
  return WEFT_OK;
}

const WeftPassDef weft_lower_kernels_pass = {
    .name = "lower-kernels",
    .doc = "Turns each kernel.fused into kernels for one target, and their launches.",
    .options = {{"target", WEFT_TEXT, offsetof(Options, target), "'cpu', or a GPU such as 'sm_90'"},
                {"processors", WEFT_INT, offsetof(Options, processors),
                 "the GPU's multiprocessors; 0 means as many as is usual for the target"}},
    .options_size = sizeof(Options),
    .defaults = &(const Options){.target = "cpu"},
    .statistics = {[KERNELS] = {"kernels", "distinct kernels"},
                   [LAUNCHES] = {"launches", "launches, of all variants"}},
    .run = lower_kernels,
};
