#include "views.h"

#include <weft/dialect/nd.h>

static bool is_view_encoding(WeftInts view, size_t base_count) {
  if (view.count < VIEW_DETAILS || (uint64_t)view.items[VIEW_BASE] >= base_count) return false;
  size_t details = view.count - VIEW_DETAILS;
  switch (view.items[VIEW_KIND]) {
  case WEFT_HOP_BASE:
  case WEFT_HOP_ALIAS: return details == 0;
  case WEFT_HOP_SLICE: return details == 3 && view.items[VIEW_DETAILS] >= 0;
  case WEFT_HOP_STRIDED: return details % 2 == 1 && details / 2 <= WEFT_MAX_RANK;
  default: return false;
  }
}

static WeftStatus count_dynamic(WeftOp *op, unsigned field, size_t *count) {
  WEFT_FOR_EACH (list, weft_op_attr(op, field)->elements) {
    if (!weft_attr_satisfies(*list, &weft_i64_array))
      return weft_op_error(op, "'%s' must hold arrays of i64", weft_op_def(op)->attrs[field].name);
    WEFT_FOR_EACH (entry, weft_attr_ints_value(*list)) {
      if (*entry < 0 && *entry != WEFT_DYNAMIC)
        return weft_op_error(op, "offsets, sizes and strides must not be negative");
      *count += *entry == WEFT_DYNAMIC;
    }
  }
  return WEFT_OK;
}

WeftStatus hop_verify_encoding(WeftOp *op) {
  WeftAttrs views = weft_op_attr(op, WEFT_AUTO_VIEWS)->elements;
  size_t bases = weft_op_operand_group(op, WEFT_AUTO_BASES).count, dynamic = 0, mutated = 0;
  WEFT_TRY(hop_expect_value_count(op, views.count +
                                          weft_op_operand_group(op, WEFT_AUTO_ARGUMENTS).count));
  WEFT_TRY(count_dynamic(op, WEFT_AUTO_VIEWS, &dynamic));
  WEFT_TRY(count_dynamic(op, WEFT_AUTO_STRIDES, &dynamic));
  for (size_t i = 0; i < weft_hop_parameter_count(op); i++)
    if (weft_hop_parameter(op, i).is_mutated) mutated += weft_hop_parameter(op, i).count;
  if (mutated != views.count || weft_op_attr(op, WEFT_AUTO_STRIDES)->elements.count != bases ||
      weft_op_operand_group(op, WEFT_AUTO_DYNAMIC).count != dynamic)
    return weft_op_error(op, "needs a view for each mutated value, strides for each base, and an "
                             "operand for each of their dynamic entries");
  if (op->num_results < bases) return weft_op_error(op, "needs a result for each base");
  WEFT_FOR_EACH (view, views)
    if (!is_view_encoding(weft_attr_ints_value(*view), bases))
      return weft_op_error(op, "view #%td must be a well-formed view of one of the %zu bases",
                           view - views.items, bases);
  WEFT_FOR_EACH (base, weft_op_ints(op, WEFT_AUTO_ONLY_CLONE))
    if ((uint64_t)*base >= bases) return weft_op_error(op, "'only_clone' must name bases");
  return WEFT_OK;
}

WeftUse *weft_hop_base_of(const WeftValue *value) {
  const WeftOp *op = weft_value_defined_by(value, &weft_hop_auto_functionalized_v2_op);
  if (!op) return NULL;
  WeftUses bases = weft_op_operand_group(op, WEFT_AUTO_BASES);
  size_t first = op->num_results - bases.count;
  return value->index >= first ? &bases.items[value->index - first] : NULL;
}

static WeftHopArgument decode_view(WeftMixedList view) {
  WeftHopArgument argument = {.kind = (WeftHopViewKind)view.items[VIEW_KIND].constant,
                              .base = (size_t)view.items[VIEW_BASE].constant};
  const WeftMixed *details = view.items + VIEW_DETAILS;
  if (argument.kind == WEFT_HOP_SLICE) {
    argument.axis = (size_t)details[0].constant;
    argument.start = details[1];
    argument.end = details[2];
  } else if (argument.kind == WEFT_HOP_STRIDED) {
    size_t rank = (view.count - VIEW_DETAILS) / 2;
    argument.offset = details[0];
    argument.sizes = (WeftMixedList){details + 1, rank};
    argument.strides = (WeftMixedList){details + 1 + rank, rank};
  }
  return argument;
}

WeftAutoFunctionalized weft_hop_decode(WeftArena *arena, const WeftOp *op) {
  const WeftUse *read_only = weft_op_operand_group(op, WEFT_AUTO_ARGUMENTS).items;
  const WeftUse *dynamic = weft_op_operand_group(op, WEFT_AUTO_DYNAMIC).items;
  const WeftAttr *const *view = weft_op_attr(op, WEFT_AUTO_VIEWS)->elements.items;
  HopMutations mutations = hop_mutations(arena, op);
  WeftHopArgument *arguments = WEFT_NEW_ARRAY(arena, WeftHopArgument, mutations.count);
  for (size_t i = 0; i < mutations.count; i++) {
    if (mutations.items[i])
      arguments[i] = decode_view(weft_mixed_join(arena, weft_attr_ints_value(*view++), &dynamic));
    else
      arguments[i].value = read_only++->value;
  }

  WeftUses values = weft_op_operand_group(op, WEFT_AUTO_BASES);
  WeftAttrs strides = weft_op_attr(op, WEFT_AUTO_STRIDES)->elements;
  WeftResults results = {weft_op_results(op).items, op->num_results - values.count};
  WeftHopBase *bases = WEFT_NEW_ARRAY(arena, WeftHopBase, values.count);
  for (size_t i = 0; i < values.count; i++)
    bases[i] = (WeftHopBase){
        .value = values.items[i].value,
        .updated = weft_op_result(op, results.count + i),
        .strides = weft_mixed_join(arena, weft_attr_ints_value(strides.items[i]), &dynamic),
        .is_cloned = !weft_op_attr(op, WEFT_AUTO_ONLY_CLONE),
    };
  WEFT_FOR_EACH (base, weft_op_ints(op, WEFT_AUTO_ONLY_CLONE)) bases[*base].is_cloned = true;
  return (WeftAutoFunctionalized){{arguments, mutations.count}, {bases, values.count}, results};
}

typedef struct {
  WEFT_ARRAY(const WeftAttr *) views;
  size_t read_only;
} ParsedViews;

static int64_t parse_entry_after(WeftParser *p, const char *keyword) {
  weft_parse_literal(p, keyword);
  return weft_parse_mixed_entry(p, WEFT_AUTO_DYNAMIC);
}

static WeftInts parse_list_after(WeftParser *p, const char *keyword) {
  weft_parse_literal(p, keyword);
  return weft_parse_mixed_list(p, WEFT_AUTO_DYNAMIC);
}

static WeftInts parse_view(WeftParser *p) {
  WEFT_ARRAY(int64_t) view = {weft_parser_scratch(p)};
  weft_parse_literal(p, "base");
  WEFT_PUSH(&view, WEFT_HOP_BASE);
  WEFT_PUSH(&view, weft_parse_int(p));
  if (weft_parse_optional(p, "alias")) {
    view.items[VIEW_KIND] = WEFT_HOP_ALIAS;
  } else if (weft_parse_optional(p, "slice")) {
    view.items[VIEW_KIND] = WEFT_HOP_SLICE;
    WEFT_PUSH(&view, weft_parse_int(p));
    WEFT_PUSH(&view, parse_entry_after(p, "from"));
    WEFT_PUSH(&view, parse_entry_after(p, "to"));
  } else if (weft_parse_optional(p, "view")) {
    view.items[VIEW_KIND] = WEFT_HOP_STRIDED;
    WEFT_PUSH(&view, parse_entry_after(p, "offset"));
    WeftInts sizes = parse_list_after(p, "sizes");
    const char *position = weft_parser_position(p);
    WeftInts strides = parse_list_after(p, "strides");
    if (strides.count != sizes.count)
      weft_parser_fail(p, position, "expected a stride for each size");
    WEFT_FOR_EACH (size, sizes) WEFT_PUSH(&view, *size);
    WEFT_FOR_EACH (stride, strides) WEFT_PUSH(&view, *stride);
  }
  return weft_ints(view.items, view.count);
}

static bool parse_argument(WeftParser *p, void *state) {
  ParsedViews *parsed = state;
  if (weft_parser_at(p, "%")) {
    weft_parse_operand(p, WEFT_AUTO_ARGUMENTS);
    parsed->read_only++;
    return false;
  }
  WEFT_PUSH(&parsed->views, weft_attr_ints(weft_parser_context(p), parse_view(p)));
  return true;
}

void hop_parse_auto_functionalized(WeftParser *p) {
  WeftContext *ctx = weft_parser_context(p);
  ParsedViews parsed = {.views = {weft_parser_scratch(p)}};
  hop_parse_callee(p);
  hop_parse_parameters(p, false, parse_argument, &parsed);
  weft_parser_set_attr(p, WEFT_AUTO_VIEWS,
                       weft_attr_array(ctx, (WeftAttrs){parsed.views.items, parsed.views.count}));

  WEFT_ARRAY(const WeftAttr *) strides = {weft_parser_scratch(p)};
  weft_parse_literal(p, "bases");
  while (weft_parse_item(p, "()", strides.count)) {
    weft_parse_operand(p, WEFT_AUTO_BASES);
    WeftInts list = weft_parser_at(p, "strides") ? parse_list_after(p, "strides") : (WeftInts){0};
    WEFT_PUSH(&strides, weft_attr_ints(ctx, list));
  }
  weft_parser_set_attr(p, WEFT_AUTO_STRIDES,
                       weft_attr_array(ctx, (WeftAttrs){strides.items, strides.count}));

  weft_parse_attr_dict(p);
  WeftTypes types = hop_parse_call_types(p, parsed.read_only + strides.count);
  for (size_t i = 0; i < types.count; i++)
    weft_parser_add_operand_type(p, i < parsed.read_only ? WEFT_AUTO_ARGUMENTS : WEFT_AUTO_BASES,
                                 types.items[i]);
}

static void print_entry_after(WeftPrinter *p, const char *keyword, WeftMixed entry) {
  weft_print(p, keyword);
  weft_print_mixed_entry(p, entry);
}

static void print_list_after(WeftPrinter *p, const char *keyword, WeftMixedList list) {
  weft_print(p, keyword);
  weft_print_mixed_list(p, list);
}

static void print_argument(WeftPrinter *p, const void *arguments, size_t index) {
  const WeftHopArgument *argument = (const WeftHopArgument *)arguments + index;
  if (argument->kind == WEFT_HOP_READ_ONLY) {
    weft_print_value(p, argument->value);
    return;
  }
  print_entry_after(p, "base ", weft_mixed_constant((int64_t)argument->base));
  if (argument->kind == WEFT_HOP_ALIAS) {
    weft_print(p, " alias");
  } else if (argument->kind == WEFT_HOP_SLICE) {
    print_entry_after(p, " slice ", weft_mixed_constant((int64_t)argument->axis));
    print_entry_after(p, " from ", argument->start);
    print_entry_after(p, " to ", argument->end);
  } else if (argument->kind == WEFT_HOP_STRIDED) {
    print_entry_after(p, " view offset ", argument->offset);
    print_list_after(p, " sizes ", argument->sizes);
    print_list_after(p, " strides ", argument->strides);
  }
}

void hop_print_auto_functionalized(WeftPrinter *p, const WeftOp *op) {
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  WeftAutoFunctionalized call = weft_hop_decode(scratch, op);
  hop_print_callee(p, op);
  hop_print_parameters(p, op, false, print_argument, call.arguments.items);
  weft_print(p, " bases(");
  WEFT_FOR_EACH (base, call.bases) {
    if (base != call.bases.items) weft_print(p, ", ");
    weft_print_value(p, base->value);
    if (base->strides.count) print_list_after(p, " strides ", base->strides);
  }
  weft_print(p, ")");
  weft_print_attr_dict(p, (1u << WEFT_AUTO_ONLY_CLONE) - 1);
  hop_print_call_types(p, op,
                       op->num_operands - weft_op_operand_group(op, WEFT_AUTO_DYNAMIC).count);
  weft_scratch_end(weft_op_context(op), scratch);
}
