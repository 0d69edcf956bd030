#include "common.h"

#include <weft/dialect/nd.h>

const WeftDialectDef weft_hop_dialect = {
    .name = "hop",
    .doc = "PyTorch's higher-order ops, and custom ops.",
    .ops = WEFT_OP_LIST(&weft_hop_yield_op, &weft_hop_cond_op, &weft_hop_while_loop_op,
                        &weft_hop_condition_op, &weft_hop_control_deps_op, &weft_hop_custom_op_op,
                        &weft_hop_call_op, &weft_hop_auto_functionalized_v2_op),
    .types = WEFT_TYPE_LIST(&weft_hop_token_type),
    .attrs = WEFT_ATTR_LIST(&hop_parameter_attr),
    .needs = WEFT_DIALECT_LIST(&weft_nd_dialect),
    .open = hop_open,
    .close = hop_close,
};
