// Parses by a compiled format.
#include "text/draft.h"

static void parse_elements(WeftParser *p, Elements elements, const WeftAttr **attrs);

static inline bool is_next(const WeftParser *p, const Element *element) {
  switch (element->kind) {
  case ELEMENT_LITERAL:
    return at(p, element->token) &&
           (element->token != TOKEN_KEYWORD || weft_string_equal(token_text(p), element->text));
  case ELEMENT_OPERAND: return at(p, TOKEN_VALUE);
  case ELEMENT_ATTR: return at_attr_of_kind(p, element->constraint);
  case ELEMENT_REGION: return at(p, '{');
  case ELEMENT_SUCCESSOR: return at(p, TOKEN_BLOCK);
  case ELEMENT_OPERAND_TYPE:
  case ELEMENT_RESULT_TYPE: return at_type(p);
  case ELEMENT_FUNCTIONAL_TYPE: return at(p, '(');
  case ELEMENT_PARAMS:
    return element->body.count && at_attr_of_kind(p, element->body.items->constraint);
  case ELEMENT_STRUCT: return at(p, TOKEN_KEYWORD);
  default: return false;
  }
}

// Fields

static TypeList *types_for(WeftParser *p, const Element *element) {
  Draft *draft = p->draft;
  bool is_operand = element->kind == ELEMENT_OPERAND_TYPE;
  *(is_operand ? &draft->typed_operands : &draft->typed_results) |= 1u << element->field;
  return &(is_operand ? draft->operand_types : draft->result_types)[element->field];
}

static void parse_attr(WeftParser *p, const Element *element, const WeftAttr **attrs) {
  const char *start = here(p);
  const WeftAttr *attr = weft_parse_attr_of_kind(p, element->constraint);
  if (attrs[element->field])
    weft_parser_fail(p, start, "the attribute '%s' is given twice", element->text.data);
  if (!weft_attr_satisfies(attr, element->constraint))
    weft_parser_fail(p, start, "'%s' must be %s, not %s", element->text.data,
                     element->constraint->summary, weft_attr_text(attr));
  attrs[element->field] = attr;
}

// An optional attribute is required where no syntax can tell that it is missing.
static bool is_left_out(const WeftParser *p, const Element *element) {
  const WeftAttrSyntax *syntax = element->constraint ? element->constraint->syntax : NULL;
  return is_variable(element->flags) && !(syntax && !syntax->is_next) && !is_next(p, element);
}

static void parse_field(WeftParser *p, const Element *element, const WeftAttr **attrs) {
  bool is_type = element->kind >= ELEMENT_OPERAND_TYPE;
  TypeList *types = is_type ? types_for(p, element) : NULL;
  if (element->flags && is_left_out(p, element)) return;
  do {
    switch (element->kind) {
    case ELEMENT_ATTR: parse_attr(p, element, attrs); break;
    case ELEMENT_REGION: weft_parse_region(p, element->field); break;
    case ELEMENT_SUCCESSOR: weft_parse_successor(p); break;
    default: WEFT_PUSH(types, weft_parse_type(p));
    }
  } while (element->flags & WEFT_VARIADIC && consume(p, ','));
}

// `a, b, c`, where optional parameters at the end may be left out.
static void parse_params(WeftParser *p, Elements params, const WeftAttr **attrs) {
  WEFT_FOR_EACH (param, params) {
    bool is_first = param == params.items;
    if (param->flags && (is_first ? is_left_out(p, param) : !at(p, ','))) continue;
    if (!is_first) expect(p, ',');
    parse_attr(p, param, attrs);
  }
}

static void parse_struct_member(WeftParser *p, Elements params, const WeftAttr **attrs) {
  WeftString name = weft_parse_keyword(p);
  WeftSuggestion suggestion = {name};
  WEFT_FOR_EACH (param, params) {
    if (weft_string_equal(param->text, name)) {
      expect(p, '=');
      parse_attr(p, param, attrs);
      return;
    }
    weft_suggestion_offer(&suggestion, param->text.data);
  }
  weft_parser_fail(p, name.data, "there is no parameter '%.*s'%s", WEFT_STRING_ARG(name),
                   weft_suggestion_text(&suggestion, p->scratch));
}

static void parse_struct(WeftParser *p, Elements params, const WeftAttr **attrs) {
  for (bool more = at(p, TOKEN_KEYWORD); more; more = consume(p, ','))
    parse_struct_member(p, params, attrs);
  WEFT_FOR_EACH (param, params)
    if (!param->flags && !attrs[param->field])
      weft_parser_fail(p, here(p), "the parameter '%s' is missing", param->text.data);
}

// Groups

// A directive that opens a group decides, by consuming something, that the group is there.
static bool parse_opening_directive(WeftParser *p, const Element *group, const WeftAttr **attrs) {
  const char *start = here(p);
  group->first->directive->parse(p, group->first->fields);
  if (here(p) == start) return false;
  size_t before = group->first - group->body.items;
  parse_elements(p, (Elements){group->body.items, before}, attrs);
  parse_elements(p, (Elements){group->first + 1, group->body.count - before - 1}, attrs);
  return true;
}

static void parse_optional(WeftParser *p, const Element *group, const WeftAttr **attrs) {
  if (group->first->kind == ELEMENT_CUSTOM && parse_opening_directive(p, group, attrs)) return;
  Elements taken = is_next(p, group->first) ? group->body : group->otherwise;
  if (taken.count) parse_elements(p, taken, attrs);
}

static void parse_clauses(WeftParser *p, Elements clauses, const WeftAttr **attrs) {
  uint64_t seen = 0;
  for (size_t i = 0; i < clauses.count;) {
    Elements clause = clauses.items[i].body;
    if (!is_next(p, clause.items)) {
      i++;
      continue;
    }
    if (has_bit(seen, i))
      weft_parser_fail(p, here(p), "the clause '%s' is given twice", clause.items->text.data);
    seen |= 1ull << i;
    parse_elements(p, clause, attrs);
    i = 0;
  }
}

static inline void parse_element(WeftParser *p, const Element *element, const WeftAttr **attrs) {
  const Elements body = element->body;
  switch (element->kind) {
  case ELEMENT_LITERAL:
    if (is_next(p, element))
      advance(p);
    else
      weft_parse_literal(p, element->text.data);
    break;
  case ELEMENT_SPACE: break;
  case ELEMENT_OPERAND:
    if (element->flags & WEFT_VARIADIC)
      weft_parse_operands(p, element->field);
    else if (!is_variable(element->flags) || at(p, TOKEN_VALUE))
      weft_parse_operand(p, element->field);
    break;
  case ELEMENT_FLAG: attrs[element->field] = weft_attr_unit(p->context); break;
  case ELEMENT_FUNCTIONAL_TYPE:
    parse_functional_type(p, types_for(p, &body.items[0]), types_for(p, &body.items[1]));
    break;
  case ELEMENT_ATTR_DICT: weft_parse_attr_dict(p); break;
  case ELEMENT_ATTR_DICT_WITH_KEYWORD: weft_parse_attr_dict_with_keyword(p); break;
  case ELEMENT_PROP_DICT: weft_parse_prop_dict(p); break;
  case ELEMENT_CUSTOM: element->directive->parse(p, element->fields); break;
  case ELEMENT_SEQUENCE: parse_elements(p, body, attrs); break;
  case ELEMENT_OPTIONAL: parse_optional(p, element, attrs); break;
  case ELEMENT_CLAUSES: parse_clauses(p, body, attrs); break;
  case ELEMENT_PARAMS: parse_params(p, body, attrs); break;
  case ELEMENT_STRUCT: parse_struct(p, body, attrs); break;
  default: parse_field(p, element, attrs);
  }
}

static void parse_elements(WeftParser *p, Elements elements, const WeftAttr **attrs) {
  WEFT_FOR_EACH (element, elements) parse_element(p, element, attrs);
}

void format_parse(WeftParser *p, const WeftFormat *format, const WeftAttr **attrs) {
  parse_elements(p, format->elements, attrs);
}
