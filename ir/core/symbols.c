#include "core/rules.h"

#include <weft/symbols.h>

const WeftAttr *weft_symbol_attr(const WeftOp *op) {
  const WeftAttr *name = NULL;
  if (op->info->symbol_attr >= 0) name = weft_op_attr(op, op->info->symbol_attr);
  if (!weft_op_is_registered(op)) name = weft_op_find_attr(op, "sym_name");
  return name && name->kind == WEFT_ATTR_STRING ? name : NULL;
}

const char *weft_symbol_name(const WeftOp *op) {
  const WeftAttr *name = weft_symbol_attr(op);
  return name ? name->string.data : NULL;
}

bool weft_symbol_is_public(const WeftOp *op) {
  const WeftAttr *visibility = weft_op_find_attr(op, "sym_visibility");
  return !visibility || visibility->kind != WEFT_ATTR_STRING ||
         weft_string_is(visibility->string, "public");
}

// Of several ops with one name, which the verifier refuses, the index holds the first to come. The
// others are counted, so that one can take its place when it goes.
typedef struct {
  WeftMap ops;
  size_t hidden;
} SymbolIndex;

void symbols_add(WeftOp *op) {
  const WeftAttr *name = weft_symbol_attr(op);
  if (!name) return;
  WeftArena *arena = weft_context_arena(name->context);
  if (!op->block->symbols) op->block->symbols = &WEFT_NEW(arena, SymbolIndex)->ops;
  SymbolIndex *index = (SymbolIndex *)op->block->symbols;
  index->ops.arena = arena;
  void **slot = weft_map_slot(&index->ops, name);
  if (*slot)
    index->hidden++;
  else
    *slot = op;
}

static WeftOp *find_namesake(const WeftOp *op, const WeftAttr *name) {
  WEFT_FOR_OPS (other, op->block)
    if (other != op && weft_symbol_attr(other) == name) return other;
  return NULL;
}

void symbols_remove(WeftOp *op, const WeftAttr *name) {
  if (!name) return;
  SymbolIndex *index = (SymbolIndex *)op->block->symbols;
  void **slot = weft_map_find(&index->ops, name);
  if (*slot == op) *slot = index->hidden ? find_namesake(op, name) : NULL;
  if (*slot)
    index->hidden--;
  else
    weft_map_remove(&index->ops, name);
}

// An unregistered op may be a table if it has the shape of one.
static bool may_be_table(const WeftOp *op) {
  return weft_op_has_trait(op, WEFT_SYMBOL_TABLE) ||
         (!weft_op_is_registered(op) && op->num_regions == 1);
}

WeftOp *weft_symbol_table_around(const WeftOp *op) {
  while (op && !weft_op_has_trait(op, WEFT_SYMBOL_TABLE)) op = weft_op_parent(op);
  return (WeftOp *)op;
}

static WeftOp *find_child(const WeftOp *table, const WeftAttr *name) {
  const WeftBlock *body = table && may_be_table(table) ? weft_op_body(table, 0) : NULL;
  return body && body->symbols ? weft_map_get(body->symbols, name) : NULL;
}

WeftOp *weft_symbol_lookup_in(const WeftOp *table, const WeftAttr *name) {
  if (name->kind != WEFT_ATTR_SYMBOL_REF) return find_child(table, name);
  WEFT_FOR_EACH (step, name->path) table = find_child(table, *step);
  return (WeftOp *)table;
}

WeftOp *weft_symbol_lookup(const WeftOp *from, const WeftAttr *name) {
  for (; from; from = weft_op_parent(from)) {
    WeftOp *symbol = may_be_table(from) ? weft_symbol_lookup_in(from, name) : NULL;
    if (symbol || weft_op_has_trait(from, WEFT_SYMBOL_TABLE)) return symbol;
  }
  return NULL;
}

static const WeftAttr *numbered(WeftContext *ctx, const char *stem, size_t number) {
  WeftArena *scratch = weft_scratch_begin(ctx);
  const WeftAttr *name = weft_attr_cstring(ctx, weft_arena_printf(scratch, "%s_%zu", stem, number));
  weft_scratch_end(ctx, scratch);
  return name;
}

// Doubles, then bisects, so that naming many symbols after one stem is not quadratic.
const WeftAttr *weft_symbol_unique_name(WeftOp *table, const char *stem) {
  WeftContext *ctx = weft_op_context(table);
  const WeftAttr *plain = weft_attr_cstring(ctx, stem);
  if (!find_child(table, plain)) return plain;
  size_t taken = 0, vacant = 1;
  for (; find_child(table, numbered(ctx, stem, vacant)); vacant *= 2) taken = vacant;
  while (vacant - taken > 1) {
    size_t middle = taken + (vacant - taken) / 2;
    *(find_child(table, numbered(ctx, stem, middle)) ? &taken : &vacant) = middle;
  }
  return numbered(ctx, stem, vacant);
}

// Aliases let a small text describe a huge tree of shared attributes, hence `seen`.
typedef struct {
  WEFT_ARRAY(const WeftAttr *) pending;
  WeftMap seen;
} AttrSearch;

static void look_at(AttrSearch *search, const WeftAttr *attr) {
  if (!attr) return;
  switch (attr->kind) {
  case WEFT_ATTR_SYMBOL_REF:
  case WEFT_ATTR_ARRAY:
  case WEFT_ATTR_DICT:
  case WEFT_ATTR_DISTINCT:
  case WEFT_ATTR_CUSTOM:
    if (weft_map_add(&search->seen, attr)) WEFT_PUSH(&search->pending, attr);
    break;
  default: break;
  }
}

static void look_inside(AttrSearch *search, const WeftAttr *attr) {
  if (attr->kind == WEFT_ATTR_DISTINCT) {
    look_at(search, attr->referenced);
  } else if (attr->kind == WEFT_ATTR_DICT) {
    WEFT_FOR_EACH (entry, attr->dict) look_at(search, entry->value);
  } else {
    WeftAttrs parts = attr->kind == WEFT_ATTR_ARRAY ? attr->elements : attr->custom.params;
    WEFT_FOR_EACH (part, parts) look_at(search, *part);
  }
}

void weft_op_visit_references(const WeftOp *op, void (*visit)(void *user, const WeftAttr *ref),
                              void *user) {
  if (!op->extra_attrs && !op->info->attr_count) return;
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  AttrSearch search = {{scratch}, {scratch}};
  look_at(&search, op->extra_attrs);
  for (unsigned i = 0; i < op->info->attr_count; i++) look_at(&search, weft_op_attr(op, i));
  while (search.pending.count) {
    const WeftAttr *attr = WEFT_POP(&search.pending);
    if (attr->kind == WEFT_ATTR_SYMBOL_REF)
      visit(user, attr);
    else
      look_inside(&search, attr);
  }
  weft_scratch_end(weft_op_context(op), scratch);
}
