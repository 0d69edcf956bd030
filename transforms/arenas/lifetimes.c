#include "arenas/lifetimes.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/hop.h>

// The buffers that a memref or a future keeps in use. Only a collective's has two.
typedef struct {
  Buffer *buffers[2];
} Holding;

typedef struct {
  const Geometry *g;
  Schedules schedules;
  WeftMap holdings, by_block;
} Survey;

static void hold(Survey *s, const WeftValue *value, Holding holding) {
  weft_map_put(&s->holdings, value, weft_arena_copy(s->g->arena, &holding, sizeof holding));
}

static Buffer *buffer_of(const Survey *s, const WeftValue *value) {
  const Holding *holding = weft_map_get(&s->holdings, value);
  return holding ? holding->buffers[0] : NULL;
}

static void add_buffer(Survey *s, Schedule *schedule, WeftValue *value) {
  if (!weft_type_is_memref(value->type)) return;
  Buffer *buffer = WEFT_NEW(s->g->arena, Buffer);
  uint32_t now = value->is_argument ? 0 : schedule->ops.count - 1;
  *buffer = (Buffer){value, layout_span_bytes(s->g, layout_of_memref(s->g, value)), now, now};
  WEFT_PUSH(&schedule->buffers, buffer);
  hold(s, value, (Holding){{buffer}});
}

static bool hands_on(const WeftOp *op) {
  return weft_op_has_trait(op, WEFT_TERMINATOR) || weft_op_has_flows(op) ||
         !weft_op_is_registered(op) || weft_op_is(op, &weft_hop_call_op) ||
         weft_op_interface(op, &weft_call_interface) || weft_op_has_trait(op, WEFT_ELEMENTWISE) ||
         weft_op_is(op, &weft_nd_release_op);
}

// The block of each buffer in scope is being surveyed, and its last op so far contains `op`.
static void use_operands(Survey *s, const WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    const Holding *holding = weft_map_get(&s->holdings, use->value);
    for (size_t i = 0; holding && i < WEFT_COUNT(holding->buffers); i++) {
      Buffer *buffer = holding->buffers[i];
      if (!buffer) continue;
      const Schedule *schedule = weft_map_get(&s->by_block, weft_value_block(buffer->memref));
      buffer->last = schedule->ops.count - 1;
      buffer->escapes |= hands_on(op);
      buffer->is_released |= weft_op_is(op, &weft_nd_release_op);
    }
  }
}

static void add_futures(Survey *s, WeftOp *op) {
  WeftCollective start = weft_coll_decode(s->g->arena, op);
  for (size_t i = 0; i < start.into.count; i++)
    hold(s, weft_op_result(op, i),
         (Holding){
             {buffer_of(s, start.into.items[i].value), buffer_of(s, start.inputs.items[i].value)}});
}

static bool owns_results(const WeftOp *op) {
  return weft_op_is(op, &weft_nd_alloc_op) || weft_op_is(op, &weft_hop_call_op) ||
         weft_op_has_flows(op);
}

static void survey_block(Survey *s, WeftBlock *block);

static void survey_op(Survey *s, Schedule *schedule, WeftOp *op) {
  WEFT_PUSH(&schedule->ops, op);
  use_operands(s, op);
  for (size_t i = 0; i < op->num_regions && !weft_op_has_trait(op, WEFT_ISOLATED); i++)
    if (weft_op_body(op, i)) survey_block(s, weft_op_body(op, i));
  if (weft_op_is(op, &weft_nd_view_op) || weft_op_is(op, &weft_coll_wait_tensor_op))
    hold(s, weft_op_result(op, 0), (Holding){{buffer_of(s, weft_op_operand(op, 0))}});
  else if (weft_coll_is_start(op))
    add_futures(s, op);
  else if (owns_results(op))
    WEFT_FOR_EACH (result, weft_op_results(op)) add_buffer(s, schedule, result);
}

static void survey_block(Survey *s, WeftBlock *block) {
  Schedule *schedule = WEFT_NEW(s->g->arena, Schedule);
  *schedule = (Schedule){{s->g->arena}, {s->g->arena}};
  WEFT_PUSH(&s->schedules, schedule);
  weft_map_put(&s->by_block, block, schedule);
  WEFT_FOR_EACH (argument, weft_block_arguments(block)) add_buffer(s, schedule, *argument);
  WEFT_FOR_OPS (op, block) survey_op(s, schedule, op);
}

Schedules schedules_create(const Geometry *g, WeftOp *function) {
  Survey s = {g, {g->arena}, {g->arena}, {g->arena}};
  survey_block(&s, weft_op_body(function, 0));
  return s.schedules;
}
