// Values, and running blocks.
#include "machine.h"

#include <weft/dialect/cf.h>
#include <weft/dialect/coll.h>

enum { MAX_DEPTH = 2000 }; // of regions and calls together, which recurse on the C stack

void machine_fail(Machine *m, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *message = weft_arena_vprintf(m->scratch, format, args);
  va_end(args);
  weft_op_error(m->op, "%s", message);
  longjmp(m->failure, 1);
}

Value value_of(Machine *m, const WeftValue *value) {
  const Value *held = weft_map_get(m->frame, value);
  if (!held) machine_fail(m, "uses a value that has not been computed");
  bool only_measures = weft_op_is(m->op, &weft_nd_dim_op) || weft_op_is(m->op, &weft_nd_stride_op);
  if (weft_type_is_memref(value->type) && !only_measures) {
    const Value *root = weft_map_get(m->frame, weft_nd_view_root((WeftValue *)value));
    if (held->is_released || root->is_released) machine_fail(m, "uses a memref that was released");
  }
  return *held;
}

static void hold_value(Machine *m, Value value) {
  array_hold(m, value.array);
  array_hold(m, value.sent);
}

// They are held, since binding them may rebind the very values that they came from.
Values values_of(Machine *m, WeftUses uses) {
  Values values = {WEFT_NEW_ARRAY(m->scratch, Value, uses.count), uses.count};
  for (size_t i = 0; i < uses.count; i++)
    hold_value(m, values.items[i] = value_of(m, uses.items[i].value));
  return values;
}

WeftBits defined_bits(Machine *m, Scalar scalar) {
  if (scalar.is_poison)
    machine_fail(m, "depends on poison: memory that was never written, or undefined arithmetic");
  return scalar.bits;
}

int64_t index_of(Machine *m, const WeftValue *value) {
  return (int64_t)defined_bits(m, value_of(m, value).scalar);
}

int64_t mixed_index(Machine *m, WeftMixed entry) {
  return entry.value ? index_of(m, entry.value) : entry.constant;
}

WeftInts mixed_indices(Machine *m, WeftMixedList list) {
  int64_t *indices = WEFT_NEW_ARRAY(m->scratch, int64_t, list.count);
  for (size_t i = 0; i < list.count; i++) indices[i] = mixed_index(m, list.items[i]);
  return weft_ints(indices, list.count);
}

WeftInts list_indices(Machine *m, const WeftOp *op, unsigned field) {
  return mixed_indices(m, weft_op_mixed(m->scratch, op, field));
}

// The stride of an axis with one element does not matter, nor any in an array with none.
static bool has_layout(Machine *m, const Array *array, const WeftAttr *layout) {
  if (weft_ints_contain(sizes_of(array), 0) || (layout && layout->kind != WEFT_ATTR_STRIDED))
    return true;
  WeftInts strides =
      layout ? layout->strided.strides : weft_nd_row_major(m->scratch, sizes_of(array));
  for (size_t axis = 0; axis < array->rank; axis++)
    if (array->sizes[axis] > 1 && strides.items[axis] != WEFT_DYNAMIC &&
        strides.items[axis] != array->strides[axis])
      return false;
  return true;
}

void expect_type(Machine *m, const Array *array, const WeftType *type) {
  if (!weft_type_is_ranked(type)) return;
  bool fits = array->element == type->element && array->rank == weft_type_rank(type);
  for (size_t axis = 0; fits && axis < array->rank; axis++)
    fits = weft_type_size(type, axis) == WEFT_DYNAMIC ||
           weft_type_size(type, axis) == array->sizes[axis];
  if (fits && (!weft_type_is_memref(type) || has_layout(m, array, type->shaped.layout))) return;
  machine_fail(m, "has %s elements with sizes %s and strides %s where the type is %s",
               weft_type_text(array->element), weft_ints_text(m->scratch, sizes_of(array)),
               weft_ints_text(m->scratch, strides_of(array)), weft_type_text(type));
}

static void unbind(Value *held) {
  array_release(held->array);
  array_release(held->sent);
}

void bind_value(Machine *m, const WeftValue *value, Value held) {
  if (held.array) expect_type(m, held.array, weft_coll_payload(value->type));
  void **slot = weft_map_slot(m->frame, value);
  if (!*slot) *slot = WEFT_NEW(m->frame->arena, Value);
  array_retain(held.array);
  array_retain(held.sent);
  unbind(*slot);
  *(Value *)*slot = held;
}

// A hop.control_deps may have one more result than it yields: its token.
void bind_results(Machine *m, const WeftOp *op, Values held) {
  for (size_t i = 0; i < op->num_results; i++)
    bind_value(m, weft_op_result(op, i), i < held.count ? held.items[i] : (Value){0});
}

Step step_begin(Machine *m, const WeftOp *op) {
  Step step = {m->op, m->scratch, m->temporaries.count};
  m->op = op;
  m->scratch = weft_scratch_begin(m->ctx);
  return step;
}

void step_end(Machine *m, Step step) {
  while (m->temporaries.count > step.num_temporaries) array_release(WEFT_POP(&m->temporaries));
  weft_scratch_end(m->ctx, m->scratch);
  m->op = step.op;
  m->scratch = step.scratch;
}

static void run_op(Machine *m, const WeftOp *op) {
  Step step = step_begin(m, op);
  const Handler *handler = weft_map_get(&m->handlers, weft_op_def(op));
  if (handler)
    handler->run(m, op);
  else if (weft_scalar_code(op))
    run_elementwise(m, op);
  else
    machine_fail(m, "cannot be interpreted");
  step_end(m, step);
}

static const WeftDependenceGraph *dependences(Machine *m, WeftBlock *block) {
  WeftDependenceGraph *graph = weft_map_get(&m->graphs, block);
  if (graph) return graph;
  graph = WEFT_NEW(m->graphs.arena, WeftDependenceGraph);
  *graph = weft_block_dependences(m->graphs.arena, block, NULL, NULL);
  weft_map_put(&m->graphs, block, graph);
  return graph;
}

// Runs all ops but the last, picking at random among those whose predecessors have run.
static void run_shuffled(Machine *m, const WeftDependenceGraph *graph) {
  size_t *waiting = WEFT_NEW_ARRAY(m->scratch, size_t, graph->count), last = graph->count - 1;
  WEFT_ARRAY(size_t) ready = {m->scratch};
  for (size_t i = 0; i < last; i++)
    if (!(waiting[i] = graph->items[i].predecessors.count)) WEFT_PUSH(&ready, i);
  while (ready.count) {
    size_t pick = weft_hash_mix(weft_hash_mix(0, m->options.seed), m->random++) % ready.count;
    const WeftDependenceNode *node = &graph->items[ready.items[pick]];
    ready.items[pick] = WEFT_LAST(&ready);
    ready.count--;
    run_op(m, node->op);
    WEFT_FOR_EACH (next, node->successors)
      if (next->node != last && !--waiting[next->node]) WEFT_PUSH(&ready, next->node);
  }
}

static void bind_arguments(Machine *m, const WeftBlock *block, Values arguments) {
  for (size_t i = 0; i < block->num_arguments; i++)
    bind_value(m, weft_block_argument(block, i), arguments.items[i]);
}

// Passes a branch's operands to the successor that it takes, and returns that.
static WeftBlock *take_branch(Machine *m, const WeftOp *op) {
  if (op->info->dialect != &weft_cf_dialect) machine_fail(m, "cannot be interpreted");
  size_t taken = 0;
  if (!weft_op_is(op, &weft_cf_br_op)) {
    WeftBits flag = defined_bits(m, value_of(m, weft_op_operand(op, 0)).scalar);
    taken = weft_op_is(op, &weft_cf_switch_op) ? weft_cf_switch_successor(op, flag) : !flag;
  }
  WeftUses arguments = weft_op_successor_operands(m->scratch, op)[taken];
  bind_arguments(m, weft_op_successor(op, taken), values_of(m, arguments));
  return weft_op_successor(op, taken);
}

// Returns the block that comes next, or NULL if the region ends.
static WeftBlock *run_block(Machine *m, WeftBlock *block) {
  Step step = step_begin(m, block->last);
  if (!weft_block_terminator(block)) machine_fail(m, "cannot be interpreted");
  if (m->options.seed)
    run_shuffled(m, dependences(m, block));
  else
    for (const WeftOp *op = block->first; op != block->last; op = op->next) run_op(m, op);
  WeftBlock *next = block->last->num_successors ? take_branch(m, block->last) : NULL;
  step_end(m, step);
  return next;
}

const WeftOp *run_region(Machine *m, const WeftRegion *region, Values arguments) {
  if (++m->depth > MAX_DEPTH) machine_fail(m, "nests calls and regions over %d deep", MAX_DEPTH);
  WeftBlock *block = region->first;
  bind_arguments(m, block, arguments);
  for (WeftBlock *next; (next = run_block(m, block));) block = next;
  m->depth--;
  return block->last;
}

Values run_for_values(Machine *m, const WeftRegion *region, Values arguments) {
  return values_of(m, weft_op_operands(run_region(m, region, arguments)));
}

WeftMap *frame_enter(Machine *m) {
  WeftMap *outer = m->frame;
  m->frame = WEFT_NEW(m->scratch, WeftMap);
  m->frame->arena = m->scratch;
  return outer;
}

void frame_leave(Machine *m, WeftMap *outer) {
  for (size_t i = 0; i < m->frame->capacity; i++)
    if (m->frame->entries[i].key) unbind(m->frame->entries[i].value);
  m->frame = outer;
}

Values run_callee(Machine *m, const WeftOp *callee, Values arguments) {
  if (!weft_op_body(callee, 0)) machine_fail(m, "needs the body of @%s", weft_symbol_name(callee));
  WeftMap *outer = frame_enter(m);
  Values results = run_for_values(m, weft_op_region(callee, 0), arguments);
  frame_leave(m, outer);
  return results;
}
