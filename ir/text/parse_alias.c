// `#name = attribute` and `!name = type`.
#include "text/parse.h"

// Aliases of aliases can stand for exponentially much text, which some later step would write out.
enum { BASE_EXPANSION = 64 << 20, EXPANSION_PER_BYTE = 256 };

static size_t expansion_limit(const WeftParser *p) {
  return BASE_EXPANSION + EXPANSION_PER_BYTE * (size_t)(p->lexer.end - p->lexer.begin);
}

void parse_alias_definition(WeftParser *p) {
  WeftString name = token_text(p);
  if (weft_string_map_get(&p->aliases, name))
    weft_parser_fail(p, name.data, "the alias %.*s is already defined", WEFT_STRING_ARG(name));
  if (memchr(name.data, '.', name.size))
    weft_parser_fail(p, name.data, "an alias cannot have a '.', which marks a dialect's name");
  advance(p);
  expect(p, '=');

  const char *start = here(p);
  size_t expansion = p->expansion;
  p->expansion = p->deepest = 0;
  Alias *alias = WEFT_NEW(&p->arena, Alias);
  alias->name = name;
  alias->value = name.data[0] == '#' ? weft_parse_attr(p) : weft_attr_type(weft_parse_type(p));
  alias->depth = p->deepest - (name.data[0] == '#'); // a use has descended by that one already
  alias->expansion = p->expansion + (p->lexer.previous_end - start);
  p->expansion = expansion;

  *weft_string_map_slot(&p->aliases, name) = alias;
  WEFT_PUSH(&p->alias_order, alias);
}

const WeftAttr *use_alias(WeftParser *p, WeftString name) {
  const Alias *alias = weft_string_map_get(&p->aliases, name);
  if (!alias)
    weft_parser_fail(p, name.data, "the alias %.*s is not defined", WEFT_STRING_ARG(name));
  reach_depth(p, alias->depth, name.data);
  p->expansion += alias->expansion;
  if (p->expansion > expansion_limit(p))
    weft_parser_fail(p, name.data, "aliases expand past the limit of %zu MiB for this input",
                     expansion_limit(p) >> 20);
  return alias->value;
}

// A name without a definition is kept too, so that the printer does not give it a meaning.
static void note_mention(WeftParser *p, WeftString name) {
  Alias *alias = weft_string_map_get(&p->aliases, name);
  if (alias) alias->is_mentioned = true;
  if (alias || memchr(name.data, '.', name.size)) return;
  void **seen = weft_string_map_slot(&p->undefined_mentions, name);
  if (*seen) return;
  *seen = p;
  WEFT_PUSH(&p->preamble.aliases, (KeptAlias){weft_string_copy(p->preamble.aliases.arena, name)});
}

void note_mentions(WeftParser *p, WeftString body) {
  p->resource_is_mentioned |= weft_string_find(body, "dense_resource<") < body.size;
  for (size_t start = 0; start < body.size; start++) {
    if (body.data[start] != '#' && body.data[start] != '!') continue;
    size_t end = start + 1;
    while (end < body.size && char_is(body.data[end], CHAR_NAME)) end++;
    note_mention(p, weft_string_slice(body, start, end));
  }
}
