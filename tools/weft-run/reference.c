// Runs a call in the reference interpreter.
#include "session.h"

#include <weft/dialect/hop.h>

static WeftStatus exchange(void *user, const WeftHostMessage *messages, size_t count) {
  return exchange_messages(&((Session *)user)->ranks, messages, count);
}

// Custom ops allocate from the interpreter's arena, so there are no references to count.
typedef struct {
  WeftAllocator base;
  WeftArena *arena;
} ArenaAllocator;

static WeftStatus allocate(WeftAllocator *self, int64_t bytes, WEFT_UNUSED void *stream,
                           WeftTensor *tensor, WEFT_UNUSED WeftRunError *error) {
  char *memory =
      weft_arena_alloc(((ArenaAllocator *)self)->arena, bytes + WEFT_ALLOCATION_ALIGNMENT);
  tensor->storage = tensor->view.data = memory + -(uintptr_t)memory % WEFT_ALLOCATION_ALIGNMENT;
  return WEFT_OK;
}

static void ignore(WEFT_UNUSED WeftAllocator *self, WEFT_UNUSED void *storage) {}

static WeftRunValue describe_expected(WeftArena *arena, const WeftType *type) {
  WeftHostArray array = {weft_type_element(type), &(uint64_t){0}};
  if (weft_type_is_scalar(type)) return to_run_value(type, &array, (DLDevice){kDLCPU});
  size_t rank = weft_type_rank(type);
  int64_t *dims = WEFT_NEW_ARRAY(arena, int64_t, 2 * rank);
  weft_type_strides(weft_type_is_memref(type) ? type
                                              : weft_type_memref(type->shaped.shape, type->element),
                    dims + rank, NULL);
  for (size_t i = 0; i < rank; i++) {
    dims[i] = WEFT_MAX(weft_type_size(type, i), -1);
    dims[rank + i] = WEFT_MAX(dims[rank + i], -1);
  }
  array = (WeftHostArray){type->element, NULL, weft_ints(dims, rank), weft_ints(dims + rank, rank)};
  return to_run_value(type, &array, (DLDevice){kDLCPU});
}

// Groups the flat operands by parameter, as a compiled call does.
static WeftRunValue *describe_operands(WeftArena *arena, const WeftOp *declaration,
                                       WeftHostArrays arguments) {
  WeftTypes types = weft_op_attr(declaration, WEFT_CUSTOM_OP_TYPE)->type->function.inputs;
  WeftRunValue *flat = WEFT_NEW_ARRAY(arena, WeftRunValue, arguments.count);
  for (size_t i = 0; i < arguments.count; i++)
    flat[i] = to_run_value(types.items[i], &arguments.items[i], (DLDevice){kDLCPU});
  size_t count = weft_hop_parameter_count(declaration);
  WeftRunValue *operands = WEFT_NEW_ARRAY(arena, WeftRunValue, count);
  for (size_t i = 0; i < count; i++) {
    WeftHopParameter parameter = weft_hop_parameter(declaration, i);
    if (parameter.is_list)
      operands[i] = (WeftRunValue){WEFT_RUN_LIST, .list = {flat, parameter.count}};
    else if (parameter.count)
      operands[i] = *flat;
    flat += parameter.count;
  }
  return operands;
}

static WeftStatus call_custom_op(void *user, const WeftOp *declaration, WeftHostArrays arguments,
                                 WeftHostArrays results, WeftArena *scratch) {
  Session *session = user;
  WeftString target = weft_hop_target(declaration);
  const WeftCustomOp *op = NULL;
  WEFT_FOR_EACH (named, session->custom_ops)
    if (weft_string_is(target, named->name)) op = &named->op;
  if (!op) return weft_op_error(declaration, "has no body, and no library of --custom-ops has it");

  const WeftType *type = weft_op_attr(declaration, WEFT_CUSTOM_OP_TYPE)->type;
  WeftRunValue *operands = describe_operands(scratch, declaration, arguments);
  WeftRunValue *values = WEFT_NEW_ARRAY(scratch, WeftRunValue, results.count);

  for (size_t i = 0; i < results.count; i++)
    values[i] = describe_expected(scratch, type->function.results.items[i]);
  ArenaAllocator allocator = {{allocate, ignore, ignore}, scratch};
  WeftRunError error;
  WeftCustomCall call = {operands,      weft_hop_parameter_count(declaration), values,
                         results.count, .allocator = &allocator.base,          .error = &error};
  if (op->call(op->state, &call)) return weft_op_error(declaration, "failed: %s", error.message);
  for (size_t i = 0; i < results.count; i++)
    results.items[i] = from_run_value(scratch, type->function.results.items[i], &values[i]);
  return WEFT_OK;
}

static WeftStatus copy_storage(void *arena, const Storage *from, char **data) {
  *data = weft_arena_copy(arena, from->data, from->size);
  return WEFT_OK;
}

WeftStatus interpret_call(Session *session, const Arguments *arguments, Outcome *outcome) {
  WeftArena *arena = &session->arena;
  WEFT_TRY(clone_arguments(arena, arguments, copy_storage, arena, &outcome->arguments));
  WeftInterpreterOptions options = {session->options.order_seed,
                                    session->ranks.rank,
                                    session->ranks.size,
                                    exchange,
                                    call_custom_op,
                                    session};
  WeftHostArrays arrays = {outcome->arguments.arrays, arguments->types.count};
  WEFT_TRY(weft_interpret(arguments->func, arrays, &options, arena, &outcome->results));
  outcome->result_positions = WEFT_NEW_ARRAY(arena, Position, outcome->results.count);
  for (size_t i = 0; i < outcome->results.count; i++)
    outcome->result_positions[i] = find_position(&outcome->arguments, &outcome->results.items[i]);
  return WEFT_OK;
}
