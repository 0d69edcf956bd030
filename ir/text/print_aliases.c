// The aliases that are printed before and after the ops.
#include "text/print.h"

// Choosing aliases

static void visit_attr(WeftPrinter *p, const WeftAttr *attr);

// ALIAS_KINDS if it gets none.
static AliasKind alias_kind(const WeftAttr *attr) {
  if (attr->kind == WEFT_ATTR_AFFINE_MAP) return ALIAS_MAP;
  if (attr->kind == WEFT_ATTR_AFFINE_SET) return ALIAS_SET;
  if (attr->kind == WEFT_ATTR_DISTINCT && attr->referenced->kind != WEFT_ATTR_UNIT)
    return ALIAS_DISTINCT;
  return weft_attr_is_location(attr) ? ALIAS_LOC : ALIAS_KINDS;
}

static WeftString fresh_name(WeftPrinter *p, AliasKind kind) {
  static const char *const stems[] = {[ALIAS_MAP] = "#map",
                                      [ALIAS_SET] = "#set",
                                      [ALIAS_LOC] = "#loc",
                                      [ALIAS_DISTINCT] = "#distinct"};
  WeftString name;
  do // a precision of zero prints nothing for the number 0
    name =
        weft_string(weft_arena_printf(&p->arena, "%s%.0u", stems[kind], p->alias_counts[kind]++));
  while (weft_string_map_get(&p->kept_names, name));
  return name;
}

static void add_alias(WeftPrinter *p, KeptAlias alias) {
  if (!weft_map_has(&p->alias_index, alias.value))
    weft_map_put_int(&p->alias_index, alias.value, p->aliases.count);
  WEFT_PUSH(&p->aliases, alias);
}

static void visit_attrs(WeftPrinter *p, WeftAttrs attrs) {
  WEFT_FOR_EACH (attr, attrs) visit_attr(p, *attr);
}

static void visit_type(WeftPrinter *p, const WeftType *type) {
  if (!type || weft_type_is_scalar(type) || cached_text(&type->print_cache)) return;
  if (!weft_map_add(&p->visited, type)) return;
  visit_type(p, type->element);
  if (weft_type_is_shaped(type)) {
    visit_attrs(p,
                WEFT_ATTRS(type->shaped.encoding, type->shaped.layout, type->shaped.memory_space));
  } else if (type->kind == WEFT_TYPE_TUPLE) {
    WEFT_FOR_EACH (member, type->members) visit_type(p, *member);
  } else if (type->kind == WEFT_TYPE_FUNCTION) {
    WEFT_FOR_EACH (input, type->function.inputs) visit_type(p, *input);
    WEFT_FOR_EACH (result, type->function.results) visit_type(p, *result);
  } else if (type->kind == WEFT_TYPE_CUSTOM) {
    visit_attrs(p, type->custom.params);
  }
}

static void visit_location(WeftPrinter *p, WeftLoc loc) {
  if (++p->location_depth < WEFT_MAX_NESTING) visit_attr(p, weft_loc_to_attr(p->context, loc));
  p->location_depth--;
}

static void visit_parts(WeftPrinter *p, const WeftAttr *attr) {
  visit_type(p, attr->type);
  switch (attr->kind) {
  case WEFT_ATTR_ARRAY: visit_attrs(p, attr->elements); break;
  case WEFT_ATTR_CUSTOM: visit_attrs(p, attr->custom.params); break;
  case WEFT_ATTR_DISTINCT: visit_attr(p, attr->referenced); break;
  case WEFT_ATTR_DICT:
    WEFT_FOR_EACH (entry, attr->dict) visit_attr(p, entry->value);
    break;
  case WEFT_ATTR_LOC_NAME:
    if (attr->named.child.attr) visit_location(p, attr->named.child);
    break;
  case WEFT_ATTR_LOC_CALL_SITE:
    visit_location(p, attr->call_site.callee);
    visit_location(p, attr->call_site.caller);
    break;
  case WEFT_ATTR_LOC_FUSED:
    visit_attr(p, attr->fused.metadata);
    for (size_t i = 0; i < attr->fused.count; i++) visit_location(p, attr->fused.locs[i]);
    break;
  default: break;
  }
}

// Parts come first, since an alias must be defined before its use.
static void visit_attr(WeftPrinter *p, const WeftAttr *attr) {
  if (!attr || attr->kind <= WEFT_ATTR_FLOAT || cached_text(&attr->print_cache)) return;
  if (!weft_map_add(&p->visited, attr)) return;
  visit_parts(p, attr);
  AliasKind kind = alias_kind(attr);
  if (kind != ALIAS_KINDS) add_alias(p, (KeptAlias){fresh_name(p, kind), attr});
}

static void visit_op(WeftPrinter *p, const WeftOp *op) {
  visit_attrs(p, (WeftAttrs){weft_op_attrs(op), op->info->attr_count});
  visit_attr(p, op->extra_attrs);
  WEFT_FOR_EACH (result, weft_op_results(op)) visit_type(p, result->type);
  for (size_t i = 0; i < op->num_regions; i++)
    WEFT_FOR_BLOCKS (block, weft_op_region(op, i))
      WEFT_FOR_EACH (argument, weft_block_arguments(block)) visit_type(p, (*argument)->type);
}

void collect_aliases(WeftPrinter *p, const WeftOp *root) {
  const Preamble *preamble = preamble_of(root);
  WEFT_FOR_EACH (kept, preamble->aliases) *weft_string_map_slot(&p->kept_names, kept->name) = kept;
  WEFT_FOR_EACH (kept, preamble->aliases) {
    if (!kept->value) continue;
    if (weft_map_add(&p->visited, kept->value)) visit_parts(p, kept->value);
    add_alias(p, *kept);
  }
  visit_op(p, root);
  WEFT_FOR_NESTED_OPS (op, root) visit_op(p, op);
}

// Printing aliases

void print_alias_definitions(WeftPrinter *p) {
  for (; p->defined_aliases < p->aliases.count; p->defined_aliases++) {
    KeptAlias alias = p->aliases.items[p->defined_aliases];
    put_string(p, alias.name);
    put(p, " = ");
    print_attr_definition(p, alias.value);
    weft_print_newline(p, 0);
  }
}

bool print_alias(WeftPrinter *p, const WeftAttr *attr) {
  p->contextual += alias_kind(attr) != ALIAS_KINDS;
  if (!p->defined_aliases) return false;
  size_t index = weft_map_get_int(&p->alias_index, attr, -1);
  if (index >= p->defined_aliases) return false;
  p->contextual++;
  put_string(p, p->aliases.items[index].name);
  return true;
}

void print_deferred_alias(WeftPrinter *p, const WeftAttr *location) {
  visit_attr(p, location);
  put_string(p, p->aliases.items[weft_map_get_int(&p->alias_index, location, 0)].name);
}
