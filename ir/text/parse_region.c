// Regions, blocks, their arguments, and function signatures.
#include "text/draft.h"

// Arguments

static ValueName parse_name(WeftParser *p) {
  TrailingLoc loc = {token_loc(p)};
  return (ValueName){expect(p, TOKEN_VALUE), 1, loc};
}

static void define_argument(WeftParser *p, WeftBlock *block, ValueName name, const WeftType *type) {
  WeftValue *value = weft_block_add_argument(block, type, name.loc.loc);
  place_location(p, name.loc, &((WeftArgument *)value)->loc);
  define_values(p, name.name, value, 1);
}

void weft_parse_argument_name(WeftParser *p) {
  WEFT_PUSH(&p->draft->argument_names, parse_name(p));
}

void weft_parser_add_argument_type(WeftParser *p, const WeftType *type) {
  WEFT_PUSH(&p->draft->argument_types, type);
}

void weft_parser_add_argument_types(WeftParser *p, WeftTypes types) {
  WEFT_FOR_EACH (type, types) weft_parser_add_argument_type(p, *type);
}

static void parse_argument_location(WeftParser *p) {
  ValueName *name = &WEFT_LAST(&p->draft->argument_names);
  name->loc = parse_trailing_location(p, name->loc.loc);
}

static const WeftType *parse_typed_argument(WeftParser *p) {
  weft_parse_argument_name(p);
  expect(p, ':');
  const WeftType *type = weft_parse_type(p);
  weft_parser_add_argument_type(p, type);
  return type;
}

void weft_parse_arguments(WeftParser *p) {
  for (size_t i = 0; weft_parse_item(p, "()", i); i++) {
    parse_typed_argument(p);
    parse_argument_location(p);
  }
}

size_t weft_parse_assignments(WeftParser *p, unsigned field) {
  if (!at(p, '(')) parser_reject(p, "'('");
  size_t count = 0;
  for (; weft_parse_item(p, "()", count); count++) {
    weft_parse_argument_name(p);
    parse_argument_location(p);
    expect(p, '=');
    weft_parse_operand(p, field);
  }
  return count;
}

// Gives `block` the arguments that the draft has collected.
static void define_arguments(WeftParser *p, WeftBlock *block) {
  Draft *draft = p->draft;
  if (draft->argument_names.count != draft->argument_types.count)
    weft_parser_fail(p, NULL, "the region has %zu arguments, but there are types for %zu",
                     draft->argument_names.count, draft->argument_types.count);
  for (size_t i = 0; i < draft->argument_names.count; i++)
    define_argument(p, block, draft->argument_names.items[i], draft->argument_types.items[i]);
  draft->argument_names.count = draft->argument_types.count = 0;
}

// Regions

static WeftBlock *parse_block_header(WeftParser *p) {
  WeftBlock *block = parse_block_label(p);
  if (at(p, '(')) weft_parse_arguments(p);
  define_arguments(p, block);
  expect(p, ':');
  return block;
}

static WeftBlock *open_entry_block(WeftParser *p) {
  if (at(p, TOKEN_BLOCK)) {
    if (p->draft->argument_names.count)
      weft_parser_fail(p, here(p), "the entry block has no label when the op names its arguments");
    p->draft->argument_types.count = 0;
    return parse_block_header(p);
  }
  WeftBlock *block = weft_block_create(p->context);
  WEFT_FOR_EACH (name, p->draft->argument_names) refuse_early_use(p, name->name);
  define_arguments(p, block);
  return block;
}

WeftRegion *parse_region(WeftParser *p) {
  WeftRegion *region = WEFT_NEW(p->scratch, WeftRegion);
  descend(p);
  expect(p, '{');
  Scope scope;
  scope_open(p, &scope);
  while (!at(p, '}') || p->draft->argument_names.count) {
    WeftBlock *block = region->first ? parse_block_header(p) : open_entry_block(p);
    weft_region_insert(region, NULL, block);
    while (!at(p, '}') && !at(p, TOKEN_BLOCK)) parse_op(p, block);
  }
  scope_close(p);
  advance(p);
  ascend(p);
  return region;
}

static void add_implied_parts(WeftParser *p, WeftRegion *region, unsigned field) {
  const WeftOpInfo *info = p->draft->info;
  if (!region->first && region_implies_block(info, field))
    weft_region_insert(region, NULL, weft_block_create(p->context));
  const WeftRegionField *def = &info->def->regions[field];
  if (!(def->flags & WEFT_IMPLICIT_TERMINATOR) || weft_block_terminator(region->last)) return;
  const WeftOpInfo *terminator = weft_context_op_info(p->context, def->terminator);
  weft_block_append(region->last, weft_op_create(terminator, p->draft->loc, &(WeftOpSpec){0}));
}

WeftRegion *weft_parse_region(WeftParser *p, unsigned field) {
  Draft *draft = p->draft;
  assert(field < draft->info->region_count);
  if (!draft->regions.count) check_operands_so_far(p);
  WeftRegion *region = parse_region(p);
  add_implied_parts(p, region, field);
  bool is_variadic = draft->info->def->regions[field].flags & WEFT_VARIADIC;
  size_t index = is_variadic ? WEFT_MAX(field, draft->regions.count) : field;
  while (draft->regions.count <= index) WEFT_PUSH(&draft->regions, NULL);
  return draft->regions.items[index] = region;
}

// Signatures

// The arguments or the results of a signature.
typedef struct {
  TypeList types;
  AttrList dicts;
  bool has_attrs;
} Side;

static void parse_side_attrs(WeftParser *p, Side *side) {
  const WeftAttr *dict = at(p, '{') ? weft_parse_attr(p) : NULL;
  side->has_attrs |= dict && dict->dict.count;
  WEFT_PUSH(&side->dicts, dict);
}

static const WeftAttr *side_attrs(WeftParser *p, Side *side) {
  if (!side->has_attrs) return NULL;
  WEFT_FOR_EACH (dict, side->dicts)
    if (!*dict) *dict = weft_attr_dict(p->context, (WeftNamedAttrs){0});
  return weft_attr_array(p->context, AS_SPAN(WeftAttrs, side->dicts));
}

static void parse_inputs(WeftParser *p, Side *inputs) {
  bool named = false;
  for (size_t i = 0; weft_parse_item(p, "()", i); i++) {
    if (i == 0) named = at(p, TOKEN_VALUE);
    if (named != at(p, TOKEN_VALUE))
      weft_parser_fail(p, here(p), "either all arguments have names or none has");
    WEFT_PUSH(&inputs->types, named ? parse_typed_argument(p) : weft_parse_type(p));
    parse_side_attrs(p, inputs);
    if (named)
      parse_argument_location(p);
    else if (at_keyword(p, "loc"))
      parse_location(p); // a declaration has no argument to keep it
  }
}

static void parse_results(WeftParser *p, Side *results) {
  if (!at(p, '(')) {
    WEFT_PUSH(&results->types, weft_parse_type(p));
    return;
  }
  for (size_t i = 0; weft_parse_item(p, "()", i); i++) {
    WEFT_PUSH(&results->types, weft_parse_type(p));
    parse_side_attrs(p, results);
  }
}

WeftFunctionSignature weft_parse_signature(WeftParser *p) {
  Side inputs = {{p->scratch}, {p->scratch}}, results = inputs;
  parse_inputs(p, &inputs);
  if (consume(p, TOKEN_ARROW)) parse_results(p, &results);
  const WeftType *type = weft_type_function(p->context, AS_SPAN(WeftTypes, inputs.types),
                                            AS_SPAN(WeftTypes, results.types));
  return (WeftFunctionSignature){type, side_attrs(p, &inputs), side_attrs(p, &results)};
}
