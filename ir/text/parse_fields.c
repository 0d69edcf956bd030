// The calls with which hooks and formats fill in an op's operands, results and attributes.
#include "text/draft.h"

// Operands, results and successors

void weft_parse_operand(WeftParser *p, unsigned field) {
  assert(field < p->draft->info->operands.count || field == ALL_OPERANDS);
  WEFT_PUSH(&p->draft->operands[field], parse_value_ref(p));
}

size_t weft_parse_operands(WeftParser *p, unsigned field) {
  size_t count = 0;
  for (bool more = at(p, TOKEN_VALUE); more; more = consume(p, ','), count++)
    weft_parse_operand(p, field);
  return count;
}

size_t weft_parse_typed_operands(WeftParser *p, unsigned field) {
  const char *start = here(p);
  size_t count = weft_parse_operands(p, field);
  if (!count) return 0;
  expect(p, ':');
  WeftTypes types = weft_parse_types(p);
  if (types.count != count)
    weft_parser_fail(p, start, "found %zu operands, but %zu types", count, types.count);
  weft_parser_add_operand_types(p, field, types);
  return count;
}

void weft_parser_add_operand_type(WeftParser *p, unsigned field, const WeftType *type) {
  assert(field < p->draft->info->operands.count || field == ALL_OPERANDS);
  WEFT_PUSH(&p->draft->operand_types[field], type);
}

void weft_parser_add_operand_types(WeftParser *p, unsigned field, WeftTypes types) {
  p->draft->typed_operands |= 1u << field;
  WEFT_FOR_EACH (type, types) weft_parser_add_operand_type(p, field, *type);
}

void weft_parser_add_result_type(WeftParser *p, unsigned field, const WeftType *type) {
  assert(field < p->draft->info->results.count || field == ALL_RESULTS);
  WEFT_PUSH(&p->draft->result_types[field], type);
}

void weft_parser_add_result_types(WeftParser *p, unsigned field, WeftTypes types) {
  p->draft->typed_results |= 1u << field;
  WEFT_FOR_EACH (type, types) weft_parser_add_result_type(p, field, *type);
}

void weft_parse_successor(WeftParser *p) { WEFT_PUSH(&p->draft->successors, parse_block_ref(p)); }

// Attributes

void weft_parser_set_attr(WeftParser *p, unsigned field, const WeftAttr *attr) {
  assert(field < p->draft->info->attr_count);
  p->draft->spec.attrs[field] = attr;
}

const WeftAttr *weft_parse_attr_field(WeftParser *p, unsigned field) {
  const WeftAttr *attr = weft_parse_attr_of_kind(p, p->draft->info->def->attrs[field].kind);
  weft_parser_set_attr(p, field, attr);
  return attr;
}

// Where the draft keeps the attribute of this name, or NULL if it is an extra one.
static const WeftAttr **find_slot(Draft *draft, const WeftAttr *name) {
  const WeftOpInfo *info = draft->info;
  if (!info->dialect) return NULL;
  for (size_t i = 0; i < info->attr_count; i++)
    if (info->attr_names[i] == name) return &draft->spec.attrs[i];
  if (info->operands.variable_count > 1 && weft_string_is(name->string, OPERAND_SEGMENTS))
    return &draft->operand_segments;
  if (info->results.variable_count > 1 && weft_string_is(name->string, RESULT_SEGMENTS))
    return &draft->result_segments;
  return NULL;
}

// Puts each entry in its field, or among the extra attributes.
static void add_attr_entries(WeftParser *p, const char *position, WeftNamedAttrs entries) {
  WEFT_FOR_EACH (entry, entries) {
    const WeftAttr **slot = find_slot(p->draft, entry->name);
    if (!slot)
      WEFT_PUSH(&p->draft->extra_attrs, *entry);
    else if (!*slot)
      *slot = entry->value;
    else if (!p->draft->is_generic) // there, as in MLIR, a property wins over an attribute
      weft_parser_fail(p, position, "the attribute '%s' is given twice", entry->name->string.data);
  }
}

void weft_parse_attr_dict(WeftParser *p) {
  if (!at(p, '{')) return;
  const char *start = here(p);
  NamedAttrList entries = parse_entries(p);
  add_attr_entries(p, start, AS_SPAN(WeftNamedAttrs, entries));
}

void weft_parse_attr_dict_with_keyword(WeftParser *p) {
  if (!consume_keyword(p, "attributes")) return;
  if (!at(p, '{')) parser_miss_token(p, '{');
  weft_parse_attr_dict(p);
}

// An op that is not registered keeps its properties whole, in its one attribute.
void weft_parse_prop_dict(WeftParser *p) {
  if (!consume(p, '<')) return;
  const char *start = here(p);
  const WeftOpInfo *info = p->draft->info;
  if (!info->dialect) {
    p->draft->spec.attrs[0] = weft_parse_attr(p);
  } else if (!info->attr_count && info->operands.variable_count <= 1 &&
             info->results.variable_count <= 1) {
    weft_parser_fail(p, NULL, "'%s' has no properties", info->name.data);
  } else if (at(p, '{')) {
    NamedAttrList entries = parse_entries(p);
    add_attr_entries(p, start, AS_SPAN(WeftNamedAttrs, entries));
  } else {
    const WeftAttr *dict = weft_parse_attr(p);
    if (dict->kind != WEFT_ATTR_DICT)
      weft_parser_fail(p, NULL, "the properties of '%s' must be a dictionary", info->name.data);
    add_attr_entries(p, start, dict->dict);
  }
  expect(p, '>');
}
