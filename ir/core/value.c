#include "core/context.h"

WeftValues weft_uses_values(WeftArena *arena, WeftUses uses) {
  WeftValue **values = WEFT_NEW_ARRAY(arena, WeftValue *, uses.count);
  for (size_t i = 0; i < uses.count; i++) values[i] = uses.items[i].value;
  return (WeftValues){values, uses.count};
}

WeftValues weft_results_values(WeftArena *arena, WeftResults results) {
  WeftValue **values = WEFT_NEW_ARRAY(arena, WeftValue *, results.count);
  for (size_t i = 0; i < results.count; i++) values[i] = &results.items[i];
  return (WeftValues){values, results.count};
}

WeftTypes weft_values_types(WeftArena *arena, WeftValues values) {
  const WeftType **types = WEFT_NEW_ARRAY(arena, const WeftType *, values.count);
  for (size_t i = 0; i < values.count; i++) types[i] = values.items[i]->type;
  return (WeftTypes){types, values.count};
}

WeftValues weft_op_operand_values(WeftArena *arena, const WeftOp *op) {
  return weft_uses_values(arena, weft_op_operands(op));
}

WeftValues weft_op_result_values(WeftArena *arena, const WeftOp *op) {
  return weft_results_values(arena, weft_op_results(op));
}

WeftTypes weft_op_operand_types(WeftArena *arena, const WeftOp *op) {
  return weft_values_types(arena, weft_op_operand_values(arena, op));
}

WeftTypes weft_op_result_types(WeftArena *arena, const WeftOp *op) {
  return weft_values_types(arena, weft_op_result_values(arena, op));
}

bool weft_value_constant_int(const WeftValue *value, int64_t *constant) {
  const WeftAttr *attr = weft_value_constant(value);
  if (!attr || attr->kind != WEFT_ATTR_INTEGER || attr->type->width > 64) return false;
  *constant = weft_attr_int_value(attr);
  return true;
}

bool weft_value_is_inside(const WeftValue *value, const WeftOp *op) {
  const WeftBlock *block = weft_value_block(value);
  return block && weft_op_contains(op, weft_block_parent(block));
}

void weft_value_set_type(WeftValue *value, const WeftType *type) {
  context_note_change(type->context);
  value->type = type;
}

void weft_value_replace_uses(WeftValue *value, WeftValue *replacement) {
  if (value == replacement) return;
  while (value->first_use) weft_use_set(value->first_use, replacement);
}

WeftValue *weft_value_placeholder(const WeftType *type) {
  WeftArgument *argument = WEFT_NEW(weft_context_arena(type->context), WeftArgument);
  argument->value = (WeftValue){.type = type, .is_argument = true};
  return &argument->value;
}

WeftValue *weft_block_add_argument(WeftBlock *block, const WeftType *type, WeftLoc loc) {
  context_note_change(type->context);
  if (block->num_arguments == block->argument_capacity) {
    size_t capacity = block->argument_capacity;
    block->arguments = weft_array_grow(weft_context_arena(type->context), block->arguments,
                                       sizeof(WeftValue *), &capacity, capacity + 1);
    block->argument_capacity = (uint32_t)capacity;
  }
  WeftArgument *argument = (WeftArgument *)weft_value_placeholder(type);
  argument->value.index = block->num_arguments;
  argument->block = block;
  argument->loc = loc;
  return block->arguments[block->num_arguments++] = &argument->value;
}

void weft_block_erase_argument(WeftBlock *block, size_t index) {
  const WeftValue *erased = weft_block_argument(block, index);
  assert(!weft_value_has_uses(erased));
  context_note_change(erased->type->context);
  for (block->num_arguments--; index < block->num_arguments; index++) {
    block->arguments[index] = block->arguments[index + 1];
    block->arguments[index]->index--;
  }
}

void weft_block_keep_arguments(WeftBlock *block, const bool *kept) {
  WeftValues all = weft_block_arguments(block);
  block->num_arguments = 0;
  for (size_t i = 0; i < all.count; i++) {
    WeftValue *argument = all.items[i];
    if (kept[i]) {
      argument->index = block->num_arguments;
      block->arguments[block->num_arguments++] = argument;
    } else {
      assert(!weft_value_has_uses(argument));
      context_note_change(argument->type->context);
    }
  }
}
