// Building a kernel.fused for each group, and erasing the ops that they replace.
#include "fusion.h"
#include "schedule/cost.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_OUTPUTS = 400 };

typedef WEFT_ARRAY(WeftValue *) Values;

// A result of a kernel stands for a root's value: in one use of it, or else in all that are left.
typedef struct {
  WeftValue *value;
  WeftUse *use;
} Output;

typedef WEFT_ARRAY(Output) Outputs;

typedef struct {
  const Fusion *f;
  Group *group;
  Items members;
  WeftMap seen;  // the members
  WeftMap inner; // for each value outside, the one in the body
  Values inputs;
  Outputs outputs;
  WeftBuilder body;
} Outline;

static void collect(Outline *o, Item *item) {
  if (!weft_map_add(&o->seen, item)) return;
  WEFT_PUSH(&o->members, item);
  WEFT_FOR_EACH (use, weft_op_operands(item->op)) {
    Item *source = fusion_producer(o->f, use->value);
    if (source && fusion_is_inlined(o->f, use)) collect(o, source);
  }
}

static int in_block_order(const void *a, const void *b) {
  size_t first = (*(Item *const *)a)->index, second = (*(Item *const *)b)->index;
  return (first > second) - (first < second);
}

static WeftValue *add_input(Outline *o, WeftValue *value) {
  WEFT_PUSH(&o->inputs, value);
  return weft_block_add_argument(o->body.block, value->type, weft_value_loc(value));
}

static WeftValue *import(Outline *o, const WeftUse *use) {
  WeftValue *value = use->value;
  if (weft_map_has(&o->inner, value)) return weft_map_get(&o->inner, value);
  bool is_literal = weft_value_constant(value) &&
                    (!weft_type_is_tensor(value->type) || fusion_is_inlined(o->f, use));
  WeftValue *inner = is_literal
                         ? weft_op_result(weft_build_clone(&o->body, weft_value_op(value), NULL), 0)
                         : add_input(o, value);
  weft_map_put(&o->inner, value, inner);
  return inner;
}

// A value that must end up in several memrefs is stored in each, which spares the copies.
static void add_outputs(Outline *o, const Item *item, WeftValue *value) {
  bool is_taken = false, can_repeat = fusion_kind_of(o->f, item) <= GROUP_REDUCE;
  WEFT_FOR_USES (use, value) {
    if (!can_repeat || !fusion_fixes_place(use) || o->outputs.count > MAX_OUTPUTS) continue;
    if (is_taken) WEFT_PUSH(&o->outputs, (Output){value, use});
    is_taken = true;
  }
  WEFT_PUSH(&o->outputs, (Output){value});
}

static void clone_member(Outline *o, const Item *item) {
  WeftArena *arena = o->f->arena;
  WeftValue **operands = WEFT_NEW_ARRAY(arena, WeftValue *, item->op->num_operands);
  for (size_t i = 0; i < item->op->num_operands; i++) {
    const WeftUse *use = item->op->operands + i;
    bool is_base = item->role == ROLE_IN_PLACE && i == 0;
    operands[i] = is_base ? add_input(o, use->value) : import(o, use);
  }
  WeftOp *clone = weft_build_clone(&o->body, item->op, NULL);
  for (size_t i = 0; i < clone->num_operands; i++) weft_op_set_operand(clone, i, operands[i]);
  for (size_t i = 0; i < clone->num_results; i++) {
    weft_map_put(&o->inner, weft_op_result(item->op, i), weft_op_result(clone, i));
    if (item->escapes && item->group == o->group) add_outputs(o, item, weft_op_result(item->op, i));
  }
}

static void sum_costs(const Outline *o, WeftOp *fused) {
  double total = 0;
  bool is_stated = false;
  WEFT_FOR_EACH (member, o->members) {
    double cost = cost_stated((*member)->op);
    if (isnan(cost)) continue;
    total += cost;
    is_stated = true;
  }
  if (is_stated) cost_state(fused, total);
}

static Outputs build_kernel(const Fusion *f, Group *group) {
  WeftArena *arena = f->arena;
  Outline o = {f, group, {arena}, {arena}, {arena}, {arena}, {arena}};
  WEFT_FOR_EACH (root, group->roots) collect(&o, *root);
  qsort(o.members.items, o.members.count, sizeof(Item *), in_block_order);
  WeftLoc loc = WEFT_LAST(&o.members)->op->loc;
  o.body = (WeftBuilder){f->ctx, weft_block_create(f->ctx), .loc = loc};
  WEFT_FOR_EACH (member, o.members) clone_member(&o, *member);

  Values yielded = {arena};
  WEFT_FOR_EACH (output, o.outputs) WEFT_PUSH(&yielded, weft_map_value(&o.inner, output->value));
  WeftValues results = {yielded.items, yielded.count};
  WEFT_BUILD(&o.body, weft_kernel_yield_op, .operands = results);

  size_t next = group->place.index + 1;
  WeftBuilder b = {f->ctx, f->block, next < f->count ? f->items[next].op : NULL, loc};
  group->op = WEFT_BUILD(&b, weft_kernel_fused_op, .types = weft_values_types(arena, results),
                         .groups = {[WEFT_FUSED_INPUTS] = {o.inputs.items, o.inputs.count}});
  weft_region_insert(weft_op_region(group->op, 0), NULL, o.body.block);
  sum_costs(&o, group->op);
  return o.outputs;
}

// The group that `item` is the first of, so that a walk over the items meets each group once.
static const Group *group_led_by(const Item *item) {
  return item->group && item->group->roots.items[0] == item ? item->group : NULL;
}

static void mark_escapes(const Fusion *f) {
  for (Item *item = f->items; item != f->items + f->count; item++) {
    item->escapes |= item->needs_memory;
    if (!group_led_by(item)) continue;
    WEFT_FOR_EACH (link, item->group->links)
      link->from->escapes |= link->carries_data && link->from->group != item->group;
  }
}

static void add_edges(const Group *group) {
  WEFT_FOR_EACH (link, group->links)
    if (link->is_edge && link->from->group != group)
      weft_edge_add(link->from->group->op, group->op);
}

static void redirect_uses(Outputs outputs, const WeftOp *kernel) {
  for (size_t i = 0; i < outputs.count; i++) {
    if (outputs.items[i].use)
      weft_use_set(outputs.items[i].use, weft_op_result(kernel, i));
    else
      weft_value_replace_uses(outputs.items[i].value, weft_op_result(kernel, i));
  }
}

size_t fusion_outline(Fusion *f) {
  mark_escapes(f);
  Groups kernels = fusion_kernels_in_order(f);
  Outputs *replaced = WEFT_NEW_ARRAY(f->arena, Outputs, kernels.count);
  for (size_t i = 0; i < kernels.count; i++) replaced[i] = build_kernel(f, kernels.items[i]);
  for (size_t i = 0; i < kernels.count; i++) redirect_uses(replaced[i], kernels.items[i]->op);
  for (const Item *item = f->items + f->count; item-- != f->items;) {
    if (group_led_by(item)) add_edges(item->group);
    if (item->stays) continue;
    weft_op_drop_edges(item->op);
    weft_op_erase(item->op);
  }
  return kernels.count;
}
