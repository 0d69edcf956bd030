// What ops cost, in microseconds. Nothing here is measured where it runs: ranks must agree.
#ifndef WEFT_SCHEDULE_COST_H
#define WEFT_SCHEDULE_COST_H

#include <weft/dialect/coll.h>
#include <weft/sizes.h>

typedef struct {
  double memory_bandwidth; // GB/s
  double tflops;           // of 16-bit matrix products
  double slowdown;         // of compute beside a collective
  int64_t ranks;           // in a group that does not state its size
} Machine;

typedef struct {
  Machine machine;
  WeftSizes *sizes;
  WeftArena *arena;
} CostModel;

// Of a tensor, a memref or a future; 0 for any other value.
int64_t cost_bytes(const CostModel *model, WeftValue *value);
// Of any op but a collective.
double cost_of_compute(const CostModel *model, WeftOp *op);
double cost_of_copy(const CostModel *model, WeftValue *value);

typedef struct {
  double latency, transfer;
  bool is_stated; // by the op's `weft.cost`
} CollectiveCost;

CollectiveCost cost_of_collective(const CostModel *model, WeftOp *op, const WeftCollective *start);

// Costs, latencies and bandwidths that users state on `op` must be numbers that make sense.
WeftStatus cost_verify_attrs(const WeftOp *op);
// Get and set the op's own `weft.cost`; NaN stands for none.
double cost_stated(const WeftOp *op);
void cost_state(WeftOp *op, double cost);

#endif
