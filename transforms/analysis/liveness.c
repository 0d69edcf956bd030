#include "analysis/liveness.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>

bool value_is_tensor(const WeftValue *value) {
  return weft_type_is_tensor(weft_coll_payload(value->type));
}

bool value_is_memory(const WeftValue *value) {
  return weft_type_is_memref(weft_coll_payload(value->type));
}

bool op_has_tensors(const WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op))
    if (value_is_tensor(use->value)) return true;
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (value_is_tensor(result)) return true;
  return false;
}

// Aliases

static Memory *find(Memory *memory) {
  while (memory->merged) {
    if (memory->merged->merged) memory->merged = memory->merged->merged;
    memory = memory->merged;
  }
  return memory;
}

static Memory *memory_of(const Liveness *l, const WeftValue *memref) {
  Alias *alias = weft_map_get(&l->aliases, memref);
  return alias->memory = find(alias->memory);
}

// The memory of `kept` takes in that of `other`.
static Memory *merge(const Liveness *l, const WeftValue *kept, const WeftValue *other) {
  Memory *memory = memory_of(l, kept), *merged = memory_of(l, other);
  if (merged != memory) merged->merged = memory;
  memory->is_untracked |= merged->is_untracked;
  return memory;
}

static Alias *add_root(Liveness *l, WeftValue *memref) {
  WeftArena *arena = l->geometry.arena;
  Alias *alias = WEFT_NEW(arena, Alias);
  Life life = {weft_value_block(memref), {arena}};
  *alias = (Alias){WEFT_NEW(arena, Memory), memref};
  *alias->memory = (Memory){memref, life, life};
  if (weft_type_is_memref(memref->type)) alias->layout = layout_of_memref(&l->geometry, memref);
  weft_map_put(&l->aliases, memref, alias);
  return alias;
}

static void add_view(Liveness *l, WeftOp *op) {
  const Geometry *g = &l->geometry;
  WeftValue *source = weft_op_operand(op, 0), *view = weft_op_result(op, 0);
  Alias *alias = add_root(l, view);
  merge(l, source, view);
  // Offsets in elements of different widths need not add up, so such a view stays a root.
  if (weft_type_element_bytes(view->type->element) !=
      weft_type_element_bytes(source->type->element))
    return;
  const Alias *whole = liveness_alias(l, source);
  WeftMixed offset = weft_op_mixed(g->arena, op, WEFT_VIEW_OFFSET).items[0];
  const WeftSize *start = weft_size_of_mixed(g->sizes, offset);
  alias->root = whole->root;
  alias->layout =
      layout_shifted(g, alias->layout, weft_size_add(g->sizes, whole->layout->offset, start));
}

static bool calls_custom_op(const WeftOp *op) {
  return weft_op_is(op, &weft_hop_call_op) || weft_op_is(op, &weft_hop_auto_functionalized_v2_op);
}

static void add_result(Liveness *l, WeftOp *op, WeftValue *result) {
  add_root(l, result);
  if (calls_custom_op(op) || weft_op_has_flows(op)) return;
  WEFT_FOR_EACH (use, weft_op_operands(op))
    if (value_is_memory(use->value)) merge(l, use->value, result)->is_untracked = true;
}

static void add_arguments(Liveness *l, const WeftBlock *block) {
  WEFT_FOR_EACH (argument, weft_block_arguments(block))
    if (value_is_memory(*argument)) add_root(l, *argument);
}

bool block_is_program_entry(const WeftBlock *block) {
  const WeftOp *function = weft_block_parent(block);
  return !block->prev && weft_op_is(function, &weft_func_func_op) &&
         weft_symbol_is_public(function);
}

static void merge_arguments(Liveness *l, const WeftBlock *body) {
  WeftValue *first = NULL;
  WEFT_FOR_EACH (argument, weft_block_arguments(body))
    if (value_is_memory(*argument)) merge(l, first = first ? first : *argument, *argument);
}

static void find_expendable(Liveness *l, const WeftBlock *body) {
  WEFT_FOR_EACH (argument, weft_block_arguments(body)) {
    if (!weft_type_is_memref((*argument)->type)) continue;
    Memory *memory = memory_of(l, *argument);
    memory->is_expendable = !memory->is_untracked &&
                            weft_func_arg_is_expendable(l->timeline.function, (*argument)->index);
  }
}

static void merge_flows(Liveness *l, const WeftOp *op) {
  WeftFlows flows = weft_op_flows(l->geometry.arena, op);
  WEFT_FOR_EACH (flow, flows)
    if (value_is_memory(flow->target))
      merge(l, flow->source->value, flow->target)->is_untracked = true;
}

static void find_aliases(Liveness *l) {
  WEFT_FOR_EACH (it, l->timeline.points) {
    WeftOp *op = (*it)->op;
    if (!op->prev) add_arguments(l, op->block);
    if (weft_op_is(op, &weft_nd_view_op)) {
      add_view(l, op);
      continue;
    }
    WEFT_FOR_EACH (result, weft_op_results(op))
      if (value_is_memory(result)) add_result(l, op, result);
  }
  WEFT_FOR_EACH (it, l->timeline.points)
    if (weft_op_has_flows((*it)->op)) merge_flows(l, (*it)->op);
  const WeftBlock *body = weft_op_body(l->timeline.function, 0);
  (block_is_program_entry(body) ? find_expendable : merge_arguments)(l, body);
}

// Accesses

static void access_memory(Liveness *l, const Point *point, WeftValue *memref, unsigned kinds) {
  Memory *memory = memory_of(l, memref);
  Access access = {point, memref, .kinds = kinds & (WEFT_READ | WEFT_WRITE)};
  life_add(&memory->life, access);
  memory->is_exposed |= calls_custom_op(point->op);
  if (!(kinds & WEFT_WRITE) || !weft_type_is_memref(memref->type)) return;
  memory->is_written = true;
  life_add(&memory->writes, access);
  life_add(&l->writes, access);
}

static void access_operands(Liveness *l, const Point *point, unsigned kinds) {
  WEFT_FOR_EACH (use, weft_op_operands(point->op))
    if (value_is_memory(use->value)) access_memory(l, point, use->value, kinds);
}

static void read_arguments(Liveness *l, const Point *point, bool expendable_too) {
  WEFT_FOR_EACH (argument, weft_block_arguments(weft_op_body(l->timeline.function, 0)))
    if (value_is_memory(*argument) && (expendable_too || !memory_of(l, *argument)->is_expendable))
      access_memory(l, point, *argument, WEFT_READ);
}

static void add_effects(Liveness *l, const Point *point) {
  WeftOp *op = point->op;
  // A collective that the caller started may still be reading any argument.
  if (weft_op_is(op, &weft_coll_wait_tensor_op) && weft_op_operand(op, 0)->is_argument)
    read_arguments(l, point, true);
  if (weft_op_has_trait(op, WEFT_PURE) || weft_op_has_flows(op)) return;
  WeftEffects effects = weft_op_effects(l->geometry.arena, op);
  unsigned anywhere = 0;
  WEFT_FOR_EACH (effect, effects) {
    unsigned kinds = effect->kinds & (WEFT_READ | WEFT_WRITE);
    if (!effect->value)
      anywhere |= kinds;
    else if (kinds && weft_value_op(effect->value) != op && liveness_alias(l, effect->value))
      access_memory(l, point, effect->value, kinds);
  }
  // Custom ops say what they do to each operand, whatever else they may touch.
  if (anywhere && !calls_custom_op(op)) access_operands(l, point, anywhere);
}

static void add_exit(Liveness *l, const Point *exit) {
  WEFT_FOR_EACH (use, weft_op_operands(exit->op))
    if (value_is_memory(use->value)) memory_of(l, use->value)->is_returned = true;
  access_operands(l, exit, WEFT_READ);
  read_arguments(l, exit, false);
}

static void trust_written_arguments(Liveness *l, const WeftBlock *body) {
  WEFT_FOR_EACH (argument, weft_block_arguments(body)) {
    Alias *alias = weft_map_get(&l->aliases, *argument);
    if (alias && alias->layout && alias->memory->is_written && !layout_is_static(alias->layout))
      alias->layout = layout_as_distinct(&l->geometry, alias->layout);
  }
}

static void add_value(Liveness *l, WeftValue *value) {
  if (value_is_memory(value)) memory_of(l, value);
  if (!value_is_tensor(value)) return;
  Tensor *tensor = WEFT_NEW(l->geometry.arena, Tensor);
  *tensor = (Tensor){{weft_value_block(value), {l->geometry.arena}},
                     timeline_birth(&l->timeline, value),
                     {l->geometry.arena}};
  weft_map_put(&l->tensors, value, tensor);
}

static bool can_be_early(const Liveness *l, const Point *point, const Tensor *whole) {
  WeftOp *op = point->op;
  if (!weft_op_is(op, &weft_nd_slice_op) || !layout_can_view(op)) return false;
  bool is_static = op->num_operands == 1 && weft_type_is_static(weft_op_operand_type(op, 0));
  if (is_static) return true;
  for (size_t i = 1; i < op->num_operands; i++)
    if (!weft_size_is_available(weft_size_of_index(l->geometry.sizes, weft_op_operand(op, i)),
                                whole->birth->op))
      return false;
  // An assertion in between may be what keeps the slice in bounds.
  return point->guards == whole->birth->guards && point->parent == whole->birth->parent;
}

static void add_early_slice(Liveness *l, Tensor *whole, WeftValue *value) {
  Tensor *slice = weft_map_get(&l->tensors, value);
  slice->is_early_slice = true;
  slice->birth = whole->birth;
  slice->life.block = whole->life.block;
  WEFT_PUSH(&whole->early_slices, value);
}

static void add_uses(Liveness *l, const Point *point) {
  if (weft_op_is(point->op, &weft_nd_dim_op)) return;
  WEFT_FOR_EACH (use, weft_op_operands(point->op)) {
    if (!value_is_tensor(use->value)) continue;
    Tensor *tensor = weft_map_get(&l->tensors, use->value);
    if (can_be_early(l, point, tensor))
      add_early_slice(l, tensor, weft_op_result(point->op, 0));
    else
      life_add(&tensor->life, (Access){point, use->value, use, WEFT_READ});
  }
}

static void find_accesses(Liveness *l) {
  WEFT_FOR_EACH (it, l->timeline.points) {
    const Point *point = *it;
    if (!point->op->prev)
      WEFT_FOR_EACH (argument, weft_block_arguments(point->op->block)) add_value(l, *argument);
    WEFT_FOR_EACH (result, weft_op_results(point->op)) add_value(l, result);
    add_uses(l, point);
    if (point->op->next)
      add_effects(l, point);
    else if (!point->parent)
      add_exit(l, point);
  }
}

Liveness *liveness_create(WeftArena *arena, WeftOp *function) {
  Liveness *l = WEFT_NEW(arena, Liveness);
  *l = (Liveness){
      .timeline = timeline_create(arena, function), .aliases = {arena}, .tensors = {arena}};
  if (l->timeline.obstacle) return l;
  l->geometry = (Geometry){arena, weft_sizes_create(arena, function)};
  l->writes = (Life){weft_op_body(function, 0), {arena}};
  find_aliases(l);
  find_accesses(l);
  if (block_is_program_entry(l->writes.block)) trust_written_arguments(l, l->writes.block);
  return l;
}
