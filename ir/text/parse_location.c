// What stands inside loc(...).
#include "text/parse.h"

static WeftLoc parse_instance(WeftParser *p);

static WeftLoc as_location(WeftParser *p, const char *position, const WeftAttr *attr) {
  if (!weft_attr_is_location(attr))
    weft_parser_fail(p, position, "expected a location, found %s", weft_attr_text(attr));
  return weft_loc_from_attr(attr);
}

static uint32_t parse_coordinate(WeftParser *p) { return parse_unsigned(p, UINT32_MAX); }

// line[:column[ to [line]:column]]
static WeftLoc parse_position(WeftParser *p, const WeftAttr *file) {
  WeftLoc start = weft_loc_position(file, parse_coordinate(p), 0);
  if (!consume(p, ':')) return start;
  start.column = parse_coordinate(p);
  if (!consume_keyword(p, "to")) return start;
  uint32_t end_line = at(p, ':') ? start.line : parse_coordinate(p);
  expect(p, ':');
  return weft_loc_range(start, end_line, parse_coordinate(p));
}

static WeftLoc parse_name_or_position(WeftParser *p) {
  const WeftAttr *string = take_string(p);
  if (consume(p, ':')) return parse_position(p, string);
  if (!consume(p, '(')) return weft_loc_name(string, weft_loc_unknown());
  WeftLoc child = parse_instance(p);
  expect(p, ')');
  return weft_loc_name(string, child);
}

// callsite(callee at caller)
static WeftLoc parse_call_site(WeftParser *p) {
  expect(p, '(');
  WeftLoc callee = parse_instance(p);
  if (!consume_keyword(p, "at")) parser_miss(p, "'at'");
  WeftLoc caller = parse_instance(p);
  expect(p, ')');
  return weft_loc_call_site(p->context, callee, caller);
}

// fused<metadata>[a, b]
static WeftLoc parse_fused(WeftParser *p) {
  const WeftAttr *metadata = NULL;
  if (consume(p, '<')) {
    metadata = weft_parse_attr(p);
    expect(p, '>');
  }
  WEFT_ARRAY(WeftLoc) locs = {p->scratch};
  while (weft_parse_item(p, "[]", locs.count)) WEFT_PUSH(&locs, parse_instance(p));
  return weft_loc_fused(p->context, locs.items, locs.count, metadata);
}

static WeftLoc parse_instance(WeftParser *p) {
  const char *start = here(p);
  if (at(p, TOKEN_HASH)) return as_location(p, start, parse_dialect_attr(p, NULL));
  descend(p);
  WeftLoc loc = weft_loc_unknown();
  if (at(p, TOKEN_STRING))
    loc = parse_name_or_position(p);
  else if (consume_keyword(p, "callsite"))
    loc = parse_call_site(p);
  else if (consume_keyword(p, "fused"))
    loc = parse_fused(p);
  else if (!consume_keyword(p, "unknown"))
    parser_miss(p, "a location");
  ascend(p);
  return loc;
}

WeftLoc parse_location(WeftParser *p) {
  advance(p);
  expect(p, '(');
  WeftLoc loc = parse_instance(p);
  expect(p, ')');
  return loc;
}

// The printer shares the parts of a location through aliases again, so only the size of each
// counts toward the limit on expansion, not their sum.
TrailingLoc parse_trailing_location(WeftParser *p, WeftLoc implicit) {
  TrailingLoc trailing = {implicit};
  if (!consume_keyword(p, "loc")) return trailing;
  expect(p, '(');
  size_t expansion = p->expansion;
  if (at(p, TOKEN_HASH) && !weft_string_map_get(&p->aliases, token_text(p)))
    trailing.alias = expect(p, TOKEN_HASH);
  else
    trailing.loc = parse_instance(p);
  p->expansion = expansion;
  expect(p, ')');
  return trailing;
}

void place_location(WeftParser *p, TrailingLoc trailing, WeftLoc *target) {
  *target = trailing.loc;
  if (trailing.alias.size) WEFT_PUSH(&p->deferred_locs, (DeferredLoc){trailing.alias, target});
}

void resolve_deferred_locations(WeftParser *p) {
  WEFT_FOR_EACH (use, p->deferred_locs) {
    p->expansion = 0;
    *use->target = as_location(p, use->alias.data, use_alias(p, use->alias));
  }
}
