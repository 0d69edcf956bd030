// The builtin attributes, locations, and the attributes of dialects.
#include "text/print.h"

typedef enum { WITH_TYPE, WITHOUT_DEFAULT_TYPE, WITHOUT_TYPE } Typing;

// Strings

static bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

void print_quoted(WeftPrinter *p, WeftString text) {
  put_char(p, '"');
  for (size_t start = 0, end = 0; start < text.size; start = ++end) {
    while (end < text.size && is_plain(text.data[end])) end++;
    put_string(p, weft_string_slice(text, start, end));
    if (end == text.size) break;
    put_char(p, '\\');
    if (text.data[end] == '\\')
      put_char(p, '\\');
    else
      print_hex(p, &text.data[end], 1);
  }
  put_char(p, '"');
}

void print_keyword_or_string(WeftPrinter *p, WeftString text) {
  if (is_keyword_text(text.data, text.size))
    put_string(p, text);
  else
    print_quoted(p, text);
}

void weft_print_symbol_name(WeftPrinter *p, WeftString name) {
  put_char(p, '@');
  print_keyword_or_string(p, name);
}

// Locations

static void print_location(WeftPrinter *p, WeftLoc loc);

static void print_position(WeftPrinter *p, WeftLoc position) {
  print_quoted(p, position.attr->string);
  put_char(p, ':');
  put_uint(p, position.line);
  put_char(p, ':');
  put_uint(p, position.column);
}

static void print_range(WeftPrinter *p, const WeftAttr *attr) {
  WeftLoc start = attr->range.start;
  print_position(p, start);
  if (attr->range.end_line == start.line && attr->range.end_column == start.column) return;
  put(p, " to ");
  if (attr->range.end_line != start.line) put_uint(p, attr->range.end_line);
  put_char(p, ':');
  put_uint(p, attr->range.end_column);
}

static void print_fused(WeftPrinter *p, const WeftAttr *attr) {
  put(p, "fused");
  if (attr->fused.metadata) {
    put_char(p, '<');
    weft_print_attr(p, attr->fused.metadata);
    put_char(p, '>');
  }
  put_char(p, '[');
  for (size_t i = 0; i < attr->fused.count; i++) {
    put_separator(p, i);
    print_location(p, attr->fused.locs[i]);
  }
  put_char(p, ']');
}

static void print_location_attr(WeftPrinter *p, const WeftAttr *attr) {
  switch (attr->kind) {
  case WEFT_ATTR_LOC_RANGE: print_range(p, attr); break;
  case WEFT_ATTR_LOC_FUSED: print_fused(p, attr); break;
  case WEFT_ATTR_LOC_NAME:
    print_quoted(p, attr->named.name->string);
    if (!attr->named.child.attr) break;
    put_char(p, '(');
    print_location(p, attr->named.child);
    put_char(p, ')');
    break;
  case WEFT_ATTR_LOC_CALL_SITE:
    put(p, "callsite(");
    print_location(p, attr->call_site.callee);
    put(p, " at ");
    print_location(p, attr->call_site.caller);
    put_char(p, ')');
    break;
  default: put(p, "unknown");
  }
}

// Passes nest locations without bound, so what lies past the limit is printed as unknown.
static void print_location(WeftPrinter *p, WeftLoc loc) {
  const WeftAttr *attr = weft_loc_to_attr(p->context, loc);
  if (print_alias(p, attr)) return;
  if (++p->location_depth < WEFT_MAX_NESTING)
    print_location_attr(p, attr);
  else
    put(p, "unknown");
  p->location_depth--;
}

void print_trailing_location(WeftPrinter *p, WeftLoc loc) {
  if (!p->options.locations) return;
  put(p, " loc(");
  if (p->options.local_scope)
    print_location(p, loc);
  else
    print_deferred_alias(p, weft_loc_to_attr(p->context, loc));
  put_char(p, ')');
}

// Containers

void print_entry(WeftPrinter *p, WeftString name, const WeftAttr *value) {
  print_keyword_or_string(p, name);
  if (value && value->kind == WEFT_ATTR_UNIT) return;
  put(p, " = ");
  weft_print_attr(p, value);
}

static void print_dict(WeftPrinter *p, WeftNamedAttrs entries) {
  put_char(p, '{');
  for (size_t i = 0; i < entries.count; i++) {
    put_separator(p, i);
    print_entry(p, entries.items[i].name->string, entries.items[i].value);
  }
  put_char(p, '}');
}

static void print_array(WeftPrinter *p, WeftAttrs elements) {
  put_char(p, '[');
  for (size_t i = 0; i < elements.count; i++) {
    put_separator(p, i);
    print_attr_briefly(p, elements.items[i]);
  }
  put_char(p, ']');
}

static void print_dense_array(WeftPrinter *p, const WeftAttr *attr) {
  put(p, "array<");
  weft_print_type(p, attr->type);
  if (attr->dense.count) put(p, ": ");
  print_array_elements(p, attr);
  put_char(p, '>');
}

// The rest

static void print_symbol_ref(WeftPrinter *p, WeftAttrs path) {
  for (size_t i = 0; i < path.count; i++) {
    if (i) put(p, "::");
    weft_print_symbol_name(p, path.items[i]->string);
  }
}

static void print_strided(WeftPrinter *p, WeftInts strides, int64_t offset) {
  put(p, "strided<[");
  for (size_t i = 0; i < strides.count; i++) {
    put_separator(p, i);
    print_size(p, strides.items[i]);
  }
  put_char(p, ']');
  if (offset) {
    put(p, ", offset: ");
    print_size(p, offset);
  }
  put_char(p, '>');
}

static void print_distinct(WeftPrinter *p, const WeftAttr *attr) {
  p->contextual++;
  int64_t number = weft_map_get_int(&p->distinct_numbers, attr, p->distinct_numbers.count);
  weft_map_put_int(&p->distinct_numbers, attr, number);
  put(p, "distinct[");
  put_uint(p, number);
  put(p, "]<");
  if (attr->referenced->kind != WEFT_ATTR_UNIT) weft_print_attr(p, attr->referenced);
  put_char(p, '>');
}

void print_attr_body(WeftPrinter *p, const WeftAttr *attr) {
  const WeftAttrDef *def = attr->custom.def;
  const WeftFormat *format = weft_context_attr_format(p->context, def);
  if (def->print)
    def->print(p, attr);
  else if (format)
    format_print(p, format, attr->custom.params.items);
}

static void print_custom(WeftPrinter *p, const void *item) {
  const WeftAttr *attr = item;
  put_char(p, '#');
  put(p, attr->custom.def->name);
  print_attr_body(p, attr);
}

// Returns whether the type must follow.
static bool print_scalar(WeftPrinter *p, const WeftAttr *attr, Typing typing) {
  const WeftType *type = attr->type;
  bool is_hex = print_number(p, type, attr->words);
  if (weft_type_is_i1(type)) return false;
  bool is_default =
      type == weft_type_i64(p->context) || (type == weft_type_f64(p->context) && !is_hex);
  return typing != WITHOUT_DEFAULT_TYPE || !is_default;
}

// Returns whether `attr->type`, if there is one, belongs after a colon.
static bool print_value(WeftPrinter *p, const WeftAttr *attr, Typing typing) {
  switch (attr->kind) {
  case WEFT_ATTR_INTEGER:
  case WEFT_ATTR_FLOAT: return print_scalar(p, attr, typing);
  case WEFT_ATTR_STRING: print_quoted(p, attr->string); return true;
  case WEFT_ATTR_OPAQUE: print_opaque(p, '#', attr->opaque.dialect, attr->opaque.body); return true;
  case WEFT_ATTR_DENSE:
  case WEFT_ATTR_DENSE_STRINGS:
  case WEFT_ATTR_DENSE_RESOURCE:
  case WEFT_ATTR_SPARSE: print_elements_attr(p, attr); return true;
  case WEFT_ATTR_UNIT: put(p, "unit"); break;
  case WEFT_ATTR_TYPE: weft_print_type(p, attr->type); break;
  case WEFT_ATTR_ARRAY: print_array(p, attr->elements); break;
  case WEFT_ATTR_DICT: print_dict(p, attr->dict); break;
  case WEFT_ATTR_SYMBOL_REF: print_symbol_ref(p, attr->path); break;
  case WEFT_ATTR_DENSE_ARRAY: print_dense_array(p, attr); break;
  case WEFT_ATTR_AFFINE_MAP:
  case WEFT_ATTR_AFFINE_SET: print_affine(p, attr); break;
  case WEFT_ATTR_STRIDED: print_strided(p, attr->strided.strides, attr->strided.offset); break;
  case WEFT_ATTR_DISTINCT: print_distinct(p, attr); break;
  case WEFT_ATTR_CUSTOM: print_cached(p, &attr->print_cache, attr, print_custom); break;
  default:
    put(p, "loc(");
    print_location_attr(p, attr);
    put_char(p, ')');
  }
  return false;
}

static void print_in_full(WeftPrinter *p, const WeftAttr *attr, Typing typing) {
  if (!print_value(p, attr, typing) || !attr->type || typing == WITHOUT_TYPE) return;
  put(p, " : ");
  weft_print_type(p, attr->type);
}

static void print_attr(WeftPrinter *p, const WeftAttr *attr, Typing typing) {
  if (!attr)
    put(p, "<<no attribute>>");
  else if (!print_alias(p, attr))
    print_in_full(p, attr, typing);
}

void weft_print_attr(WeftPrinter *p, const WeftAttr *attr) { print_attr(p, attr, WITH_TYPE); }

void weft_print_attr_without_type(WeftPrinter *p, const WeftAttr *attr) {
  print_attr(p, attr, WITHOUT_TYPE);
}

void print_attr_briefly(WeftPrinter *p, const WeftAttr *attr) {
  print_attr(p, attr, WITHOUT_DEFAULT_TYPE);
}

void print_attr_definition(WeftPrinter *p, const WeftAttr *attr) {
  print_in_full(p, attr, WITH_TYPE);
}
