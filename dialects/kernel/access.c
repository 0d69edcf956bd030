// Which elements a kernel.fused reads and writes. Lowering keeps the promises made here: outputs
// that an input reaches by ops that keep positions are computed by the same thread, which loads all
// that it needs of a position, and finishes the reductions over it, before it stores there.
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

enum { MAX_PRIVATE_REDUCTION = 8 };

static bool permute_keeps_positions(const WeftOp *op) {
  int64_t last = -1;
  WEFT_FOR_EACH (axis, weft_op_ints(op, WEFT_PERMUTE_DIMS)) {
    if (weft_type_size(weft_op_operand_type(op, 0), *axis) == 1) continue;
    if (*axis < last) return false;
    last = *axis;
  }
  return true;
}

static bool broadcast_keeps_positions(const WeftOp *op) {
  const WeftType *input = weft_op_operand_type(op, 0), *result = weft_op_result_type(op, 0);
  WeftInts dims = weft_op_ints(op, WEFT_BROADCAST_DIMS);
  for (size_t axis = 0; axis < weft_type_rank(result); axis++) {
    ptrdiff_t source = weft_ints_find(dims, axis);
    bool stretches = source < 0 || weft_type_size(input, source) == 1;
    if (stretches && weft_type_size(result, axis) != 1) return false;
  }
  return true;
}

bool weft_kernel_keeps_positions(const WeftOp *op) {
  if (weft_op_is(op, &weft_nd_permute_op)) return permute_keeps_positions(op);
  if (weft_op_is(op, &weft_nd_broadcast_op)) return broadcast_keeps_positions(op);
  return weft_op_is(op, &weft_nd_reshape_op) || weft_op_has_trait(op, WEFT_ELEMENTWISE);
}

static bool reduces_innermost_axis(const WeftOp *op) {
  const WeftType *input = weft_op_operand_type(op, 0);
  size_t axis = weft_type_rank(input);
  while (axis && weft_type_size(input, axis - 1) == 1) axis--;
  return axis && weft_ints_contain(weft_op_ints(op, WEFT_REDUCE_AXES), axis - 1);
}

bool weft_kernel_is_shared_reduction(const WeftOp *op) {
  if (!weft_op_is(op, &weft_nd_reduce_op)) return false;
  int64_t count = 1;
  WEFT_FOR_EACH (axis, weft_op_ints(op, WEFT_REDUCE_AXES)) {
    int64_t size = weft_type_size(weft_op_operand_type(op, 0), *axis);
    if (size == 0) return false;
    bool is_long = size == WEFT_DYNAMIC || size > MAX_PRIVATE_REDUCTION;
    count = WEFT_MIN(count * (is_long ? MAX_PRIVATE_REDUCTION + 1 : size), INT32_MAX);
  }
  if (count == 1) return false;
  return count > MAX_PRIVATE_REDUCTION || reduces_innermost_axis(op) ||
         weft_op_int(op, WEFT_REDUCE_KIND) >= WEFT_REDUCE_ARGMAX;
}

bool weft_kernel_is_pointwise_scatter(const WeftOp *op) {
  if (!weft_op_is(op, &weft_nd_scatter_op)) return false;
  const WeftType *source = weft_op_operand_type(op, 1);
  for (size_t axis = 0; axis < weft_type_rank(source); axis++) {
    size_t passes = 0;
    WEFT_FOR_EACH (entry, weft_op_ints(op, WEFT_SCATTER_INDICES)) passes += *entry == (int64_t)axis;
    if (passes > 1 || (!passes && weft_type_size(source, axis) != 1)) return false;
  }
  return true;
}

static WeftValue *yielded(const WeftOp *fused, unsigned result) {
  return weft_op_operand(weft_kernel_body(fused)->last, result);
}

int weft_kernel_updated_operand(const WeftOp *fused, unsigned result) {
  const WeftValue *value = yielded(fused, result);
  const WeftOp *op = weft_value_op(value);
  if (!weft_op_is(op, &weft_nd_update_op) && !weft_op_is(op, &weft_nd_scatter_op)) return -1;
  const WeftValue *base = weft_op_operand(op, 0);
  bool is_private = weft_value_has_one_use(base) && weft_value_has_one_use(value);
  return base->is_argument && is_private ? (int)base->index : -1;
}

// A walk from an input to all that is computed from it.
typedef struct {
  WeftMap reached;
  WEFT_ARRAY(WeftValue *) pending;
  size_t output_count;
} Reach;

static void reach_results(Reach *reach, const WeftOp *op) {
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (weft_map_add(&reach->reached, result)) WEFT_PUSH(&reach->pending, result);
}

// Whether each element of `input` is needed only at its own position, or by a reduction.
static bool stays_in_position(Reach *reach, WeftValue *input) {
  weft_map_add(&reach->reached, input);
  WEFT_PUSH(&reach->pending, input);
  while (reach->pending.count) {
    WeftValue *value = WEFT_POP(&reach->pending);
    WEFT_FOR_USES (use, value) {
      if (weft_kernel_keeps_positions(use->user))
        reach_results(reach, use->user);
      else if (weft_op_is(use->user, &weft_kernel_yield_op))
        reach->output_count++;
      else if (!weft_kernel_is_shared_reduction(use->user))
        return false;
    }
  }
  return true;
}

// Then some outputs are computed by a later launch than others.
static bool reduces_both_ways(const WeftOp *fused) {
  bool seen[2] = {false, false};
  WEFT_FOR_OPS (op, weft_kernel_body(fused))
    if (weft_kernel_is_shared_reduction(op)) seen[reduces_innermost_axis(op)] = true;
  return seen[0] && seen[1];
}

bool weft_kernel_reads_window(const WeftOp *slice, const WeftOp *update) {
  return weft_op_is(slice, &weft_nd_slice_op) && weft_op_is(update, &weft_nd_update_op) &&
         weft_op_mixed_equal(slice, WEFT_SLICE_STARTS, update, WEFT_UPDATE_STARTS) &&
         weft_op_attr(slice, WEFT_SLICE_STEPS) == weft_op_attr(update, WEFT_UPDATE_STEPS);
}

// update(x, f(slice(x))), where f is elementwise and the windows are the same
static bool stays_in_window(Reach *reach, WeftValue *input, const WeftOp *update) {
  WEFT_FOR_USES (use, input) {
    if (!weft_kernel_reads_window(use->user, update)) return false;
    reach_results(reach, use->user);
  }
  while (reach->pending.count) {
    WeftValue *value = WEFT_POP(&reach->pending);
    WEFT_FOR_USES (use, value) {
      if (weft_op_has_trait(use->user, WEFT_ELEMENTWISE))
        reach_results(reach, use->user);
      else if (use->user != update)
        return false;
    }
  }
  return true;
}

bool weft_kernel_may_overwrite(const WeftOp *fused, unsigned operand, unsigned result) {
  int updated = weft_kernel_updated_operand(fused, result);
  if (updated == (int)operand) return true;
  WeftValue *input = weft_block_argument(weft_kernel_body(fused), operand);
  WeftValue *output = yielded(fused, result);
  WeftArena *scratch = weft_scratch_begin(weft_op_context(fused));
  Reach reach = {{scratch}, {scratch}};
  bool safe = updated >= 0
                  ? stays_in_window(&reach, input, weft_value_op(output))
                  : stays_in_position(&reach, input) && weft_map_has(&reach.reached, output) &&
                        (reach.output_count == 1 || !reduces_both_ways(fused));
  weft_scratch_end(weft_op_context(fused), scratch);
  return safe;
}
