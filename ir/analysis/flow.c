#include "core/rules.h"

#include <weft/diagnostics.h>
#include <weft/flow.h>
#include <weft/symbols.h>
#include <weft/text.h>

// One way for control to pass: a WeftFlowDef, applied to one source op and one target.
typedef struct {
  WeftOp *op;
  WeftOp *source;   // `op`, or a terminator in it
  WeftBlock *entry; // that control enters, or NULL if it leaves `op`
  WeftFlowDef def;
} Passage;

typedef WeftStatus PassageFn(const Passage *passage, void *user);

// The regions that one end of a WeftFlowDef stands for.
static Segment regions_of(const WeftOp *op, unsigned end) {
  size_t field = end - WEFT_REGION(0);
  bool variadic = weft_op_def(op)->regions[field].flags & WEFT_VARIADIC;
  return (Segment){field, variadic ? op->num_regions - field : 1};
}

static WeftStatus visit_targets(Passage passage, PassageFn *visit, void *user) {
  if (passage.def.to == WEFT_PARENT) return visit(&passage, user);
  Segment regions = regions_of(passage.op, passage.def.to);
  for (size_t i = 0; i < regions.count; i++)
    if ((passage.entry = weft_op_body(passage.op, regions.start + i)))
      WEFT_TRY(visit(&passage, user));
  return WEFT_OK;
}

static WeftStatus visit_sources(Passage passage, PassageFn *visit, void *user) {
  if (passage.def.from == WEFT_PARENT) return visit_targets(passage, visit, user);
  Segment regions = regions_of(passage.op, passage.def.from);
  for (size_t i = 0; i < regions.count; i++) {
    WEFT_FOR_BLOCKS (block, weft_op_region(passage.op, regions.start + i)) {
      passage.source = weft_block_terminator(block);
      if (passage.source && !passage.source->num_successors)
        WEFT_TRY(visit_targets(passage, visit, user));
    }
  }
  return WEFT_OK;
}

static WeftStatus visit_passages(const WeftOp *op, PassageFn *visit, void *user) {
  WEFT_FOR_EACH (def, op->info->rules->flows)
    WEFT_TRY(visit_sources((Passage){(WeftOp *)op, (WeftOp *)op, NULL, *def}, visit, user));
  return WEFT_OK;
}

static size_t past(size_t count, size_t skipped) { return count > skipped ? count - skipped : 0; }

static size_t count_sources(const Passage *passage) {
  return past(passage->source->num_operands, passage->def.skipped_sources);
}

static size_t count_targets(const Passage *passage) {
  size_t all = passage->entry ? passage->entry->num_arguments : passage->op->num_results;
  return past(all, passage->def.skipped_targets);
}

static WeftFlow nth_flow(const Passage *passage, size_t index) {
  size_t target = index + passage->def.skipped_targets;
  return (WeftFlow){&passage->source->operands[index + passage->def.skipped_sources],
                    passage->entry ? weft_block_argument(passage->entry, target)
                                   : weft_op_result(passage->op, target)};
}

static const char *describe(const Passage *passage) {
  WeftArena *arena = weft_context_arena(weft_op_context(passage->op));
  const char *from = "its operands", *to = "its results";
  if (passage->source != passage->op)
    from =
        weft_arena_printf(arena, "region #%zu", weft_region_index(passage->source->block->region));
  if (passage->entry)
    to = weft_arena_printf(arena, "region #%zu", weft_region_index(passage->entry->region));
  return weft_arena_printf(arena, "from %s to %s", from, to);
}

static WeftStatus verify_passage(const Passage *passage, WEFT_UNUSED void *user) {
  size_t sources = count_sources(passage), targets = count_targets(passage);
  if (passage->entry && !passage->entry->num_arguments && passage->source == passage->op)
    return WEFT_OK;
  if (sources != targets)
    return weft_op_error(passage->op, "passes %zu values %s, where %zu are expected", sources,
                         describe(passage), targets);
  for (size_t i = 0; i < targets; i++) {
    WeftFlow flow = nth_flow(passage, i);
    if (flow.source->value->type != flow.target->type)
      return weft_op_error(passage->op, "passes %s as value #%zu %s, where %s is expected",
                           weft_type_text(flow.source->value->type), i, describe(passage),
                           weft_type_text(flow.target->type));
  }
  return WEFT_OK;
}

WeftStatus verify_op_flows(WeftOp *op) { return visit_passages(op, verify_passage, NULL); }

bool weft_op_has_flows(const WeftOp *op) { return op->info->rules->flows.count != 0; }

// Collects all flows, or only those of one source or one target.
typedef struct {
  WEFT_ARRAY(WeftFlow) flows;
  const WeftUse *source;
  const WeftValue *target;
} Collector;

static WeftStatus collect(const Passage *passage, void *user) {
  Collector *collector = user;
  size_t first = 0, end = WEFT_MIN(count_sources(passage), count_targets(passage));
  if (collector->source)
    first = past(weft_use_index(collector->source), passage->def.skipped_sources);
  if (collector->target) first = past(collector->target->index, passage->def.skipped_targets);
  if (collector->source || collector->target) end = WEFT_MIN(end, first + 1);
  for (size_t i = first; i < end; i++) {
    WeftFlow flow = nth_flow(passage, i);
    if (collector->source && flow.source != collector->source) continue;
    if (collector->target && flow.target != collector->target) continue;
    WEFT_PUSH(&collector->flows, flow);
  }
  return WEFT_OK;
}

static WeftFlows collect_flows(const WeftOp *op, Collector collector) {
  if (op) visit_passages(op, collect, &collector);
  return (WeftFlows){collector.flows.items, collector.flows.count};
}

WeftFlows weft_op_flows(WeftArena *arena, const WeftOp *op) {
  return collect_flows(op, (Collector){{arena}});
}

WeftUseList weft_value_sources(WeftArena *arena, const WeftValue *value) {
  const WeftOp *op =
      value->is_argument ? weft_block_parent(weft_value_block(value)) : weft_value_op(value);
  WeftFlows flows = collect_flows(op, (Collector){{arena}, .target = value});
  WeftUse **sources = WEFT_NEW_ARRAY(arena, WeftUse *, flows.count);
  for (size_t i = 0; i < flows.count; i++) sources[i] = flows.items[i].source;
  return (WeftUseList){sources, flows.count};
}

WeftValues weft_use_targets(WeftArena *arena, const WeftUse *use) {
  const WeftOp *op =
      weft_op_has_trait(use->user, WEFT_TERMINATOR) ? weft_op_parent(use->user) : use->user;
  WeftFlows flows = collect_flows(op, (Collector){{arena}, .source = use});
  WeftValue **targets = WEFT_NEW_ARRAY(arena, WeftValue *, flows.count);
  for (size_t i = 0; i < flows.count; i++) targets[i] = flows.items[i].target;
  return (WeftValues){targets, flows.count};
}

static unsigned flow_end(const WeftRegion *region) {
  return WEFT_REGION(WEFT_MIN(weft_region_index(region), region->op->info->region_count - 1u));
}

bool weft_region_may_follow(const WeftRegion *from, const WeftRegion *to) {
  if (!weft_op_has_flows(from->op)) return true;
  unsigned reached = 0, start = 1u << flow_end(from);
  for (size_t round = 0; round < WEFT_MAX_REGIONS; round++)
    WEFT_FOR_EACH (def, from->op->info->rules->flows)
      if (def->to != WEFT_PARENT && (reached | start) >> def->from & 1) reached |= 1u << def->to;
  return reached >> flow_end(to) & 1;
}

const WeftInterface weft_branch_interface = {.name = "branch"};

const WeftUses *weft_op_successor_operands(WeftArena *arena, const WeftOp *op) {
  WeftUses *operands = WEFT_NEW_ARRAY(arena, WeftUses, op->num_successors);
  const WeftBranchMethods *methods = weft_op_interface(op, &weft_branch_interface);
  if (methods) {
    methods->successor_operands(op, operands);
    return operands;
  }
  for (size_t i = 0; i < op->num_successors; i++) {
    FieldRef field =
        op->info->rules->successor_operands[WEFT_MIN(i, op->info->successor_count - 1u)];
    if (field.sort == NO_FIELD) return NULL;
    operands[i] = weft_op_operand_group(op, field.index);
  }
  return operands;
}

const WeftInterface weft_call_interface = {.name = "call"};

WeftOp *weft_call_callee(const WeftOp *op) {
  const WeftCallMethods *methods = weft_op_interface(op, &weft_call_interface);
  return methods ? weft_symbol_lookup(op, weft_op_attr(op, methods->callee)) : NULL;
}

WeftUses weft_call_arguments(const WeftOp *call) {
  const WeftCallMethods *methods = weft_op_interface(call, &weft_call_interface);
  return weft_op_operand_group(call, methods->arguments);
}
