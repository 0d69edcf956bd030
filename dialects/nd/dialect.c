// The nd dialect's list of ops, and the directives that their formats share.
#include "common.h"

#include <weft/dialect/arith.h>

static void parse_types_then_last(WeftParser *p, const unsigned *fields) {
  WeftTypes types = weft_parse_types(p);
  weft_parser_add_operand_types(p, fields[0], (WeftTypes){types.items, types.count - 1});
  weft_parser_add_operand_type(p, fields[1], types.items[types.count - 1]);
}

static void print_types_then_last(WeftPrinter *p, WEFT_UNUSED const WeftOp *op,
                                  const unsigned *fields) {
  weft_print_operand_types(p, fields[0]);
  weft_print(p, ", ");
  weft_print_operand_types(p, fields[1]);
}

static void parse_strides(WeftParser *p, const unsigned *fields) {
  if (weft_parse_optional(p, "strides"))
    weft_parse_mixed(p, fields);
  else
    weft_parser_set_attr(p, fields[1], weft_attr_ints(weft_parser_context(p), (WeftInts){0}));
}

static void print_strides(WeftPrinter *p, const WeftOp *op, const unsigned *fields) {
  if (!weft_op_ints(op, fields[1]).count) return;
  weft_print(p, "strides ");
  weft_print_mixed(p, op, fields);
}

const WeftDirective nd_directives[] = {
    {"Mixed", weft_parse_mixed, weft_print_mixed},
    {"OneMixed", weft_parse_one_mixed, weft_print_one_mixed},
    {"TypesThenLast", parse_types_then_last, print_types_then_last},
    {"Strides", parse_strides, print_strides},
    {0},
};

const WeftDialectDef weft_nd_dialect = {
    .name = "nd",
    .doc = "The tensor primitives that are not elementwise, and strided memory.",
    .ops =
        WEFT_OP_LIST(&weft_nd_dim_op, &weft_nd_stride_op, &weft_nd_empty_op, &weft_nd_iota_op,
                     &weft_nd_broadcast_op, &weft_nd_reshape_op, &weft_nd_permute_op,
                     &weft_nd_slice_op, &weft_nd_update_op, &weft_nd_concat_op, &weft_nd_pad_op,
                     &weft_nd_reduce_op, &weft_nd_scan_op, &weft_nd_gather_op, &weft_nd_scatter_op,
                     &weft_nd_matmul_op, &weft_nd_item_op, &weft_nd_alloc_op, &weft_nd_view_op,
                     &weft_nd_to_memref_op, &weft_nd_clone_op, &weft_nd_read_op, &weft_nd_write_op,
                     &weft_nd_constant_op, &weft_nd_release_op),
    .needs = WEFT_DIALECT_LIST(&weft_arith_dialect),
};
