#include <weft/location.h>

#include "builtin/fields.h"

static WeftLoc intern(const WeftAttr *prototype) { return (WeftLoc){intern_attr(prototype)}; }

static bool is_position(WeftLoc loc) { return loc.attr && loc.attr->kind == WEFT_ATTR_STRING; }

static const WeftAttr *intern_range(WeftLoc start, uint32_t end_line, uint32_t end_column) {
  return intern_attr(&(WeftAttr){start.attr->context, WEFT_ATTR_LOC_RANGE,
                                 .range = {start, end_line, end_column}});
}

WeftLoc weft_loc_range(WeftLoc start, uint32_t end_line, uint32_t end_column) {
  if (end_line == start.line && end_column == start.column) return start;
  return (WeftLoc){intern_range(start, end_line, end_column)};
}

WeftLoc weft_loc_name(const WeftAttr *name, WeftLoc child) {
  return intern(&(WeftAttr){name->context, WEFT_ATTR_LOC_NAME, .named = {name, child}});
}

WeftLoc weft_loc_call_site(WeftContext *ctx, WeftLoc callee, WeftLoc caller) {
  return intern(&(WeftAttr){ctx, WEFT_ATTR_LOC_CALL_SITE, .call_site = {callee, caller}});
}

typedef struct {
  WEFT_ARRAY(WeftLoc) locs;
  WeftTable seen;
} Fusion;

static bool same_loc(const void *a, const void *b) {
  return weft_loc_equal(*(const WeftLoc *)a, *(const WeftLoc *)b);
}

static void add_unless_seen(Fusion *fusion, const WeftLoc *loc) {
  uint64_t hash = weft_hash_bytes(loc, sizeof *loc, 0);
  if (weft_table_find(&fusion->seen, hash, same_loc, loc)) return;
  weft_table_insert(&fusion->seen, hash, loc);
  WEFT_PUSH(&fusion->locs, *loc);
}

WeftLoc weft_loc_fused(WeftContext *ctx, const WeftLoc *locs, size_t count,
                       const WeftAttr *metadata) {
  WeftArena *scratch = weft_scratch_begin(ctx);
  Fusion fusion = {{scratch}, {scratch}};
  for (size_t i = 0; i < count; i++) {
    const WeftAttr *attr = locs[i].attr;
    if (attr && attr->kind == WEFT_ATTR_LOC_FUSED && attr->fused.metadata == metadata)
      for (size_t j = 0; j < attr->fused.count; j++) add_unless_seen(&fusion, &attr->fused.locs[j]);
    else if (attr)
      add_unless_seen(&fusion, &locs[i]);
  }
  if (fusion.locs.count == 0) WEFT_PUSH(&fusion.locs, weft_loc_unknown());
  WeftLoc fused = fusion.locs.items[0];
  if (fusion.locs.count > 1 || metadata)
    fused = intern(&(WeftAttr){ctx, WEFT_ATTR_LOC_FUSED,
                               .fused = {fusion.locs.items, fusion.locs.count, metadata}});
  weft_scratch_end(ctx, scratch);
  return fused;
}

// Locations share their parts, so a search that did not remember its dead ends could take
// exponential time; and inlining nests them deeper than a recursion may go.
WeftLoc weft_loc_find_position(WeftLoc loc) {
  if (!loc.attr || is_position(loc)) return loc;
  WeftContext *ctx = loc.attr->context;
  WeftArena *scratch = weft_scratch_begin(ctx);
  WEFT_ARRAY(WeftLoc) pending = {scratch};
  WeftMap seen = {scratch};
  while (!is_position(loc)) {
    const WeftAttr *attr = loc.attr;
    switch (attr && weft_map_add(&seen, attr) ? attr->kind : WEFT_ATTR_LOC_UNKNOWN) {
    case WEFT_ATTR_LOC_RANGE: WEFT_PUSH(&pending, attr->range.start); break;
    case WEFT_ATTR_LOC_NAME: WEFT_PUSH(&pending, attr->named.child); break;
    case WEFT_ATTR_LOC_CALL_SITE:
      WEFT_PUSH(&pending, attr->call_site.caller);
      WEFT_PUSH(&pending, attr->call_site.callee);
      break;
    case WEFT_ATTR_LOC_FUSED:
      for (size_t i = attr->fused.count; i--;) WEFT_PUSH(&pending, attr->fused.locs[i]);
      break;
    default: break;
    }
    if (!pending.count) break;
    loc = WEFT_POP(&pending);
  }
  weft_scratch_end(ctx, scratch);
  return is_position(loc) ? loc : weft_loc_unknown();
}

const WeftAttr *weft_loc_to_attr(WeftContext *ctx, WeftLoc loc) {
  if (!loc.attr) return intern_attr(&(WeftAttr){ctx, WEFT_ATTR_LOC_UNKNOWN});
  return is_position(loc) ? intern_range(loc, loc.line, loc.column) : loc.attr;
}

WeftLoc weft_loc_from_attr(const WeftAttr *attr) {
  if (attr->kind == WEFT_ATTR_LOC_UNKNOWN) return weft_loc_unknown();
  if (attr->kind != WEFT_ATTR_LOC_RANGE) return (WeftLoc){attr};
  return weft_loc_range(attr->range.start, attr->range.end_line, attr->range.end_column);
}
