// Where an op came from. A location is passed by value, so that the usual one, a position in a
// file, costs two words and no interning. The zero value is the unknown location.
#ifndef WEFT_LOCATION_H
#define WEFT_LOCATION_H

#include <weft/support.h>

WEFT_BEGIN_DECLS

typedef struct WeftAttr WeftAttr;
typedef struct WeftContext WeftContext;

typedef struct WeftLoc {
  // NULL if unknown; a string, the file's name, if this is a position; else a location attribute.
  const WeftAttr *attr;
  uint32_t line, column; // of a position
} WeftLoc;

static inline WeftLoc weft_loc_unknown(void) {
  WeftLoc loc = {NULL, 0, 0};
  return loc;
}

// `file` is a string attribute.
static inline WeftLoc weft_loc_position(const WeftAttr *file, uint32_t line, uint32_t column) {
  WeftLoc loc = {file, line, column};
  return loc;
}

static inline bool weft_loc_equal(WeftLoc a, WeftLoc b) {
  return a.attr == b.attr && a.line == b.line && a.column == b.column;
}

// "file":line:column to end_line:end_column. An empty range is a position.
WeftLoc weft_loc_range(WeftLoc start, uint32_t end_line, uint32_t end_column);
// "name"(child), where `name` is a string attribute.
WeftLoc weft_loc_name(const WeftAttr *name, WeftLoc child);
WeftLoc weft_loc_call_site(WeftContext *ctx, WeftLoc callee, WeftLoc caller);
// Flattens fusions with the same `metadata` (which may be NULL), and drops unknowns and repeats.
WeftLoc weft_loc_fused(WeftContext *ctx, const WeftLoc *locs, size_t count,
                       const WeftAttr *metadata);

// The first position within `loc` (a call site's callee comes first), or the unknown location.
WeftLoc weft_loc_find_position(WeftLoc loc);

// Converts to and from the WEFT_ATTR_LOC_* attributes, for locations that stand among attributes.
const WeftAttr *weft_loc_to_attr(WeftContext *ctx, WeftLoc loc);
WeftLoc weft_loc_from_attr(const WeftAttr *attr);

WEFT_END_DECLS

#endif
