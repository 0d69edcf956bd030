// Prints by a compiled format, with MLIR's rules for spaces.
#include "text/print.h"

// What was printed last.
typedef enum {
  AFTER_WORD,
  AFTER_PUNCTUATION,
  AFTER_OPENER, // or an explicit space: nothing is put after it
} Spacing;

typedef struct {
  WeftPrinter *p;
  const WeftFormat *format;
  const WeftAttr *const *attrs;
  Spacing spacing;
} Run;

static void print_elements(Run *run, Elements elements);

// What an op holds

// The regions or successors of a field: only the last is variadic.
static size_t field_end(const Element *element, size_t total) {
  return element->flags & WEFT_VARIADIC ? total : WEFT_MIN(element->field + 1, total);
}

static bool is_present(const Run *run, const Element *element) {
  const WeftOp *op = run->p->op;
  unsigned field = element->field;
  switch (element->kind) {
  case ELEMENT_OPERAND:
  case ELEMENT_OPERAND_TYPE: return operands_of(op, field).count;
  case ELEMENT_RESULT_TYPE: return results_of(op, field).count;
  case ELEMENT_ATTR:
  case ELEMENT_FLAG:
    return run->attrs[field] != (element->has_default ? op->info->attr_defaults[field] : NULL);
  case ELEMENT_REGION:
    return field < op->num_regions && (element->flags & WEFT_VARIADIC || weft_op_body(op, field));
  case ELEMENT_SUCCESSOR: return field < op->num_successors;
  case ELEMENT_OPTIONAL: return is_present(run, element->anchor);
  default:
    WEFT_FOR_EACH (part, element->body)
      if (is_present(run, part)) return true;
    return false;
  }
}

// Literals

enum { HUGS = 1, HUGS_WORD = 2, OPENS = 4 };
static const uint8_t mark_styles[TOKEN_ERROR] = {
    ['>'] = HUGS,
    [')'] = HUGS,
    ['}'] = HUGS,
    [']'] = HUGS,
    [','] = HUGS,
    ['<'] = HUGS_WORD | OPENS,
    ['('] = HUGS_WORD | OPENS,
    ['{'] = HUGS_WORD | OPENS,
    ['['] = HUGS_WORD | OPENS,
};

static void print_literal(Run *run, const Element *literal) {
  bool is_mark = literal->token < TOKEN_ERROR;
  unsigned style = is_mark ? mark_styles[literal->token] : 0;
  bool hugs = style & HUGS || (style & HUGS_WORD && run->spacing == AFTER_WORD);
  if (run->spacing != AFTER_OPENER && !hugs) put_char(run->p, ' ');
  if (is_mark)
    put_char(run->p, (char)literal->token);
  else
    put_string(run->p, literal->text);
  run->spacing = literal->token == TOKEN_KEYWORD ? AFTER_WORD
                 : style & OPENS                 ? AFTER_OPENER
                                                 : AFTER_PUNCTUATION;
}

static void print_space(Run *run, const Element *space) {
  if (space->text.data[0] == '\n')
    weft_print_newline(run->p, 0);
  else
    put_string(run->p, space->text);
  run->spacing = AFTER_OPENER;
}

// Fields

static void print_types(WeftPrinter *p, const Element *element) {
  if (element->kind == ELEMENT_OPERAND_TYPE)
    weft_print_operand_types(p, element->field);
  else
    weft_print_result_types(p, element->field);
}

static WeftTypes types_of(WeftPrinter *p, const Element *element) {
  if (element->kind == ELEMENT_RESULT_TYPE) return result_types_of(p, element->field);
  return weft_values_types(p->scratch,
                           weft_uses_values(p->scratch, operands_of(p->op, element->field)));
}

static void print_params(Run *run, const Element *list) {
  const char *separator = "";
  WEFT_FOR_EACH (param, list->body) {
    if (!run->attrs[param->field]) continue;
    put(run->p, separator);
    separator = ", ";
    if (list->kind == ELEMENT_STRUCT) {
      put_string(run->p, param->text);
      put(run->p, " = ");
    }
    weft_print_attr_of_kind(run->p, run->attrs[param->field], param->constraint);
  }
}

static void print_content(Run *run, const Element *element) {
  WeftPrinter *p = run->p;
  const WeftOp *op = p->op;
  unsigned field = element->field;
  switch (element->kind) {
  case ELEMENT_OPERAND: weft_print_operands(p, field); break;
  case ELEMENT_ATTR:
    if (run->attrs[field]) weft_print_attr_of_kind(p, run->attrs[field], element->constraint);
    break;
  case ELEMENT_REGION:
    if (element->flags & WEFT_OPTIONAL && !is_present(run, element)) break;
    for (size_t i = field; i < field_end(element, op->num_regions); i++) {
      put_separator(p, i - field);
      weft_print_region(p, weft_op_region(op, i), 0);
    }
    break;
  case ELEMENT_SUCCESSOR:
    for (size_t i = field; i < field_end(element, op->num_successors); i++) {
      put_separator(p, i - field);
      weft_print_successor(p, weft_op_successor(op, i));
    }
    break;
  case ELEMENT_FUNCTIONAL_TYPE:
    put_char(p, '(');
    print_types(p, &element->body.items[0]);
    put(p, ") -> ");
    print_after_arrow(p, types_of(p, &element->body.items[1]));
    break;
  case ELEMENT_CUSTOM: element->directive->print(p, op, element->fields); break;
  case ELEMENT_PARAMS:
  case ELEMENT_STRUCT: print_params(run, element); break;
  default: print_types(p, element);
  }
}

// The space before it is taken back if it turns out to be empty.
static void print_spaced(Run *run, const Element *element) {
  WeftPrinter *p = run->p;
  bool spaced = run->spacing != AFTER_OPENER;
  if (spaced) put_char(p, ' ');
  size_t start = printed_size(p);
  print_content(run, element);
  if (printed_size(p) != start)
    run->spacing = AFTER_WORD;
  else
    p->out.size -= spaced;
}

static void print_dict(Run *run, void (*print)(WeftPrinter *p, uint64_t omit)) {
  size_t start = printed_size(run->p);
  bool takes_fields = !run->format->has_prop_dict || print == weft_print_prop_dict;
  print(run->p, takes_fields ? run->format->spelled_attrs : UINT64_MAX);
  if (printed_size(run->p) != start) run->spacing = AFTER_WORD;
}

static void print_element(Run *run, const Element *element) {
  switch (element->kind) {
  case ELEMENT_LITERAL: print_literal(run, element); break;
  case ELEMENT_SPACE: print_space(run, element); break;
  case ELEMENT_FLAG: break;
  case ELEMENT_ATTR_DICT: print_dict(run, weft_print_attr_dict); break;
  case ELEMENT_ATTR_DICT_WITH_KEYWORD: print_dict(run, weft_print_attr_dict_with_keyword); break;
  case ELEMENT_PROP_DICT: print_dict(run, weft_print_prop_dict); break;
  case ELEMENT_SEQUENCE: print_elements(run, element->body); break;
  case ELEMENT_OPTIONAL:
    if (is_present(run, element->anchor) != element->anchor_is_in_otherwise)
      print_elements(run, element->body);
    else if (element->otherwise.count)
      print_elements(run, element->otherwise);
    break;
  case ELEMENT_CLAUSES:
    WEFT_FOR_EACH (clause, element->body)
      if (is_present(run, clause)) print_elements(run, clause->body);
    break;
  default: print_spaced(run, element);
  }
}

static void print_elements(Run *run, Elements elements) {
  WEFT_FOR_EACH (element, elements) print_element(run, element);
}

void format_print(WeftPrinter *p, const WeftFormat *format, const WeftAttr *const *attrs) {
  print_elements(&(Run){p, format, attrs, AFTER_WORD}, format->elements);
}
