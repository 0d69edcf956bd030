// What starts with '!' or '#': aliases, and the types and attributes of dialects. `!d.name<...>` is
// short for `!d<name<...>>`.
#include "text/format.h"
#include "text/parse.h"

static WeftString without_sigil(WeftString token) {
  return weft_string_slice(token, 1, token.size);
}

static WeftString dialect_of(WeftString name) {
  const char *dot = memchr(name.data, '.', name.size);
  return dot ? span(name.data, dot) : name;
}

static bool body_follows(const WeftParser *p) {
  return p->lexer.token.end < p->lexer.end && *p->lexer.token.end == '<';
}

static bool at_alias(const WeftParser *p) {
  return !body_follows(p) && !memchr(here(p), '.', token_text(p).size);
}

static const WeftAttr *take_alias(WeftParser *p) {
  const WeftAttr *value = use_alias(p, token_text(p));
  advance(p);
  return value;
}

// Of dialects that are not registered

// A body that spans lines is the same whatever ends them.
static WeftString without_carriage_returns(WeftParser *p, WeftString text) {
  if (!memchr(text.data, '\r', text.size)) return text;
  WeftBuffer clean = {p->scratch};
  for (size_t i = 0; i < text.size; i++) {
    while (text.data[i] == '\n' && clean.size && clean.data[clean.size - 1] == '\r') clean.size--;
    weft_buffer_putc(&clean, text.data[i]);
  }
  return weft_buffer_string(&clean);
}

static WeftString parse_opaque_body(WeftParser *p, WeftString dialect) {
  if (!weft_context_options(p->context)->allow_unregistered)
    weft_parser_fail(p, here(p), "the dialect '%.*s' is not registered; " ALLOW_UNREGISTERED_HINT,
                     WEFT_STRING_ARG(dialect));
  if (!is_keyword_text(dialect.data, dialect.size))
    weft_parser_fail(p, here(p), "'%.*s' cannot be the name of a dialect",
                     WEFT_STRING_ARG(dialect));
  const char *separator = dialect.data + dialect.size, *end = p->lexer.token.end;
  const char *error = body_follows(p) ? lexer_skip_body(&p->lexer, &end) : NULL;
  if (error) weft_parser_fail(p, end, "%s", error);
  WeftString body = span(separator + 1, *separator == '.' ? end : end - 1);
  note_mentions(p, body);
  advance_to(p, end);
  return without_carriage_returns(p, body);
}

// Of registered dialects

// Consumes `!d.name` or `!d<name`, returns "d.name", and says whether a '>' is left to close.
static WeftString parse_full_name(WeftParser *p, WeftString dialect, bool *is_bracketed) {
  WeftString name = without_sigil(token_text(p));
  advance(p);
  *is_bracketed = name.size == dialect.size;
  if (!*is_bracketed) return name;
  expect(p, '<');
  WeftString rest = weft_parse_keyword(p);
  return weft_string(
      weft_arena_printf(p->scratch, "%.*s.%.*s", WEFT_STRING_ARG(dialect), WEFT_STRING_ARG(rest)));
}

static const WeftType *parse_type_body(WeftParser *p, const WeftTypeDef *def) {
  const char *start = here(p);
  if (def->parse) return checked_type(p, start, def->parse(p));
  const WeftAttr *params[WEFT_MAX_PARAMS] = {0};
  format_parse(p, weft_context_type_format(p->context, def), params);
  WeftAttrs given = {params, weft_params_count(def->params)};
  return checked_type(p, start, weft_type_custom(p->context, def, given));
}

const WeftAttr *parse_attr_body(WeftParser *p, const WeftAttrDef *def) {
  const char *start = here(p);
  if (def->parse) return checked_attr(p, start, def->parse(p));
  const WeftAttr *params[WEFT_MAX_PARAMS] = {0};
  format_parse(p, weft_context_attr_format(p->context, def), params);
  WeftAttrs given = {params, weft_params_count(def->params)};
  return checked_attr(p, start, weft_attr_custom(p->context, def, given));
}

static const void *parse_named_type(WeftParser *p, const char *start, WeftString name) {
  const WeftTypeDef *def = weft_context_find_type(p->context, name);
  if (!def) weft_parser_fail(p, start, "there is no type !%.*s", WEFT_STRING_ARG(name));
  return parse_type_body(p, def);
}

static const void *parse_named_attr(WeftParser *p, const char *start, WeftString name) {
  const WeftAttrDef *def = weft_context_find_attr(p->context, name);
  if (!def) weft_parser_fail(p, start, "there is no attribute #%.*s", WEFT_STRING_ARG(name));
  return parse_attr_body(p, def);
}

typedef const void *ParseNamed(WeftParser *p, const char *start, WeftString name);

// Returns NULL, having consumed nothing, if the dialect is not registered.
static const void *parse_registered(WeftParser *p, WeftStringMap *known, ParseNamed *parse_named) {
  const char *start = here(p);
  WeftString spelling = simple_spelling(p);
  const void *parsed = spelling.size ? weft_string_map_get(known, spelling) : NULL;
  if (parsed) {
    advance_to(p, start + spelling.size);
    return parsed;
  }
  WeftString dialect = dialect_of(without_sigil(token_text(p)));
  if (!weft_context_find_dialect(p->context, dialect)) return NULL;
  const char *end = p->lexer.token.end;
  bool is_bracketed, has_body = body_follows(p);
  const char *error = has_body ? lexer_skip_body(&p->lexer, &end) : NULL;
  if (error) weft_parser_fail(p, start, "%s", error);
  descend(p);
  parsed = parse_named(p, start, parse_full_name(p, dialect, &is_bracketed));
  ascend(p);
  if (is_bracketed) expect(p, '>');
  if (!has_body && p->lexer.previous_end > end)
    weft_parser_fail(p, end, "the '<' must follow the name without a space");
  if (p->lexer.previous_end == start + spelling.size)
    *weft_string_map_slot(known, spelling) = (void *)parsed;
  return parsed;
}

const WeftType *parse_dialect_type(WeftParser *p) {
  if (at_alias(p)) return take_alias(p)->type;
  const WeftType *type = parse_registered(p, &p->types, parse_named_type);
  if (type) return type;
  WeftString dialect = dialect_of(without_sigil(token_text(p)));
  return weft_type_opaque(p->context, dialect, parse_opaque_body(p, dialect));
}

const WeftAttr *parse_dialect_attr(WeftParser *p, const WeftType *type) {
  if (at_alias(p)) return take_alias(p);
  const WeftAttr *attr = parse_registered(p, &p->attrs, parse_named_attr);
  if (attr) return attr;
  WeftString dialect = dialect_of(without_sigil(token_text(p)));
  WeftString body = parse_opaque_body(p, dialect);
  if (!type && consume(p, ':')) type = weft_parse_type(p);
  return weft_attr_opaque(p->context, dialect, body, type);
}
