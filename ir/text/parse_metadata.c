// The section that may end a file:
//   {-# dialect_resources: {builtin: {name: "0x..."}}, external_resources: {tool: {key: true}} #-}
#include "text/parse.h"

static WeftString parse_key(WeftParser *p) {
  if (!at(p, TOKEN_KEYWORD) && !at(p, TOKEN_STRING)) parser_reject(p, "the name of a resource");
  return take_text(p);
}

WeftResource *parse_resource_name(WeftParser *p) {
  WeftString name = parse_key(p);
  void **slot = weft_string_map_slot(&p->resources, name);
  if (!*slot) *slot = weft_resource_create(p->context, name);
  return *slot;
}

// A blob starts with its alignment, in four bytes.
static void parse_blob(WeftParser *p) {
  WeftResource *resource = parse_resource_name(p);
  expect(p, ':');
  WeftString token = expect(p, TOKEN_STRING);
  WeftString bytes = decode_hex_token(p, token);
  uint32_t alignment;
  if (bytes.size < sizeof alignment)
    weft_parser_fail(p, token.data, "a blob starts with its alignment, in four bytes");
  memcpy(&alignment, bytes.data, sizeof alignment);
  if (alignment & (alignment - 1))
    weft_parser_fail(p, token.data, "the blob's alignment, %u, is not a power of two", alignment);
  resource->alignment = alignment;
  resource->size = bytes.size - sizeof alignment;
  // Moved to the start of its memory, which is aligned as dense data is.
  resource->data = memmove((char *)bytes.data, bytes.data + sizeof alignment, resource->size);
  if (p->resource_is_mentioned) WEFT_PUSH(&p->preamble.resources, resource);
}

static void parse_foreign_entry(WeftParser *p, bool external, WeftString group) {
  WeftArena *arena = weft_context_arena(p->context);
  WeftString key = token_text(p);
  parse_key(p);
  expect(p, ':');
  if (!at(p, TOKEN_STRING) && !at_keyword(p, "true") && !at_keyword(p, "false"))
    parser_reject(p, "a string, true or false");
  WEFT_PUSH(&p->preamble.entries, (KeptEntry){external, group, weft_string_copy(arena, key),
                                              weft_string_copy(arena, token_text(p))});
  advance(p);
}

static void parse_group(WeftParser *p, bool external) {
  WeftString name = weft_parse_keyword(p);
  bool is_builtin = !external && weft_string_is(name, "builtin");
  if (!external && !is_builtin &&
      (weft_context_find_dialect(p->context, name) ||
       !weft_context_options(p->context)->allow_unregistered))
    weft_parser_fail(p, name.data, "no dialect '%.*s' has resources", WEFT_STRING_ARG(name));
  name = weft_string_copy(weft_context_arena(p->context), name);
  expect(p, ':');
  for (size_t i = 0; weft_parse_item(p, "{}", i); i++) {
    if (is_builtin)
      parse_blob(p);
    else
      parse_foreign_entry(p, external, name);
  }
}

void parse_file_metadata(WeftParser *p) {
  advance(p);
  if (consume(p, TOKEN_METADATA_END)) return;
  do {
    bool external = consume_keyword(p, "external_resources");
    if (!external && !consume_keyword(p, "dialect_resources"))
      parser_reject(p, "dialect_resources or external_resources");
    expect(p, ':');
    for (size_t i = 0; weft_parse_item(p, "{}", i); i++) parse_group(p, external);
  } while (consume(p, ','));
  expect(p, TOKEN_METADATA_END);
}
