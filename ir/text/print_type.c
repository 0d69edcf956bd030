// The builtin types, and those of dialects.
#include "text/print.h"

void print_cached(WeftPrinter *p, const void *const *cache, const void *item,
                  void (*print)(WeftPrinter *p, const void *item)) {
  enum { MAX_CACHED = 512 };
  const CachedText *known = cached_text(cache);
  if (known) {
    weft_buffer_append(&p->out, known->data, known->size);
    return;
  }
  size_t start = p->out.size, contextual = p->contextual;
  print(p, item);
  size_t size = p->out.size - start;
  if (p->contextual != contextual || size > MAX_CACHED) return;
  CachedText *text = weft_arena_calloc(weft_context_arena(p->context), 1, sizeof *text + size + 1);
  text->size = size;
  memcpy(text->data, p->out.data + start, size);
  __atomic_store_n((const void **)cache, text, __ATOMIC_RELEASE);
}

// Lists

void weft_print_types(WeftPrinter *p, WeftTypes types) {
  for (size_t i = 0; i < types.count; i++) {
    put_separator(p, i);
    weft_print_type(p, types.items[i]);
  }
}

void print_after_arrow(WeftPrinter *p, WeftTypes types) {
  bool is_bare =
      types.count == 1 && !(types.items[0] && types.items[0]->kind == WEFT_TYPE_FUNCTION);
  if (!is_bare) put_char(p, '(');
  weft_print_types(p, types);
  if (!is_bare) put_char(p, ')');
}

void weft_print_arrow_types(WeftPrinter *p, WeftTypes types) {
  if (!types.count) return;
  put(p, " -> ");
  print_after_arrow(p, types);
}

// Shaped types

void print_size(WeftPrinter *p, int64_t size) {
  if (size == WEFT_DYNAMIC)
    put_char(p, '?');
  else
    weft_print_int(p, size);
}

static void print_shape(WeftPrinter *p, WeftInts shape, WeftInts scalable) {
  for (size_t axis = 0, next = 0; axis < shape.count; axis++) {
    bool is_scalable = next < scalable.count && scalable.items[next] == (int64_t)axis;
    next += is_scalable;
    if (is_scalable) put_char(p, '[');
    print_size(p, shape.items[axis]);
    put(p, is_scalable ? "]x" : "x");
  }
}

void weft_print_dimensions(WeftPrinter *p, WeftInts shape) { print_shape(p, shape, (WeftInts){0}); }

static void print_shaped(WeftPrinter *p, const char *opening, const WeftType *type) {
  const WeftShaped *shaped = &type->shaped;
  put(p, opening);
  if (shaped->unranked) put(p, "*x");
  print_shape(p, shaped->shape, shaped->scalable);
  weft_print_type(p, type->element);
  if (shaped->encoding || shaped->layout) {
    put(p, ", ");
    weft_print_attr(p, shaped->encoding ? shaped->encoding : shaped->layout);
  }
  if (shaped->memory_space) {
    put(p, ", ");
    print_attr_briefly(p, shaped->memory_space);
  }
  put_char(p, '>');
}

// Types of dialects

// Whether `dialect.body` would be read back as this body: a name, then at most one `<...>`.
static bool can_follow_dot(WeftString body) {
  // Between brackets, a last '-' would make an arrow of the '>'. Only a name can end in one.
  if (body.size && body.data[body.size - 1] == '-') return true;
  if (!body.size || !char_is(body.data[0], CHAR_LETTER) || body.data[0] == '_') return false;
  const char *at = body.data, *end = body.data + body.size;
  while (at < end && *at != '$' && char_is(*at, CHAR_KEYWORD)) at++;
  if (at == end) return true;
  Lexer lexer = {.begin = body.data, .end = end};
  return *at == '<' && !lexer_skip_body(&lexer, &at) && at == end;
}

void print_opaque(WeftPrinter *p, char sigil, WeftString dialect, WeftString body) {
  bool is_dotted = can_follow_dot(body);
  put_char(p, sigil);
  put_string(p, dialect);
  put_char(p, is_dotted ? '.' : '<');
  put_string(p, body);
  if (!is_dotted) put_char(p, '>');
}

static void print_custom(WeftPrinter *p, const WeftType *type) {
  const WeftTypeDef *def = type->custom.def;
  put_char(p, '!');
  put(p, def->name);
  const WeftFormat *format = weft_context_type_format(p->context, def);
  if (def->print)
    def->print(p, type);
  else if (format)
    format_print(p, format, type->custom.params.items);
}

static void print_uncached(WeftPrinter *p, const void *item) {
  static const char *const integer_prefixes[] = {
      [WEFT_SIGNLESS] = "i", [WEFT_SIGNED] = "si", [WEFT_UNSIGNED] = "ui"};
  const WeftType *type = item;
  switch (type->kind) {
  case WEFT_TYPE_INTEGER:
    put(p, integer_prefixes[type->signedness]);
    put_uint(p, type->width);
    break;
  case WEFT_TYPE_INDEX: put(p, "index"); break;
  case WEFT_TYPE_FLOAT: put(p, weft_float_info(type->format)->name); break;
  case WEFT_TYPE_NONE: put(p, "none"); break;
  case WEFT_TYPE_COMPLEX:
    put(p, "complex<");
    weft_print_type(p, type->element);
    put_char(p, '>');
    break;
  case WEFT_TYPE_TUPLE:
    put(p, "tuple<");
    weft_print_types(p, type->members);
    put_char(p, '>');
    break;
  case WEFT_TYPE_FUNCTION:
    put_char(p, '(');
    weft_print_types(p, type->function.inputs);
    put(p, ") -> ");
    print_after_arrow(p, type->function.results);
    break;
  case WEFT_TYPE_VECTOR: print_shaped(p, "vector<", type); break;
  case WEFT_TYPE_TENSOR: print_shaped(p, "tensor<", type); break;
  case WEFT_TYPE_MEMREF: print_shaped(p, "memref<", type); break;
  case WEFT_TYPE_OPAQUE: print_opaque(p, '!', type->opaque.dialect, type->opaque.body); break;
  case WEFT_TYPE_CUSTOM: print_custom(p, type); break;
  }
}

void weft_print_type(WeftPrinter *p, const WeftType *type) {
  if (type)
    print_cached(p, &type->print_cache, type, print_uncached);
  else
    put(p, "<<no type>>");
}
