// What --reinplace tells --canonicalize-auto-functionalized, besides `only_clone`.
#ifndef WEFT_PLACEMENT_CLONES_H
#define WEFT_PLACEMENT_CLONES_H

#include <weft/pass.h>

// An array with a string for each entry of `only_clone`.
#define CLONE_REASONS "weft.clone_reasons"

// Calls `visit` for each function or custom op, at or inside the pass's op, that has a
// hop.auto_functionalized_v2 in its body.
void for_each_auto_functionalizer(WeftPass *pass, void (*visit)(WeftPass *pass, WeftOp *function));

#endif
