// Splits a file into the parts between lines that end in a marker.
//
//   for (WeftParts parts = {text}; weft_parts_next(&parts);) parse(parts.text, parts.first_line);
#ifndef WEFT_SUPPORT_PARTS_H
#define WEFT_SUPPORT_PARTS_H

#include <weft/support/string.h>

WEFT_BEGIN_DECLS

#define WEFT_PART_MARKER "// -----"

typedef struct WeftParts {
  WeftString rest;
  const char *marker; // NULL means WEFT_PART_MARKER
  WeftString text;    // of the current part
  unsigned first_line;
  bool is_last;
} WeftParts;

// Returns false after the last part. Even an empty file has one.
bool weft_parts_next(WeftParts *parts);

WEFT_END_DECLS

#endif
