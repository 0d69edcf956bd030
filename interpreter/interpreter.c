// The entry point, and the passage of values between the caller's memory and the machine's.
#include "machine.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>

Value import_value(Machine *m, const WeftHostArray *host, const WeftType *type) {
  type = weft_coll_payload(type);
  if (host->element != weft_type_element(type))
    machine_fail(m, "is given %s where the type is %s", weft_type_text(host->element),
                 weft_type_text(type));
  Array *array = array_borrow(m, host);
  expect_type(m, array, type);
  return weft_type_is_shaped(type) ? (Value){.array = array} : (Value){array_item(m, array)};
}

// Memory is copied out once, so that results which share it go on doing so.
static WeftHostArray export_array(WeftArena *arena, const Array *array) {
  Array *owner = array->owner;
  if (!owner->exported.poison) {
    uint8_t *poison = weft_arena_alloc(arena, owner->bytes + 1);
    for (size_t i = 0; i < owner->bytes; i++) poison[i] = owner->shadow[i] & POISON;
    owner->exported.poison = poison;
    owner->exported.data =
        owner->is_borrowed ? owner->data : weft_arena_copy(arena, owner->data, owner->bytes);
  }
  return (WeftHostArray){array->element, (char *)owner->exported.data + array->offset,
                         weft_ints_copy(arena, sizes_of(array)),
                         weft_ints_copy(arena, strides_of(array)),
                         owner->exported.poison + array->offset};
}

static WeftHostArray export_value(Machine *m, WeftArena *arena, Value value, const WeftType *type) {
  type = weft_coll_payload(type);
  if (weft_type_is_memref(type)) return export_array(arena, value.array);
  return export_array(arena, value.array ? array_clone(m, value.array, (WeftInts){0})
                                         : scalar_array(m, type, value.scalar));
}

typedef struct {
  Machine machine;
  const WeftOp *func;
  WeftHostArrays arguments, *results;
  WeftArena *arena;
} Run;

static void run_entry(Run *run) {
  Machine *m = &run->machine;
  WeftTypes inputs = weft_func_type(run->func)->function.inputs,
            outputs = weft_func_type(run->func)->function.results;
  if (run->arguments.count != inputs.count)
    machine_fail(m, "takes %zu arguments, but is given %zu", inputs.count, run->arguments.count);
  Values arguments = {WEFT_NEW_ARRAY(m->scratch, Value, inputs.count), inputs.count};
  for (size_t i = 0; i < inputs.count; i++)
    arguments.items[i] = import_value(m, &run->arguments.items[i], inputs.items[i]);

  Values results = run_callee(m, run->func, arguments);

  WEFT_FOR_EACH (result, results) complete_future(*result);
  *run->results =
      (WeftHostArrays){WEFT_NEW_ARRAY(run->arena, WeftHostArray, outputs.count), outputs.count};
  for (size_t i = 0; i < outputs.count; i++)
    run->results->items[i] = export_value(m, run->arena, results.items[i], outputs.items[i]);
  for (size_t i = 0; i < inputs.count; i++) {
    Value argument = arguments.items[i];
    const Array *array =
        argument.array ? argument.array : scalar_array(m, inputs.items[i], argument.scalar);
    run->arguments.items[i].poison = export_array(run->arena, array).poison;
  }
}

static WeftStatus run_guarded(void *data) {
  static const Handler *const tables[] = {constant_handlers,   control_handlers, call_handlers,
                                          tensor_handlers,     compute_handlers, memory_handlers,
                                          collective_handlers, fused_handlers};
  Run *run = data;
  for (size_t i = 0; i < WEFT_COUNT(tables); i++)
    for (const Handler *handler = tables[i]; handler->def; handler++)
      weft_map_put(&run->machine.handlers, handler->def, handler);
  if (setjmp(run->machine.failure)) return WEFT_FAILED;
  run_entry(run);
  return WEFT_OK;
}

WeftStatus weft_interpret(const WeftOp *func, WeftHostArrays arguments,
                          const WeftInterpreterOptions *options, WeftArena *arena,
                          WeftHostArrays *results) {
  WeftContext *ctx = weft_op_context(func);
  WeftArena *scratch = weft_scratch_begin(ctx);
  Run run = {
      {ctx, .handlers = {scratch}, .graphs = {scratch}, .op = func, .scratch = scratch,
       .temporaries = {scratch}},
      func,
      arguments,
      results,
      arena,
  };
  if (options) run.machine.options = *options;
  run.machine.options.world_size = WEFT_MAX(run.machine.options.world_size, 1);
  WeftStatus status = weft_context_guard(ctx, run_guarded, &run);
  while (run.machine.arrays) array_destroy(run.machine.arrays);
  weft_scratch_end(ctx, scratch);
  return status;
}
