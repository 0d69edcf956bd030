// Process groups.
#include "common.h"

enum { SYMBOL, SIZE, STRIDE, NAME, VISIBILITY };

static WeftStatus verify_declaration(WeftOp *op) {
  WeftGroup group = weft_coll_group(op);
  bool has_size = weft_op_attr(op, SIZE);
  if (group.stride < 1 || (has_size && group.size < 1) ||
      WEFT_MAX(group.size, group.stride) > INT32_MAX)
    return weft_op_error(op, "size and stride must be between 1 and 2^31 - 1");
  if (!has_size && group.stride != 1)
    return weft_op_error(op, "needs a size to go with its stride");
  return WEFT_OK;
}

const WeftOpDef weft_coll_group_op = {
    .name = "coll.group",
    .doc = "Declares a process group: all ranks, or this rank's line of a mesh, which has `size` "
           "ranks that are `stride` apart. The embedder knows it by `name`, by default its symbol.",
    .attrs = {[SYMBOL] = {.name = "sym_name", .kind = &weft_symbol_name_attr},
              [SIZE] = {"size", &weft_i64_attr, WEFT_OPTIONAL},
              [STRIDE] = {"stride", &weft_i64_attr, .default_value = "1 : i64"},
              [NAME] = {"name", &weft_string_attr, WEFT_OPTIONAL},
              [VISIBILITY] = {"sym_visibility", &weft_string_attr, WEFT_OPTIONAL}},
    .traits = WEFT_SYMBOL,
    .format = "$sym_name attr-dict",
    .verify = verify_declaration,
};

static const WeftOp *named_group(const WeftOp *op) {
  return weft_symbol_lookup(op, weft_op_attr(op, WEFT_COLL_GROUP));
}

WeftGroup weft_coll_group(const WeftOp *op) {
  if (!weft_op_is(op, &weft_coll_group_op)) op = named_group(op);
  return (WeftGroup){
      .op = op,
      .name = weft_op_attr(op, weft_op_attr(op, NAME) ? NAME : SYMBOL)->string,
      .size = weft_op_attr(op, SIZE) ? weft_op_int(op, SIZE) : WEFT_DYNAMIC,
      .stride = weft_op_int(op, STRIDE),
  };
}

WeftStatus coll_verify_group(WeftOp *op) {
  if (weft_op_is(named_group(op), &weft_coll_group_op)) return WEFT_OK;
  return weft_op_error(op, "%s is not a coll.group",
                       weft_attr_text(weft_op_attr(op, WEFT_COLL_GROUP)));
}

static WeftFold fold_size(WeftOp *op) {
  int64_t size = weft_coll_group(op).size;
  return (WeftFold){.attr = size == WEFT_DYNAMIC ? NULL
                                                 : weft_attr_int(weft_op_result_type(op, 0), size)};
}

#define GROUP_QUERY                                                                                \
  .attrs = {COLL_GROUP_ATTR}, .results = {{.name = "result", .type = &weft_only_index}},           \
  .traits = WEFT_PURE, .format = "$group attr-dict", .verify_symbols = coll_verify_group

const WeftOpDef weft_coll_size_op = {
    .name = "coll.size",
    .doc = "The number of ranks in a group.",
    .fold = fold_size,
    GROUP_QUERY,
};

const WeftOpDef weft_coll_rank_op = {
    .name = "coll.rank",
    .doc = "This process's rank in a group.",
    GROUP_QUERY,
};
