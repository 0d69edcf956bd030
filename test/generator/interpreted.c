#include "externals.h"
#include "runners.h"

#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>

static WeftStatus call_external(void *highest_stamp, const WeftOp *declaration,
                                WeftHostArrays arguments, WeftHostArrays results,
                                WeftArena *scratch) {
  Call call = {array_load(arguments.items, 0), {arguments.items + 1, arguments.count - 1}};
  bool is_mix = weft_string_is(weft_hop_target(declaration), "mix");
  Checksum sum = is_mix ? external_mix(scratch, &call) : external_stamp(highest_stamp, &call);
  static const int64_t size = WEFT_COUNT(sum.values);
  if (results.count)
    results.items[0] =
        (WeftHostArray){weft_type_i32(weft_op_context(declaration)),
                        weft_arena_copy(scratch, &sum, sizeof sum), weft_ints(&size, 1)};
  return WEFT_OK;
}

static void note_arrays(Outcome *outcome, size_t first, WeftHostArrays arrays, WeftTypes types) {
  for (size_t i = 0; i < arrays.count; i++) {
    outcome->addresses[first + i] = arrays.items[i].data;
    outcome->is_memref[first + i] = weft_type_is_memref(types.items[i]);
  }
}

WeftStatus run_interpreted(WeftArena *arena, const Program *program, WeftOp *module, uint64_t order,
                           Outcome *outcome) {
  const WeftOp *entry = weft_func_find_entry(module);
  int64_t highest_stamp = 0;
  WeftInterpreterOptions options = {order, .custom_op = call_external, .user = &highest_stamp};
  *outcome = (Outcome){make_arguments(arena, program, entry), .entry = entry};
  WEFT_TRY(weft_interpret(entry, outcome->arguments, &options, arena, &outcome->results));

  size_t count = outcome->arguments.count + outcome->results.count;
  outcome->addresses = WEFT_NEW_ARRAY(arena, const void *, count);
  outcome->is_memref = WEFT_NEW_ARRAY(arena, bool, count);
  note_arrays(outcome, 0, outcome->arguments, weft_func_type(entry)->function.inputs);
  note_arrays(outcome, outcome->arguments.count, outcome->results,
              weft_func_type(entry)->function.results);
  return WEFT_OK;
}
