// How hop.auto_functionalized_v2 stores its views.
//
// `views` has an array of i64 for each mutated value of the flat signature, and `strides` one for
// each base. Both are mixed lists, whose values are the operands WEFT_AUTO_DYNAMIC, in that order.
//
//   base, alias   kind, base
//   slice         kind, base, axis, start, end
//   strided       kind, base, offset, sizes..., strides...
#ifndef WEFT_HOP_VIEWS_H
#define WEFT_HOP_VIEWS_H

#include "common.h"

enum { VIEW_KIND, VIEW_BASE, VIEW_DETAILS };

// Checks that the attributes decode.
WeftStatus hop_verify_encoding(WeftOp *op);

void hop_parse_auto_functionalized(WeftParser *p);
void hop_print_auto_functionalized(WeftPrinter *p, const WeftOp *op);

#endif
