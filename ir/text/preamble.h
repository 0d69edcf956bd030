// The parts of a file that are not in the IR but that opaque types and attributes may depend on.
// The parser leaves them with the module, and the printer puts them back.
#ifndef WEFT_TEXT_PREAMBLE_H
#define WEFT_TEXT_PREAMBLE_H

#include <weft/ir.h>

typedef struct KeptAlias {
  WeftString name;       // with its sigil
  const WeftAttr *value; // NULL if the file names it without defining it
} KeptAlias;

// `key: value` of a tool or dialect that weft does not know, each part spelled as it was.
typedef struct KeptEntry {
  bool external; // in external_resources rather than dialect_resources
  WeftString group, key, value;
} KeptEntry;

// Its arrays and strings live as long as the context.
typedef struct Preamble {
  WEFT_ARRAY(KeptAlias) aliases; // in the order of their definitions
  WEFT_ARRAY(const WeftResource *) resources;
  WEFT_ARRAY(KeptEntry) entries;
} Preamble;

void preamble_attach(const WeftOp *module, const Preamble *preamble);
// An empty one if `op` has none.
const Preamble *preamble_of(const WeftOp *op);

#endif
