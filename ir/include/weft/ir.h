// All that the author of a dialect or a pass needs.
#ifndef WEFT_IR_H
#define WEFT_IR_H

#include <weft/attrs.h>
#include <weft/builder.h>
#include <weft/constraints.h>
#include <weft/context.h>
#include <weft/conversion.h>
#include <weft/dependence.h>
#include <weft/diagnostics.h>
#include <weft/dialect.h>
#include <weft/dominance.h>
#include <weft/effects.h>
#include <weft/equivalence.h>
#include <weft/flow.h>
#include <weft/format.h>
#include <weft/module.h>
#include <weft/op.h>
#include <weft/order.h>
#include <weft/parser.h>
#include <weft/pass.h>
#include <weft/plugin.h>
#include <weft/printer.h>
#include <weft/rewriter.h>
#include <weft/symbols.h>
#include <weft/text.h>
#include <weft/types.h>
#include <weft/verifier.h>
#include <weft/walk.h>

#endif
