// The names of values and blocks. As in MLIR, a value's name is visible in nested regions, where it
// cannot be defined again, and either kind of name may be used before its definition.
#include "text/draft.h"

typedef struct EarlyUse {
  struct EarlyUse *next; // of the same name
  ValueRef ref;
  const WeftType *type;   // or NULL if any will do
  WeftValue *placeholder; // NULL once the definition has replaced it
} EarlyUse;

typedef struct Label {
  WeftString name; // where it is defined, or else first used
  WeftBlock *block;
  bool is_defined;
} Label;

void scope_open(WeftParser *p, Scope *scope) {
  *scope = (Scope){p->scope, p->visible.count, {{p->scratch}}, {p->scratch}};
  p->scope = scope;
}

void scope_close(WeftParser *p) {
  WEFT_FOR_EACH (label, p->scope->label_order)
    if (!(*label)->is_defined)
      weft_parser_fail(p, (*label)->name.data, "the block %.*s is not defined in this region",
                       WEFT_STRING_ARG((*label)->name));
  while (p->visible.count > p->scope->first_visible) {
    Binding *binding = WEFT_POP(&p->visible).binding;
    binding->count = 0;
    binding->early_uses = NULL;
  }
  p->scope = p->scope->outer;
}

// Values

// Names that differ only in a last digit share a page. Most names are numbered in the order of the
// text, so the table is a tenth of the size, and nine in ten new names miss no cache.
typedef struct {
  WeftString stem;
  uint64_t head; // its leading_bytes, with the lowest bit flipped if a digit follows
  Binding bindings[];
} NamePage;

static bool same_stem(const void *item, const void *key) {
  const NamePage *a = item, *b = key;
  if (a->head != b->head || a->stem.size != b->stem.size) return false;
  return a->stem.size <= sizeof a->head || weft_string_equal(a->stem, b->stem);
}

static uint64_t hash_stem(const NamePage *page) {
  if (page->stem.size <= sizeof page->head) return weft_hash_mix(0, page->head);
  return weft_hash_bytes(page->stem.data, page->stem.size, page->head);
}

static Binding *find_binding(WeftParser *p, WeftString name) {
  char last = name.data[name.size - 1];
  bool is_numbered = char_is(last, CHAR_DIGIT);
  WeftString stem = {name.data, name.size - is_numbered};
  NamePage key = {stem, leading_bytes(p, stem) ^ is_numbered};
  uint64_t hash = hash_stem(&key);
  NamePage *page = weft_table_find(&p->name_pages, hash, same_stem, &key);
  if (!page) {
    page = weft_arena_calloc(&p->arena, 1, sizeof key + (is_numbered ? 10 : 1) * sizeof(Binding));
    *page = key;
    weft_table_insert(&p->name_pages, hash, page);
  }
  return &page->bindings[is_numbered ? last - '0' : 0];
}

// Of a name that is defined.
static const char *definition_of(const WeftParser *p, const Binding *binding) {
  const Definition *definition = p->visible.items;
  while (definition->binding != binding) definition++;
  return definition->position;
}

static const char *ref_text(WeftParser *p, ValueRef ref) {
  const char *name = weft_arena_printf(p->scratch, "%.*s", (int)ref.name_size, ref.position);
  return ref.number ? weft_arena_printf(p->scratch, "%s#%u", name, ref.number) : name;
}

ValueRef parse_value_ref(WeftParser *p) {
  WeftString name = expect(p, TOKEN_VALUE);
  ValueRef ref = {find_binding(p, name), name.data, name.size};
  if (!at(p, TOKEN_HASH) || !char_is(here(p)[1], CHAR_DIGIT)) return ref;
  uint64_t number;
  if (!integer_value(span(here(p) + 1, p->lexer.token.end), UINT32_MAX, &number))
    weft_parser_fail(p, here(p), "the number of the result is out of range");
  ref.number = number;
  advance(p);
  return ref;
}

static WeftValue *select_value(WeftParser *p, ValueRef ref) {
  if (ref.number >= ref.binding->count)
    weft_parser_fail(p, ref.position, "%s does not exist: the name stands for %u value%s",
                     ref_text(p, ref), ref.binding->count, ref.binding->count == 1 ? "" : "s");
  return &ref.binding->values[ref.number];
}

static _Noreturn void refuse_type(WeftParser *p, ValueRef ref, const char *position,
                                  const WeftType *type, const char *earlier,
                                  const WeftType *earlier_type) {
  parser_error(p, position, "%s has the type %s here, but %s before", ref_text(p, ref),
               weft_type_text(type), weft_type_text(earlier_type));
  parser_note(p, earlier, "it has that type here");
  parser_unwind(p);
}

static WeftValue *use_early(WeftParser *p, ValueRef ref, const WeftType *type) {
  EarlyUse *last = ref.binding->early_uses;
  if (last && last->ref.number == ref.number && last->type) {
    if (type && type != last->type)
      refuse_type(p, ref, ref.position, type, last->ref.position, last->type);
    return last->placeholder;
  }
  EarlyUse *use = ref.binding->early_uses = WEFT_NEW(&p->arena, EarlyUse);
  *use =
      (EarlyUse){last, ref, type, weft_value_placeholder(type ? type : weft_type_none(p->context))};
  WEFT_PUSH(&p->early_uses, use);
  return use->placeholder;
}

WeftValue *resolve_value(WeftParser *p, ValueRef ref, const WeftType *type) {
  if (!ref.binding->count) return use_early(p, ref, type);
  WeftValue *value = select_value(p, ref);
  if (type && type != value->type)
    refuse_type(p, ref, ref.position, type, definition_of(p, ref.binding), value->type);
  return value;
}

void define_values(WeftParser *p, WeftString name, WeftValue *values, uint32_t count) {
  Binding *binding = find_binding(p, name);
  if (binding->count) {
    parser_error(p, name.data, "%.*s is already defined", WEFT_STRING_ARG(name));
    parser_note(p, definition_of(p, binding), "it is defined here");
    parser_unwind(p);
  }
  EarlyUse *early_uses = binding->early_uses;
  *binding = (Binding){count, {values}};
  WEFT_PUSH(&p->visible, (Definition){binding, name.data});
  for (EarlyUse *use = early_uses; use; use = use->next) {
    WeftValue *value = select_value(p, use->ref);
    if (use->type && use->type != value->type)
      refuse_type(p, use->ref, name.data, value->type, use->ref.position, use->type);
    weft_value_replace_uses(use->placeholder, value);
    use->placeholder = NULL;
  }
}

void refuse_early_use(WeftParser *p, WeftString name) {
  const Binding *binding = find_binding(p, name);
  if (binding->count || !binding->early_uses) return;
  parser_error(p, name.data, "%.*s is used before this argument defines it", WEFT_STRING_ARG(name));
  parser_note(p, binding->early_uses->ref.position, "it is used here");
  parser_unwind(p);
}

void check_early_uses(WeftParser *p) {
  const EarlyUse *first = NULL;
  WEFT_FOR_EACH (use, p->early_uses)
    if ((*use)->placeholder && (!first || (*use)->ref.position < first->ref.position)) first = *use;
  if (first) weft_parser_fail(p, first->ref.position, "%s is not defined", ref_text(p, first->ref));
}

// Blocks

static Label *find_label(WeftParser *p, WeftString name) {
  void **slot = weft_string_map_slot(&p->scope->labels, name);
  if (*slot) return *slot;
  Label *label = *slot = WEFT_NEW(p->scope->label_order.arena, Label);
  *label = (Label){name, weft_block_create(p->context)};
  WEFT_PUSH(&p->scope->label_order, label);
  return label;
}

WeftBlock *parse_block_ref(WeftParser *p) { return find_label(p, expect(p, TOKEN_BLOCK))->block; }

WeftBlock *parse_block_label(WeftParser *p) {
  WeftString name = expect(p, TOKEN_BLOCK);
  Label *label = find_label(p, name);
  if (label->is_defined) {
    parser_error(p, name.data, "the block %.*s is already defined", WEFT_STRING_ARG(name));
    parser_note(p, label->name.data, "it is defined here");
    parser_unwind(p);
  }
  *label = (Label){name, label->block, true};
  return label->block;
}
