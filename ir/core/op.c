// Creating ops, and their operands, results, attributes and successors.
#include "core/context.h"
#include "core/rules.h"

#include <weft/symbols.h>

static void link_use(WeftUse *use, WeftValue *value) {
  use->value = value;
  if (!value) return;
  use->next = value->first_use;
  use->link = &value->first_use;
  if (use->next) use->next->link = &use->next;
  value->first_use = use;
}

static void unlink_use(WeftUse *use) {
  if (!use->value) return;
  *use->link = use->next;
  if (use->next) use->next->link = use->link;
}

void weft_use_set(WeftUse *use, WeftValue *value) {
  context_note_change(weft_op_context(use->user));
  unlink_use(use);
  link_use(use, value);
}

void weft_op_set_operand(WeftOp *op, size_t index, WeftValue *value) {
  assert(index < op->num_operands);
  weft_use_set(&op->operands[index], value);
}

void weft_op_set_successor(WeftOp *op, size_t index, WeftBlock *target) {
  context_note_change(weft_op_context(op));
  WeftJump *jump = &weft_op_jumps(op)[index];
  if (jump->target) {
    *jump->link = jump->next;
    if (jump->next) jump->next->link = jump->link;
  }
  *jump = (WeftJump){target, op};
  if (!target) return;
  jump->next = target->first_jump;
  jump->link = &target->first_jump;
  if (jump->next) jump->next->link = &jump->next;
  target->first_jump = jump;
}

void layout_fill_ends(WeftFieldLayout layout, const WeftValueField *fields, const uint32_t *sizes,
                      size_t total, uint32_t *ends) {
  size_t fixed = layout.count - layout.variable_count, spare = total > fixed ? total - fixed : 0;
  uint64_t end = 0;
  for (size_t i = 0; i < layout.count; i++) {
    end += sizes                        ? sizes[i]
           : i == layout.first_variable ? spare
                                        : !field_is_variable(fields[i].flags);
    ends[i] = (uint32_t)WEFT_MIN(end, UINT32_MAX);
  }
}

bool layout_admits(WeftFieldLayout layout, const WeftValueField *fields, const uint32_t *ends,
                   size_t total) {
  if (!layout.variable_count) return total == layout.count;
  if (layout.variable_count == 1)
    return total + 1 >= layout.count &&
           (total <= layout.count || fields[layout.first_variable].flags & WEFT_VARIADIC);
  for (size_t i = 0; i < layout.count; i++) {
    size_t size = ends[i] - (i ? ends[i - 1] : 0);
    if (size > 1 ? !(fields[i].flags & WEFT_VARIADIC)
                 : !size && !field_is_variable(fields[i].flags))
      return false;
  }
  return ends[layout.count - 1] == total;
}

static WeftUse *add_operands(WeftOp *op, WeftUse *use, WeftValues values) {
  for (size_t i = 0; i < values.count; i++, use++) {
    use->user = op;
    link_use(use, values.items[i]);
  }
  return use;
}

static size_t count_operands(const WeftOpInfo *info, const WeftOpSpec *spec) {
  size_t count = spec->operands.count;
  if (count) return count;
  for (size_t i = 0; i < info->operands.count; i++) count += spec->groups[i].count;
  return count;
}

static void init_operands(WeftOp *op, const WeftOpSpec *spec) {
  WeftFieldLayout layout = op->info->operands;
  const uint32_t *sizes = spec->operand_sizes;
  uint32_t group_sizes[WEFT_MAX_OPERANDS];
  WeftUse *next = add_operands(op, op->operands, spec->operands);
  if (!spec->operands.count && op->num_operands) {
    for (size_t i = 0; i < layout.count; i++) {
      next = add_operands(op, next, spec->groups[i]);
      group_sizes[i] = (uint32_t)spec->groups[i].count;
    }
    sizes = group_sizes;
  }
  if (layout_recorded_ends(layout))
    layout_fill_ends(layout, op->info->def->operands, sizes, op->num_operands, op_operand_ends(op));
}

static void init_results(WeftOp *op, const WeftOpSpec *spec) {
  const WeftType *const *types = spec->type ? &spec->type : spec->types.items;
  for (uint32_t i = 0; i < op->num_results; i++)
    *weft_op_result(op, i) = (WeftValue){.type = types[i], .index = i};
  if (layout_recorded_ends(op->info->results))
    layout_fill_ends(op->info->results, op->info->def->results, spec->result_sizes, op->num_results,
                     op_result_ends(op));
}

static WeftOp *allocate_op(const WeftOpInfo *info, const WeftOpSpec *spec) {
  size_t results = spec->type ? 1 : spec->types.count, operands = count_operands(info, spec);
  size_t ends = layout_recorded_ends(info->operands) + layout_recorded_ends(info->results);
  size_t head = sizeof(WeftOp) + results * sizeof(WeftValue) +
                info->attr_count * sizeof(WeftAttr *) + spec->num_regions * sizeof(WeftRegion) +
                spec->successors.count * sizeof(WeftJump) + (ends + ends % 2) * sizeof(uint32_t);
  WeftOp *op =
      weft_arena_alloc(&context_worker(info->context)->arena, head + operands * sizeof(WeftUse));
  *op = (WeftOp){.info = info,
                 .operands = (WeftUse *)((char *)op + head),
                 .num_operands = (uint32_t)operands,
                 .num_results = (uint32_t)results,
                 .num_successors = (uint32_t)spec->successors.count,
                 .num_regions = (uint32_t)spec->num_regions};
  return op;
}

static const WeftAttr *unless_empty(const WeftAttr *dict) {
  return dict && dict->dict.count ? dict : NULL;
}

WeftOp *weft_op_create(const WeftOpInfo *info, WeftLoc loc, const WeftOpSpec *spec) {
  WeftOp *op = allocate_op(info, spec);
  op->loc = loc;
  op->extra_attrs = unless_empty(spec->extra_attrs);
  init_results(op, spec);
  const WeftAttr **attrs = (const WeftAttr **)weft_op_attrs(op);
  for (size_t i = 0; i < info->attr_count; i++)
    attrs[i] = spec->attrs[i] ? spec->attrs[i] : info->attr_defaults[i];
  for (size_t i = 0; i < op->num_regions; i++) *weft_op_region(op, i) = (WeftRegion){op};
  for (size_t i = 0; i < op->num_successors; i++) {
    weft_op_jumps(op)[i].target = NULL;
    weft_op_set_successor(op, i, spec->successors.items[i]);
  }
  init_operands(op, spec);
  // Reading first keeps the cache line shared among threads.
  if (!__atomic_load_n(&info->rules->was_created, __ATOMIC_RELAXED))
    __atomic_store_n(&info->rules->was_created, true, __ATOMIC_RELAXED);
  return op;
}

WeftUses weft_op_operand_group(const WeftOp *op, unsigned field) {
  Segment segment =
      layout_segment(op->info->operands, op_operand_ends(op), op->num_operands, field);
  return (WeftUses){op->operands + segment.start, segment.count};
}

WeftResults weft_op_result_group(const WeftOp *op, unsigned field) {
  Segment segment = layout_segment(op->info->results, op_result_ends(op), op->num_results, field);
  return (WeftResults){weft_op_results(op).items + segment.start, segment.count};
}

WeftValue *weft_op_field_operand(const WeftOp *op, unsigned field) {
  WeftUses group = weft_op_operand_group(op, field);
  return group.count ? group.items->value : NULL;
}

static WeftUse *move_operands(WeftUse *to, const WeftUse *from, const WeftUse *end) {
  for (; from < end; from++, to++) {
    to->user = from->user;
    link_use(to, from->value);
  }
  return to;
}

void weft_op_set_operand_group(WeftOp *op, unsigned field, WeftValues values) {
  WeftUses old = weft_op_operands(op), group = weft_op_operand_group(op, field);
  size_t count = old.count - group.count + values.count;
  WeftUse *operands = WEFT_NEW_ARRAY(weft_context_arena(weft_op_context(op)), WeftUse, count);
  context_note_change(weft_op_context(op));
  WEFT_FOR_EACH (use, old) unlink_use(use);
  WeftUse *next = add_operands(op, move_operands(operands, old.items, group.items), values);
  move_operands(next, group.items + group.count, old.items + old.count);
  op->operands = operands;
  op->num_operands = (uint32_t)count;
  for (size_t i = field; i < layout_recorded_ends(op->info->operands); i++)
    op_operand_ends(op)[i] += (uint32_t)(values.count - group.count);
}

bool weft_op_has_uses(const WeftOp *op) {
  for (size_t i = 0; i < op->num_results; i++)
    if (weft_op_result(op, i)->first_use) return true;
  return false;
}

// Any attribute may be the op's name as a symbol.
static void store_attr(WeftOp *op, const WeftAttr **slot, const WeftAttr *value) {
  context_note_change(weft_op_context(op));
  const WeftAttr *old_name = weft_symbol_attr(op);
  *slot = value;
  if (!op->block || weft_symbol_attr(op) == old_name) return;
  symbols_remove(op, old_name);
  symbols_add(op);
}

void weft_op_set_attr(WeftOp *op, unsigned field, const WeftAttr *value) {
  assert(field < op->info->attr_count);
  store_attr(op, (const WeftAttr **)weft_op_attrs(op) + field,
             value ? value : op->info->attr_defaults[field]);
}

void weft_op_set_extra_attrs(WeftOp *op, const WeftAttr *dict) {
  store_attr(op, &op->extra_attrs, unless_empty(dict));
}

static int find_attr_field(const WeftOp *op, const char *name) {
  if (!weft_op_is_registered(op)) return -1;
  for (int i = 0; i < op->info->attr_count; i++)
    if (!strcmp(weft_op_def(op)->attrs[i].name, name)) return i;
  return -1;
}

const WeftAttr *weft_op_find_attr(const WeftOp *op, const char *name) {
  int field = find_attr_field(op, name);
  if (field >= 0) return weft_op_attr(op, field);
  const WeftAttr *attr = weft_attr_dict_find(op->extra_attrs, weft_string(name));
  if (attr || weft_op_is_registered(op)) return attr;
  const WeftAttr *properties = weft_op_attr(op, 0);
  if (!properties || properties->kind != WEFT_ATTR_DICT) return NULL;
  return weft_attr_dict_find(properties, weft_string(name));
}

void weft_op_set_named_attr(WeftOp *op, const char *name, const WeftAttr *value) {
  int field = find_attr_field(op, name);
  if (field >= 0) {
    weft_op_set_attr(op, field, value);
    return;
  }
  const WeftAttr *key = weft_attr_cstring(weft_op_context(op), name);
  weft_op_set_extra_attrs(op, weft_attr_dict_with(op->extra_attrs, key, value));
}
