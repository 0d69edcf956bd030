#include "placement/clones.h"

#include <weft/dialect/hop.h>

void for_each_auto_functionalizer(WeftPass *pass, void (*visit)(WeftPass *pass, WeftOp *function)) {
  if (!weft_context_has_created(pass->ctx, &weft_hop_auto_functionalized_v2_op)) return;
  WeftMap seen = {pass->scratch};
  WEFT_ARRAY(WeftOp *) functions = {pass->scratch};
  WEFT_FOR_NESTED_OPS (op, pass->op) {
    if (!weft_op_is(op, &weft_hop_auto_functionalized_v2_op)) continue;
    WeftOp *function = weft_op_parent(op);
    while (function != pass->op && !weft_op_has_trait(function, WEFT_ISOLATED))
      function = weft_op_parent(function);
    if (weft_map_add(&seen, function)) WEFT_PUSH(&functions, function);
  }
  WEFT_FOR_EACH (function, functions) visit(pass, *function);
}
