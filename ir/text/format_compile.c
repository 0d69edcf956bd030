// Compiles a format, and checks it against its table.
#include "text/format.h"

#include <setjmp.h>

typedef WEFT_ARRAY(Element) ElementList;

// A field of the table, and whether the format has spelled it and its type yet.
typedef struct {
  Element variable;
  bool is_spelled, is_typed;
} Field;

enum {
  MAX_FIELDS =
      WEFT_MAX_OPERANDS + WEFT_MAX_RESULTS + WEFT_MAX_ATTRS + WEFT_MAX_REGIONS + WEFT_MAX_SUCCESSORS
};

typedef struct {
  WeftContext *ctx;
  WeftArena *arena, *scratch;
  const char *name;
  const WeftOpDef *op; // NULL for a type or an attribute
  const char *cursor;
  Field fields[MAX_FIELDS];
  size_t field_count;
  bool has_attr_dict, has_prop_dict;
  jmp_buf failure;
} Compiler;

static _Noreturn WEFT_PRINTF(2, 3) void refuse(Compiler *c, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *message = weft_arena_vprintf(c->scratch, format, args);
  va_end(args);
  weft_error(c->ctx, weft_loc_unknown(), "'%s': format: %s", c->name, message);
  longjmp(c->failure, 1);
}

static Elements keep(Compiler *c, const ElementList *list) {
  return (Elements){weft_arena_copy(c->arena, list->items, list->count * sizeof(Element)),
                    list->count};
}

// The format's own tokens

static char peek(Compiler *c) {
  c->cursor += strspn(c->cursor, " \t\n");
  return *c->cursor;
}

static bool consume(Compiler *c, char punctuation) {
  if (peek(c) != punctuation) return false;
  c->cursor++;
  return true;
}

static _Noreturn void refuse_text(Compiler *c, const char *expected) {
  if (!peek(c)) refuse(c, "expected %s at the end", expected);
  refuse(c, "expected %s at \"%.20s\"", expected, c->cursor);
}

static void expect(Compiler *c, char punctuation) {
  if (!consume(c, punctuation)) refuse_text(c, (char[]){'\'', punctuation, '\'', '\0'});
}

static WeftString next_word(Compiler *c) {
  peek(c);
  WeftString word = {c->cursor, 0};
  while (char_is(word.data[word.size], CHAR_LETTER | CHAR_DIGIT) || word.data[word.size] == '-')
    word.size++;
  return word;
}

static bool consume_word(Compiler *c, const char *word) {
  if (peek(c) != word[0] || !weft_string_is(next_word(c), word)) return false;
  c->cursor += strlen(word);
  return true;
}

// Fields

static Element *add_field(Compiler *c, ElementKind kind, size_t index, const char *name,
                          unsigned flags) {
  Field *field = &c->fields[c->field_count++];
  *field = (Field){{.kind = kind, .field = index, .flags = flags, .text = weft_string(name)}};
  return &field->variable;
}

static void add_op_fields(Compiler *c, const WeftOpDef *op) {
  for (size_t i = 0; i < WEFT_MAX_OPERANDS && op->operands[i].name; i++)
    add_field(c, ELEMENT_OPERAND, i, op->operands[i].name, op->operands[i].flags);
  for (size_t i = 0; i < WEFT_MAX_RESULTS && op->results[i].name; i++)
    add_field(c, ELEMENT_RESULT, i, op->results[i].name, op->results[i].flags);
  for (size_t i = 0; i < WEFT_MAX_REGIONS && op->regions[i].name; i++)
    add_field(c, ELEMENT_REGION, i, op->regions[i].name, op->regions[i].flags);
  for (size_t i = 0; i < WEFT_MAX_SUCCESSORS && op->successors[i].name; i++)
    add_field(c, ELEMENT_SUCCESSOR, i, op->successors[i].name, op->successors[i].flags);
  for (size_t i = 0; i < WEFT_MAX_ATTRS && op->attrs[i].name; i++) {
    const WeftAttrField *def = &op->attrs[i];
    Element *attr = add_field(c, ELEMENT_ATTR, i, def->name, def->flags);
    attr->constraint = def->kind;
    attr->has_default = def->default_value;
    if (attr->has_default) attr->flags |= WEFT_OPTIONAL;
  }
}

static Field *parse_field(Compiler *c) {
  expect(c, '$');
  WeftString name = next_word(c);
  c->cursor += name.size;
  for (size_t i = 0; i < c->field_count; i++)
    if (weft_string_equal(c->fields[i].variable.text, name)) return &c->fields[i];
  WeftSuggestion suggestion = {name};
  for (size_t i = 0; i < c->field_count; i++)
    weft_suggestion_offer(&suggestion, c->fields[i].variable.text.data);
  refuse(c, "there is no field '%.*s'%s", WEFT_STRING_ARG(name),
         weft_suggestion_text(&suggestion, c->scratch));
}

static Element spell(Compiler *c, Field *field) {
  const char *name = field->variable.text.data;
  if (field->variable.kind == ELEMENT_RESULT)
    refuse(c, "the result '%s' can only stand in type(...)", name);
  if (field->is_spelled) refuse(c, "'%s' is spelled twice", name);
  field->is_spelled = true;
  return field->variable;
}

static Element spell_type(Compiler *c, Field *field) {
  Element type = field->variable;
  if (type.kind != ELEMENT_OPERAND && type.kind != ELEMENT_RESULT)
    refuse(c, "'%s' has no type, since it is neither an operand nor a result", type.text.data);
  if (field->is_typed) refuse(c, "the type of '%s' is spelled twice", type.text.data);
  field->is_typed = true;
  type.kind = type.kind == ELEMENT_OPERAND ? ELEMENT_OPERAND_TYPE : ELEMENT_RESULT_TYPE;
  return type;
}

typedef Element Speller(Compiler *c, Field *field);

static ElementList spell_each(Compiler *c, ElementKind kind, Speller *speller) {
  ElementList list = {c->scratch};
  for (size_t i = 0; i < c->field_count; i++)
    if (c->fields[i].variable.kind == kind) WEFT_PUSH(&list, speller(c, &c->fields[i]));
  return list;
}

// `operands`, or `results`, as one variadic field.
static Element spell_as_one(Compiler *c, ElementKind of, Speller *speller, ElementKind kind) {
  bool is_operand = of == ELEMENT_OPERAND;
  const char *name = is_operand ? "operands" : "results";
  ElementList each = spell_each(c, of, speller);
  size_t variable = 0;
  WEFT_FOR_EACH (element, each) variable += is_variable(element->flags);
  if (variable > 1 && kind != ELEMENT_OPERAND_TYPE)
    refuse(c, "`%s` cannot tell several optional or variadic fields apart", name);
  return (Element){kind, is_operand ? ALL_OPERANDS : ALL_RESULTS, WEFT_VARIADIC,
                   .text = weft_string(name)};
}

// `regions` or `successors`, with commas between them.
static Element spell_as_list(Compiler *c, ElementKind kind) {
  ElementList each = spell_each(c, kind, spell), list = {c->scratch};
  Element comma = {ELEMENT_LITERAL, .token = ',', .text = weft_string(",")};
  WEFT_FOR_EACH (element, each) {
    if (each.count > 1 && is_variable(element->flags))
      refuse(c, "'%s' is optional or variadic, so it must be spelled by name", element->text.data);
    if (list.count) WEFT_PUSH(&list, comma);
    WEFT_PUSH(&list, *element);
  }
  if (each.count == 1) return each.items[0];
  return (Element){ELEMENT_SEQUENCE, .body = keep(c, &list)};
}

// Directives

static Element parse_element(Compiler *c);
static Elements parse_sequence(Compiler *c);

static Element parse_literal(Compiler *c) {
  const char *end = strchr(c->cursor, '`');
  if (!end) refuse(c, "a literal has no closing '`'");
  WeftString text = weft_string_copy(c->arena, (WeftString){c->cursor, end - c->cursor});
  c->cursor = end + 1;
  if (weft_string_is(text, "\\n")) text = weft_string("\n");
  if (!text.size || weft_string_is(text, " ") || weft_string_is(text, "\n"))
    return (Element){ELEMENT_SPACE, .text = text};
  Lexer lexer;
  lexer_init(&lexer, text.data, text.size, 1);
  lexer_advance(&lexer);
  TokenKind kind = lexer.token.kind;
  bool is_fixed =
      kind < TOKEN_ERROR || kind == TOKEN_KEYWORD || kind == TOKEN_ARROW || kind == TOKEN_ELLIPSIS;
  if (!is_fixed || (size_t)(lexer.token.end - lexer.token.start) != text.size)
    refuse(c, "the literal `%s` is not one keyword or punctuation mark", text.data);
  return (Element){ELEMENT_LITERAL, .token = kind, .text = text};
}

// What type(...) and functional-type(...) take.
static Element parse_typed(Compiler *c) {
  if (consume_word(c, "operands"))
    return spell_as_one(c, ELEMENT_OPERAND, spell_type, ELEMENT_OPERAND_TYPE);
  if (consume_word(c, "results"))
    return spell_as_one(c, ELEMENT_RESULT, spell_type, ELEMENT_RESULT_TYPE);
  return spell_type(c, parse_field(c));
}

static Element parse_functional_type(Compiler *c) {
  ElementList sides = {c->scratch};
  WEFT_PUSH(&sides, parse_typed(c));
  expect(c, ',');
  WEFT_PUSH(&sides, parse_typed(c));
  return (Element){ELEMENT_FUNCTIONAL_TYPE, .body = keep(c, &sides)};
}

static Element parse_qualified(Compiler *c) {
  Element element = parse_element(c);
  element.constraint = NULL;
  return element;
}

// ref($x) or ref(type($x)) hands a directive a field that is spelled elsewhere.
static Element parse_reference(Compiler *c) {
  expect(c, '(');
  bool is_type = consume_word(c, "type") && consume(c, '(');
  Element reference = {ELEMENT_SEQUENCE, parse_field(c)->variable.field};
  if (is_type) expect(c, ')');
  expect(c, ')');
  return reference;
}

static const WeftDirective *parse_directive_name(Compiler *c) {
  expect(c, '<');
  WeftString name = next_word(c);
  c->cursor += name.size;
  expect(c, '>');
  for (const WeftDirective *it = c->op->directives; it && it->name; it++) {
    if (!weft_string_is(name, it->name)) continue;
    if (!it->parse || !it->print) refuse(c, "the directive '%s' needs both hooks", it->name);
    return it;
  }
  refuse(c, "`directives` has no '%.*s'", WEFT_STRING_ARG(name));
}

static Element parse_custom(Compiler *c) {
  const WeftDirective *directive = parse_directive_name(c);
  ElementList arguments = {c->scratch};
  expect(c, '(');
  for (bool more = peek(c) != ')'; more; more = consume(c, ','))
    WEFT_PUSH(&arguments, consume_word(c, "ref") ? parse_reference(c) : parse_element(c));
  expect(c, ')');
  unsigned *fields = WEFT_NEW_ARRAY(c->arena, unsigned, arguments.count);
  for (size_t i = 0; i < arguments.count; i++) fields[i] = arguments.items[i].field;
  return (Element){ELEMENT_CUSTOM, .text = weft_string(directive->name), .directive = directive,
                   .fields = fields, .body = keep(c, &arguments)};
}

static Element spell_params(Compiler *c, ElementKind kind) {
  ElementList params = spell_each(c, ELEMENT_ATTR, spell);
  return (Element){kind, .text = weft_string("params"), .body = keep(c, &params)};
}

static Element parse_struct(Compiler *c) {
  if (consume_word(c, "params")) return spell_params(c, ELEMENT_STRUCT);
  ElementList params = {c->scratch};
  do WEFT_PUSH(&params, spell(c, parse_field(c)));
  while (consume(c, ','));
  return (Element){ELEMENT_STRUCT, .text = weft_string("struct"), .body = keep(c, &params)};
}

static Element spell_dict(Compiler *c, ElementKind kind) {
  const char *name = kind == ELEMENT_PROP_DICT ? "prop-dict" : "attr-dict";
  bool *is_spelled = kind == ELEMENT_PROP_DICT ? &c->has_prop_dict : &c->has_attr_dict;
  if (*is_spelled) refuse(c, "%s is spelled twice", name);
  *is_spelled = true;
  return (Element){kind, .text = weft_string(name)};
}

// Groups

// Refuses what could not be left out with its group. A unit attribute there needs no text.
static void check_omissible(Compiler *c, Elements elements, bool makes_flags) {
  for (Element *it = (Element *)elements.items; it != elements.items + elements.count; it++) {
    bool is_field = it->kind >= ELEMENT_OPERAND && it->kind <= ELEMENT_RESULT_TYPE;
    bool is_dict = it->kind >= ELEMENT_ATTR_DICT && it->kind <= ELEMENT_PROP_DICT;
    // The type of an operand may be left out, since the value has one.
    if (is_dict || (is_field && !is_variable(it->flags) && it->kind != ELEMENT_OPERAND_TYPE))
      refuse(c, "'%s' is required, so it cannot stand in an optional group", it->text.data);
    if (makes_flags && it->constraint == &weft_unit_attr) it->kind = ELEMENT_FLAG;
    if (it->kind != ELEMENT_CUSTOM) check_omissible(c, it->body, false);
  }
}

static void find_anchor(Compiler *c, Element *group, Elements elements) {
  WEFT_FOR_EACH (element, elements) {
    if (!element->is_anchor) continue;
    if (group->anchor) refuse(c, "an optional group has two anchors");
    if (element->kind == ELEMENT_LITERAL || element->kind == ELEMENT_SPACE)
      refuse(c, "the literal `%s` cannot be an anchor", element->text.data);
    group->anchor = element;
  }
}

static const Element *find_first(Compiler *c, const Element *group) {
  WEFT_FOR_EACH (element, group->body) {
    if (element->kind == ELEMENT_SPACE || element->kind == ELEMENT_FLAG) continue;
    const WeftAttrSyntax *syntax = element->constraint ? element->constraint->syntax : NULL;
    if (element->kind == ELEMENT_OPTIONAL || element->kind == ELEMENT_CLAUSES ||
        element->kind == ELEMENT_SEQUENCE || (syntax && !syntax->is_next))
      break;
    return element;
  }
  refuse(c, "the parser could not tell whether the group of '%s' is there", group->text.data);
}

// (elements)? or (elements) : (elements)?
static Element parse_optional(Compiler *c) {
  Element group = {ELEMENT_OPTIONAL, .body = parse_sequence(c)};
  expect(c, ')');
  if (consume(c, ':')) {
    expect(c, '(');
    group.otherwise = parse_sequence(c);
    expect(c, ')');
  }
  expect(c, '?');
  find_anchor(c, &group, group.otherwise);
  group.anchor_is_in_otherwise = group.anchor;
  find_anchor(c, &group, group.body);
  if (!group.anchor) refuse(c, "an optional group needs an anchor, marked ^");
  group.text = group.anchor->text;
  check_omissible(c, group.body, true);
  check_omissible(c, group.otherwise, true);
  group.first = find_first(c, &group);
  return group;
}

static void check_no_anchor(Compiler *c, Elements elements) {
  WEFT_FOR_EACH (element, elements)
    if (element->is_anchor) refuse(c, "only an optional group has an anchor");
}

// oilist(`a` $a | `b` $b)
static Element parse_clauses(Compiler *c) {
  ElementList clauses = {c->scratch};
  do {
    Elements clause = parse_sequence(c);
    if (!clause.count || clause.items[0].token != TOKEN_KEYWORD)
      refuse(c, "each clause of oilist must start with a keyword");
    check_no_anchor(c, clause);
    check_omissible(c, clause, true);
    WEFT_PUSH(&clauses, (Element){ELEMENT_SEQUENCE, .body = clause});
  } while (consume(c, '|'));
  if (clauses.count > 64) refuse(c, "oilist has more than 64 clauses");
  return (Element){ELEMENT_CLAUSES, .body = keep(c, &clauses)};
}

// Elements

static Element in_parentheses(Compiler *c, Element (*parse)(Compiler *c)) {
  expect(c, '(');
  Element element = parse(c);
  expect(c, ')');
  return element;
}

static Element parse_op_directive(Compiler *c) {
  if (consume_word(c, "attr-dict")) return spell_dict(c, ELEMENT_ATTR_DICT);
  if (consume_word(c, "attr-dict-with-keyword"))
    return spell_dict(c, ELEMENT_ATTR_DICT_WITH_KEYWORD);
  if (consume_word(c, "prop-dict")) return spell_dict(c, ELEMENT_PROP_DICT);
  if (consume_word(c, "type")) return in_parentheses(c, parse_typed);
  if (consume_word(c, "functional-type")) return in_parentheses(c, parse_functional_type);
  if (consume_word(c, "custom")) return parse_custom(c);
  if (consume_word(c, "operands")) return spell_as_one(c, ELEMENT_OPERAND, spell, ELEMENT_OPERAND);
  if (consume_word(c, "regions")) return spell_as_list(c, ELEMENT_REGION);
  if (consume_word(c, "successors")) return spell_as_list(c, ELEMENT_SUCCESSOR);
  refuse_text(c, "a literal, a field, a group or a directive for ops");
}

static Element parse_element(Compiler *c) {
  if (consume(c, '`')) return parse_literal(c);
  if (consume(c, '(')) return parse_optional(c);
  if (peek(c) == '$') return spell(c, parse_field(c));
  if (consume_word(c, "qualified")) return in_parentheses(c, parse_qualified);
  if (consume_word(c, "oilist")) return in_parentheses(c, parse_clauses);
  if (c->op) return parse_op_directive(c);
  if (consume_word(c, "params")) return spell_params(c, ELEMENT_PARAMS);
  if (consume_word(c, "struct")) return in_parentheses(c, parse_struct);
  refuse_text(c, "a literal, a field, a group, params or struct");
}

static Elements parse_sequence(Compiler *c) {
  ElementList list = {c->scratch};
  while (peek(c) && peek(c) != ')' && peek(c) != '|') {
    WEFT_PUSH(&list, parse_element(c));
    WEFT_LAST(&list).is_anchor = consume(c, '^');
  }
  return keep(c, &list);
}

// The whole

static bool is_inferable(const Compiler *c, const WeftValueField *result) {
  bool any_typed = false;
  for (size_t i = 0; i < c->field_count; i++)
    any_typed |= c->fields[i].variable.kind == ELEMENT_RESULT && c->fields[i].is_typed;
  if (result->same_as || (c->op->infer && !any_typed)) return true;
  if (is_variable(result->flags)) return false;
  return (result->type && result->type->only) ||
         (c->op->traits & WEFT_SAME_TYPES && (any_typed || c->op->operands[0].name));
}

static void check_complete(Compiler *c) {
  if (c->op && !c->has_attr_dict) refuse(c, "attr-dict is missing");
  for (const Field *field = c->fields; field < c->fields + c->field_count; field++) {
    const Element *variable = &field->variable;
    if (variable->kind == ELEMENT_RESULT) {
      if (!field->is_typed && !is_inferable(c, &c->op->results[variable->field]))
        refuse(c, "the type of '%s' is neither spelled nor inferable", variable->text.data);
    } else if (!field->is_spelled && !(c->op && variable->kind == ELEMENT_ATTR)) {
      refuse(c, "'%s' is missing", variable->text.data);
    }
  }
}

static const WeftFormat *compile_or_unwind(Compiler *c) {
  WeftFormat *format = WEFT_NEW(c->arena, WeftFormat);
  format->elements = parse_sequence(c);
  if (peek(c)) refuse_text(c, "an element");
  check_no_anchor(c, format->elements);
  check_complete(c);
  format->has_prop_dict = c->has_prop_dict;
  for (const Field *field = c->fields; field < c->fields + c->field_count; field++)
    if (field->variable.kind == ELEMENT_ATTR && field->is_spelled)
      format->spelled_attrs |= 1ull << field->variable.field;
  return format;
}

static const WeftFormat *try_compile(Compiler *c) {
  if (setjmp(c->failure)) return NULL;
  return compile_or_unwind(c);
}

static const WeftFormat *compile(Compiler *c, WeftContext *ctx, const char *name,
                                 const char *text) {
  c->ctx = ctx;
  c->arena = weft_context_arena(ctx);
  c->scratch = weft_scratch_begin(ctx);
  c->name = name;
  c->cursor = text;
  const WeftFormat *format = try_compile(c);
  weft_scratch_end(ctx, c->scratch);
  return format;
}

const WeftFormat *weft_format_compile_op(WeftContext *ctx, const WeftOpDef *def) {
  Compiler c = {.op = def};
  add_op_fields(&c, def);
  return compile(&c, ctx, def->name, def->format);
}

static const WeftFormat *compile_params(WeftContext *ctx, const char *name, const char *text,
                                        const WeftParamDef *params) {
  Compiler c = {0};
  for (size_t i = 0; i < weft_params_count(params); i++)
    add_field(&c, ELEMENT_ATTR, i, params[i].name, params[i].optional ? WEFT_OPTIONAL : 0)
        ->constraint = params[i].kind;
  return compile(&c, ctx, name, text ? text : c.field_count ? "`<` params `>`" : "");
}

const WeftFormat *weft_format_compile_type(WeftContext *ctx, const WeftTypeDef *def) {
  return compile_params(ctx, def->name, def->format, def->params);
}

const WeftFormat *weft_format_compile_attr(WeftContext *ctx, const WeftAttrDef *def) {
  return compile_params(ctx, def->name, def->format, def->params);
}
