// One op: the names of its results, its generic or custom form, and its location.
#include "text/draft.h"

// Drafts

static Draft *create_draft(WeftArena *arena, Draft *outer) {
  Draft *draft = WEFT_NEW(arena, Draft);
  draft->outer = outer;
  for (size_t i = 0; i <= ALL_OPERANDS; i++)
    draft->operands[i].arena = draft->operand_types[i].arena = arena;
  for (size_t i = 0; i <= ALL_RESULTS; i++) draft->result_types[i].arena = arena;
  draft->values.arena = draft->extra_attrs.arena = draft->successors.arena = arena;
  draft->regions.arena = draft->result_names.arena = arena;
  draft->argument_names.arena = draft->argument_types.arena = arena;
  return draft;
}

void draft_push(WeftParser *p) {
  Draft **next = p->draft ? &p->draft->inner : &p->outermost_draft;
  if (!*next) *next = create_draft(&p->arena, p->draft);
  p->draft = *next;
  p->scratch = &p->draft->arena;
}

void draft_pop(WeftParser *p) {
  p->draft = p->draft->outer;
  p->scratch = &p->draft->arena;
}

static void clear_draft(Draft *draft) {
  const WeftOpInfo *info = draft->info;
  for (size_t i = 0; i < info->operands.count; i++)
    draft->operands[i].count = draft->operand_types[i].count = 0;
  for (size_t i = 0; i < info->results.count; i++) draft->result_types[i].count = 0;
  for (size_t i = 0; i < info->attr_count; i++) draft->spec.attrs[i] = NULL;
  draft->operands[ALL_OPERANDS].count = draft->operand_types[ALL_OPERANDS].count = 0;
  draft->result_types[ALL_RESULTS].count = 0;
  draft->values.count = draft->extra_attrs.count = draft->successors.count = 0;
  draft->regions.count = draft->result_names.count = 0;
  draft->argument_names.count = draft->argument_types.count = 0;
  draft->typed_operands = draft->typed_results = 0;
  draft->untyped = NULL;
  draft->operand_segments = draft->result_segments = NULL;
  weft_arena_reset(&draft->arena);
}

// Names of ops

static _Noreturn void refuse_name(WeftParser *p, WeftString name, const char *hint) {
  const char *suggestion = weft_context_suggest_op(p->context, name);
  weft_parser_fail(p, NULL, "unknown op '%.*s'%s", WEFT_STRING_ARG(name),
                   *suggestion ? suggestion : hint);
}

static const WeftOpInfo *parse_generic_name(WeftParser *p) {
  WeftString name = take_text(p);
  const WeftOpInfo *info = weft_context_find_op(p->context, name);
  if (info) return info;
  if (!name.size || memchr(name.data, '\0', name.size))
    weft_parser_fail(p, NULL, "the name of an op cannot be empty or hold a NUL");
  WeftString dialect = weft_string_slice(name, 0, weft_string_find(name, "."));
  if (weft_context_find_dialect(p->context, dialect)) refuse_name(p, name, "");
  if (!weft_context_options(p->context)->allow_unregistered)
    refuse_name(p, name, "; its dialect is not registered, but " ALLOW_UNREGISTERED_HINT);
  return weft_context_unregistered_op(p->context, name);
}

static const WeftOpInfo *find_in_default_dialect(WeftParser *p, WeftString name) {
  const char *dialect = p->draft->outer->default_dialect;
  if (!dialect) return NULL;
  WeftBuffer full = {p->scratch};
  weft_buffer_puts(&full, dialect);
  weft_buffer_putc(&full, '.');
  weft_buffer_put_string(&full, name);
  return weft_context_find_op(p->context, weft_buffer_string(&full));
}

static const WeftOpInfo *parse_custom_name(WeftParser *p) {
  WeftString name = token_text(p);
  const WeftOpInfo *info = weft_context_find_op(p->context, name);
  if (!info && !memchr(name.data, '.', name.size)) info = find_in_default_dialect(p, name);
  if (!info && at_integer_type(p)) parser_miss(p, "an op");
  if (!info) refuse_name(p, name, "; only the generic form can spell an op that is not registered");
  if (!info->format && !info->def->parse)
    weft_parser_fail(p, NULL, "'%s' has only the generic form", info->name.data);
  advance(p);
  return info;
}

// The generic form

static void parse_generic_type(WeftParser *p) {
  Draft *draft = p->draft;
  const char *start = here(p);
  if (at(p, '(')) {
    parse_functional_type(p, &draft->operand_types[ALL_OPERANDS],
                          &draft->result_types[ALL_RESULTS]);
  } else {
    const WeftType *type = weft_parse_type(p);
    if (type->kind != WEFT_TYPE_FUNCTION)
      weft_parser_fail(p, start, "expected a function type, found %s", weft_type_text(type));
    weft_parser_add_operand_types(p, ALL_OPERANDS, type->function.inputs);
    weft_parser_add_result_types(p, ALL_RESULTS, type->function.results);
  }
  size_t operands = draft->operands[ALL_OPERANDS].count;
  size_t types = draft->operand_types[ALL_OPERANDS].count;
  if (types != operands)
    weft_parser_fail(p, start, "the op has %zu operands, but its type has %zu", operands, types);
}

// (operands)[successors] <properties> (regions) {attributes} : type
static void parse_generic(WeftParser *p) {
  Draft *draft = p->draft;
  expect(p, '(');
  weft_parse_operands(p, ALL_OPERANDS);
  expect(p, ')');
  if (consume(p, '[')) {
    do weft_parse_successor(p);
    while (consume(p, ','));
    expect(p, ']');
  }
  weft_parse_prop_dict(p);
  if (consume(p, '(')) {
    do WEFT_PUSH(&draft->regions, parse_region(p));
    while (consume(p, ','));
    expect(p, ')');
  }
  weft_parse_attr_dict(p);
  expect(p, ':');
  parse_generic_type(p);
}

// Either form

// %a, %b:2 =
static void parse_result_names(WeftParser *p) {
  do {
    ValueName name = {expect(p, TOKEN_VALUE), 1};
    if (consume(p, ':')) {
      const char *start = here(p);
      name.count = parse_unsigned(p, INT32_MAX);
      if (!name.count) weft_parser_fail(p, start, "a name must stand for at least one result");
    }
    WEFT_PUSH(&p->draft->result_names, name);
  } while (consume(p, ','));
  expect(p, '=');
}

static void name_results(WeftParser *p, WeftOp *op) {
  size_t named = 0;
  WEFT_FOR_EACH (name, p->draft->result_names) named += name->count;
  if (named && named != op->num_results)
    weft_parser_fail(p, p->draft->result_names.items[0].name.data,
                     "the op has %u result%s, but the names stand for %zu", op->num_results,
                     op->num_results == 1 ? "" : "s", named);
  WeftValue *results = weft_op_results(op).items;
  WEFT_FOR_EACH (name, p->draft->result_names) {
    define_values(p, name->name, results, name->count);
    results += name->count;
  }
}

static void parse_form(WeftParser *p) {
  Draft *draft = p->draft;
  draft->position = here(p);
  draft->loc = token_loc(p);
  draft->is_generic = at(p, TOKEN_STRING);
  if (draft->is_generic) {
    draft->info = parse_generic_name(p);
    draft->default_dialect = draft->outer->default_dialect;
    parse_generic(p);
    return;
  }
  if (!at(p, TOKEN_KEYWORD)) parser_miss(p, "an op");
  draft->info = parse_custom_name(p);
  draft->default_dialect = draft->info->def->default_dialect;
  if (draft->info->def->parse)
    draft->info->def->parse(p);
  else
    format_parse(p, draft->info->format, draft->spec.attrs);
}

static void evict_parsed_text(WeftParser *p) {
  enum { BATCH_BYTES = 4 << 20 };
  if (here(p) - p->resident < BATCH_BYTES) return;
  const WeftInput *input = weft_context_options(p->context)->input;
  if (input) weft_input_evict(input, span(p->resident, here(p)));
  p->resident = here(p);
}

void parse_op(WeftParser *p, WeftBlock *block) {
  evict_parsed_text(p);
  draft_push(p);
  if (at(p, TOKEN_VALUE)) parse_result_names(p);
  parse_form(p);
  WeftOp *op = finish_op(p);
  if (at_keyword(p, "loc")) place_location(p, parse_trailing_location(p, op->loc), &op->loc);
  weft_block_append(block, op);
  name_results(p, op);
  clear_draft(p->draft);
  draft_pop(p);
}
