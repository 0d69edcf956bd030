// One op in its generic or custom form, and the calls with which hooks print its fields.
#include "text/print.h"

// Operands and results

void weft_print_operands(WeftPrinter *p, unsigned field) {
  WeftUses uses = operands_of(p->op, field);
  for (size_t i = 0; i < uses.count; i++) {
    put_separator(p, i);
    weft_print_value(p, uses.items[i].value);
  }
}

void weft_print_operand_types(WeftPrinter *p, unsigned field) {
  WeftUses uses = operands_of(p->op, field);
  for (size_t i = 0; i < uses.count; i++) {
    put_separator(p, i);
    weft_print_type(p, uses.items[i].value ? uses.items[i].value->type : NULL);
  }
}

void weft_print_typed_operands(WeftPrinter *p, unsigned field) {
  if (!operands_of(p->op, field).count) return;
  weft_print_operands(p, field);
  put(p, " : ");
  weft_print_operand_types(p, field);
}

WeftTypes result_types_of(WeftPrinter *p, unsigned field) {
  WeftResults results = results_of(p->op, field);
  if (results.count == 1) return (WeftTypes){&results.items->type, 1};
  return weft_values_types(p->scratch, weft_results_values(p->scratch, results));
}

WeftTypes weft_printer_result_types(WeftPrinter *p) { return result_types_of(p, ALL_RESULTS); }

void weft_print_result_types(WeftPrinter *p, unsigned field) {
  weft_print_types(p, result_types_of(p, field));
}

// Attributes

// An op's declared attributes, sorted by name.
typedef struct {
  WeftNamedAttr items[WEFT_MAX_ATTRS + 2]; // and the sizes of its segments
  size_t count;
} Declared;

static bool precedes(const WeftNamedAttr *a, const WeftNamedAttr *b) {
  return weft_string_compare(a->name->string, b->name->string) < 0;
}

static void declare(Declared *declared, WeftNamedAttr entry) {
  size_t i = declared->count++;
  for (; i && precedes(&entry, &declared->items[i - 1]); i--)
    declared->items[i] = declared->items[i - 1];
  declared->items[i] = entry;
}

// Merges the two sorted lists, and prints nothing if both are empty.
static void print_entries(WeftPrinter *p, const char *opening, const Declared *declared,
                          const WeftAttr *extra_dict, const char *closing) {
  WeftNamedAttrs extra = extra_dict ? extra_dict->dict : (WeftNamedAttrs){0};
  size_t d = 0, e = 0;
  while (d < declared->count || e < extra.count) {
    put(p, d + e ? ", " : opening);
    bool is_declared =
        e == extra.count || (d < declared->count && precedes(&declared->items[d], &extra.items[e]));
    const WeftNamedAttr *entry = is_declared ? &declared->items[d++] : &extra.items[e++];
    print_entry(p, entry->name->string, entry->value);
  }
  if (d + e) put(p, closing);
}

// Leaves out defaults, and the fields in `omit`.
static void declare_fields(Declared *declared, const WeftOp *op, uint64_t omit) {
  declared->count = 0;
  for (size_t i = 0; i < op->info->attr_count; i++)
    if (!has_bit(omit, i) && weft_op_attr(op, i) != op->info->attr_defaults[i])
      declare(declared, (WeftNamedAttr){op->info->attr_names[i], weft_op_attr(op, i)});
}

static void print_attr_dict(WeftPrinter *p, const char *opening, uint64_t omit) {
  Declared declared;
  declare_fields(&declared, p->op, omit);
  if (declared.count || p->op->extra_attrs)
    print_entries(p, opening, &declared, p->op->extra_attrs, "}");
}

void weft_print_prop_dict(WeftPrinter *p, uint64_t omit) {
  Declared declared;
  declare_fields(&declared, p->op, omit);
  print_entries(p, " <{", &declared, NULL, "}>");
}

void weft_print_attr_dict(WeftPrinter *p, uint64_t omit) { print_attr_dict(p, " {", omit); }

void weft_print_attr_dict_with_keyword(WeftPrinter *p, uint64_t omit) {
  print_attr_dict(p, " attributes {", omit);
}

void weft_print_attr_field(WeftPrinter *p, unsigned field) {
  weft_print_attr_of_kind(p, weft_op_attr(p->op, field), p->op->info->def->attrs[field].kind);
}

// The generic form

static void declare_segments(WeftPrinter *p, Declared *declared, bool of_operands) {
  WeftFieldLayout layout = of_operands ? p->op->info->operands : p->op->info->results;
  if (layout.variable_count <= 1) return;
  uint32_t sizes[WEFT_MAX_OPERANDS];
  for (unsigned i = 0; i < layout.count; i++)
    sizes[i] = of_operands ? operands_of(p->op, i).count : results_of(p->op, i).count;
  const WeftAttr *name =
      weft_attr_cstring(p->context, of_operands ? OPERAND_SEGMENTS : RESULT_SEGMENTS);
  const WeftAttr *value = weft_attr_dense_array(weft_type_i32(p->context), sizes, layout.count);
  declare(declared, (WeftNamedAttr){name, value});
}

static void print_properties(WeftPrinter *p, const WeftOp *op) {
  if (!weft_op_is_registered(op)) {
    if (!weft_op_attr(op, 0)) return;
    put(p, " <");
    weft_print_attr(p, weft_op_attr(op, 0));
    put_char(p, '>');
    return;
  }
  Declared declared;
  declared.count = 0;
  for (size_t i = 0; i < op->info->attr_count; i++)
    if (weft_op_attr(op, i))
      declare(&declared, (WeftNamedAttr){op->info->attr_names[i], weft_op_attr(op, i)});
  declare_segments(p, &declared, true);
  declare_segments(p, &declared, false);
  print_entries(p, " <{", &declared, NULL, "}>");
}

static void print_generic(WeftPrinter *p, const WeftOp *op) {
  print_quoted(p, op->info->name);
  put_char(p, '(');
  weft_print_operands(p, ALL_OPERANDS);
  put_char(p, ')');
  for (size_t i = 0; i < op->num_successors; i++) {
    put(p, i ? ", " : "[");
    weft_print_successor(p, weft_op_successor(op, i));
  }
  if (op->num_successors) put_char(p, ']');
  print_properties(p, op);
  for (size_t i = 0; i < op->num_regions; i++) {
    put(p, i ? ", " : " (");
    weft_print_region(p, weft_op_region(op, i), 0);
  }
  if (op->num_regions) put_char(p, ')');
  weft_print_attr_dict(p, UINT64_MAX);
  put(p, " : (");
  weft_print_operand_types(p, ALL_OPERANDS);
  put(p, ") -> ");
  print_after_arrow(p, result_types_of(p, ALL_RESULTS));
}

// Either form

static void print_custom(WeftPrinter *p, const WeftOp *op) {
  const WeftOpInfo *info = op->info;
  WeftString name = info->name;
  if (p->default_dialect && !strcmp(p->default_dialect, info->dialect->name)) {
    WeftString bare = weft_string_slice(name, strlen(p->default_dialect) + 1, name.size);
    if (!memchr(bare.data, '.', bare.size)) name = bare;
  }
  put_string(p, name);
  name_entry_arguments(p, op);
  if (info->def->print)
    info->def->print(p, op);
  else
    format_print(p, info->format, weft_op_attrs(op));
}

void print_op(WeftPrinter *p, const WeftOp *op) {
  p->op = op;
  p->is_custom = !p->options.generic && (op->info->format || op->info->def->print);
  print_result_names(p, op);
  (p->is_custom ? print_custom : print_generic)(p, op);
  print_trailing_location(p, op->loc);
  weft_arena_reset(p->scratch);
}
