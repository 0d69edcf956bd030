#include "cost.h"

#include <math.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

#define COST "weft.cost"
#define LATENCY "weft.latency"
#define BANDWIDTH "weft.bandwidth"

// For an H100 in a node of eight, with NVLink inside and a 400 Gb/s adapter for each GPU.
static const double LAUNCH = 2, UNKNOWN_OP = 10, COLLECTIVE_LAUNCH = 7;
static const struct {
  double hop, bandwidth;
} IN_NODE = {1, 370}, ACROSS_NODES = {3, 50};
enum { RANKS_IN_NODE = 8 };

static bool is_number(const WeftAttr *attr) {
  return attr->kind == WEFT_ATTR_FLOAT || attr->kind == WEFT_ATTR_INTEGER;
}

static double stated(const WeftOp *op, const char *name, double otherwise) {
  const WeftAttr *attr = op->extra_attrs ? weft_op_find_attr(op, name) : NULL;
  if (!attr || !is_number(attr)) return otherwise;
  return attr->kind == WEFT_ATTR_FLOAT ? weft_attr_float_value(attr)
                                       : (double)weft_attr_int_value(attr);
}

WeftStatus cost_verify_attrs(const WeftOp *op) {
  static const struct {
    const char *name, *unit;
    double least;
  } attrs[] = {{COST, "microseconds", 0}, {LATENCY, "microseconds", 0}, {BANDWIDTH, "GB/s", 1e-6}};
  for (size_t i = 0; op->extra_attrs && i < WEFT_COUNT(attrs); i++) {
    const WeftAttr *attr = weft_op_find_attr(op, attrs[i].name);
    if (!attr) continue;
    double value = stated(op, attrs[i].name, NAN);
    if (!(value >= attrs[i].least && value <= 1e15))
      return weft_op_error(op, "'%s' must be a number of %s from %g to 1e15, but is %s",
                           attrs[i].name, attrs[i].unit, attrs[i].least, weft_attr_text(attr));
  }
  return WEFT_OK;
}

double cost_stated(const WeftOp *op) { return stated(op, COST, NAN); }

void cost_state(WeftOp *op, double cost) {
  weft_op_set_named_attr(
      op, COST, isnan(cost) ? NULL : weft_attr_float(weft_type_f64(weft_op_context(op)), cost));
}

static double typical_dim(const CostModel *model, WeftValue *value, size_t axis) {
  return fmax((double)weft_size_typical(weft_size_of_dim(model->sizes, value, axis)), 0);
}

int64_t cost_bytes(const CostModel *model, WeftValue *value) {
  const WeftType *type = weft_coll_payload(value->type);
  if (!weft_type_satisfies(type, &weft_nd_tensor_or_memref)) return 0;
  double bytes = (double)weft_type_element_bytes(type);
  for (size_t axis = 0; axis < weft_type_rank(type); axis++)
    bytes *= typical_dim(model, value, axis);
  return (int64_t)fmin(bytes, 0x1p40); // more than any device has, and safe to add up
}

static double memory_time(const CostModel *model, double bytes) {
  return bytes / (model->machine.memory_bandwidth * 1e3);
}

double cost_of_copy(const CostModel *model, WeftValue *value) {
  return LAUNCH + memory_time(model, 2 * (double)cost_bytes(model, value));
}

// An op touches only as much of its first operand as it picks out, or puts in.
static double bytes_touched(const CostModel *model, const WeftUse *use) {
  WeftOp *op = use->user;
  if (use == op->operands && weft_nd_updates_base(op))
    return (double)cost_bytes(model, weft_op_operand(op, 1));
  bool picks = use == op->operands &&
               (weft_op_is(op, &weft_nd_slice_op) || weft_op_is(op, &weft_nd_gather_op));
  return (double)cost_bytes(model, picks ? weft_op_result(op, 0) : use->value);
}

static double kernel_traffic(const CostModel *model, WeftOp *kernel) {
  WeftBlock *body = weft_kernel_body(kernel);
  double bytes = 0;
  WEFT_FOR_EACH (input, weft_block_arguments(body)) {
    double touched = 0;
    WEFT_FOR_USES (use, *input) touched += bytes_touched(model, use);
    bytes += fmin(touched, (double)cost_bytes(model, *input));
  }
  WEFT_FOR_EACH (output, weft_op_operands(body->last))
    if (!weft_nd_updates_base(weft_value_op(output->value)))
      bytes += (double)cost_bytes(model, output->value);
  return bytes;
}

static double traffic(const CostModel *model, WeftOp *op) {
  if (weft_op_is(op, &weft_kernel_fused_op)) return kernel_traffic(model, op);
  double bytes = 0;
  WEFT_FOR_EACH (use, weft_op_operands(op)) bytes += bytes_touched(model, use);
  if (!weft_nd_updates_base(op))
    WEFT_FOR_EACH (result, weft_op_results(op)) bytes += (double)cost_bytes(model, result);
  return bytes;
}

static double matmul_time(const CostModel *model, WeftOp *op) {
  WeftValue *lhs = weft_op_operand(op, 0), *rhs = weft_op_operand(op, 1);
  size_t rank = weft_type_rank(lhs->type);
  double flops = 2 * typical_dim(model, rhs, rank - 1);
  for (size_t axis = 0; axis < rank; axis++) flops *= typical_dim(model, lhs, axis);
  double share = lhs->type->element->width <= 16      ? 1
                 : weft_op_attr(op, WEFT_MATMUL_TF32) ? 0.5
                                                      : 0.07;
  return flops / (model->machine.tflops * share * 1e6);
}

// One branch runs, or one trip of a loop at least.
static double cost_of_regions(const CostModel *model, WeftOp *op) {
  double longest = 0;
  for (size_t region = 0; region < op->num_regions; region++) {
    double sum = 0;
    WEFT_FOR_BLOCKS (block, weft_op_region(op, region))
      WEFT_FOR_OPS (inner, block) sum += cost_of_compute(model, inner);
    longest = fmax(longest, sum);
  }
  return LAUNCH + longest;
}

// These normally leave memory as it is and launch nothing.
static bool is_free(const WeftOp *op) {
  static const WeftOpDef *const ops[] = {
      &weft_nd_read_op,     &weft_nd_write_op,   &weft_nd_to_memref_op,    &weft_nd_view_op,
      &weft_nd_alloc_op,    &weft_nd_empty_op,   &weft_nd_dim_op,          &weft_nd_stride_op,
      &weft_nd_constant_op, &weft_nd_release_op, &weft_coll_wait_tensor_op};
  for (size_t i = 0; i < WEFT_COUNT(ops); i++)
    if (weft_op_is(op, ops[i])) return true;
  return weft_nd_is_tensor_view(op) ||
         weft_op_has_trait(op, WEFT_CONSTANT | WEFT_GUARD | WEFT_TERMINATOR);
}

double cost_of_compute(const CostModel *model, WeftOp *op) {
  bool is_call = weft_hop_is_call(op);
  double cost = stated(op, COST, is_call ? cost_stated(weft_hop_callee(op)) : NAN);
  if (!isnan(cost)) return cost;
  if (is_free(op)) return 0;
  if (weft_op_has_flows(op)) return cost_of_regions(model, op);

  double time = memory_time(model, traffic(model, op));
  if (weft_op_is(op, &weft_nd_matmul_op)) return LAUNCH + fmax(time, matmul_time(model, op));
  if (is_call || !weft_op_is_pure(op)) return UNKNOWN_OP + time;
  return time > 0 ? LAUNCH + time : 0; // the host's scalar arithmetic is free
}

// A ring, whose latency stops growing where NCCL turns to trees.
CollectiveCost cost_of_collective(const CostModel *model, WeftOp *op, const WeftCollective *start) {
  WeftGroup group = start->group;
  double ranks = (double)(group.size == WEFT_DYNAMIC ? model->machine.ranks : group.size);
  bool in_node = ranks * (double)group.stride <= RANKS_IN_NODE;
  // A ring leaves a node through the adapters of all of its ranks there.
  double adapters = fmax(floor(RANKS_IN_NODE / (double)group.stride), 1);
  if (start->kind >= WEFT_COLL_ALL_TO_ALL) adapters = 1;
  double bandwidth =
      in_node ? IN_NODE.bandwidth : fmin(ACROSS_NODES.bandwidth * adapters, IN_NODE.bandwidth);

  double rounds = start->kind == WEFT_COLL_ALL_REDUCE ? 2 : 1, bytes = 0;
  double hops =
      start->kind == WEFT_COLL_POINT_TO_POINT ? 1 : rounds * fmin(ranks - 1, 3 * log2(ranks));
  for (size_t i = 0; i < start->inputs.count; i++)
    bytes += fmax((double)cost_bytes(model, start->inputs.items[i].value),
                  (double)cost_bytes(model, weft_op_result(op, i)));
  if (start->kind < WEFT_COLL_BROADCAST) bytes *= rounds * (ranks - 1) / ranks;

  double latency =
      stated(group.op, LATENCY, COLLECTIVE_LAUNCH + hops * (in_node ? IN_NODE : ACROSS_NODES).hop);
  latency = stated(op, LATENCY, latency);
  double total = cost_stated(op);
  if (isnan(total))
    return (CollectiveCost){latency, bytes / (stated(group.op, BANDWIDTH, bandwidth) * 1e3)};
  return total >= latency ? (CollectiveCost){latency, total - latency, true}
                          : (CollectiveCost){0, total, true};
}
