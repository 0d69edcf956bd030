// Ops on memrefs, and between them and tensors.
#include "common.h"

#include <inttypes.h>

#define SIZES_AND_STRIDES                                                                          \
  "custom<Mixed>($sizes_values, $sizes) `strides` custom<Mixed>($strides_values, $strides)"

static WeftStatus expect_layout(WeftOp *op, WeftInts sizes, WeftInts strides) {
  const WeftType *result = nd_result_type(op);
  if (weft_nd_layout_fits(result, sizes, strides)) return WEFT_OK;
  return weft_op_error(op, "result must be %s, or say less than that, but is %s",
                       weft_type_text(weft_nd_memref_type(sizes, strides, result->element)),
                       weft_type_text(result));
}

static WeftStatus verify_layout(WeftOp *op) {
  WeftInts sizes = weft_op_ints(op, WEFT_ND_SIZES);
  WEFT_TRY(nd_verify_sizes(op));
  WEFT_TRY(nd_expect_count(op, WEFT_ND_STRIDES, sizes.count));
  WEFT_TRY(nd_expect_not_negative(op, WEFT_ND_STRIDES));
  return expect_layout(op, sizes, weft_op_ints(op, WEFT_ND_STRIDES));
}

static WeftValue *build_with_layout(NdDraft *draft, WeftMixedList sizes, WeftMixedList strides,
                                    const WeftType *type) {
  WeftInts static_sizes = nd_draft_list(draft, WEFT_ND_SIZES, sizes);
  WeftInts static_strides = nd_draft_list(draft, WEFT_ND_STRIDES, strides);
  if (!weft_type_is_memref(type)) type = weft_nd_memref_type(static_sizes, static_strides, type);
  return nd_draft_build(draft, type);
}

const WeftOpDef weft_nd_alloc_op = {
    .name = "nd.alloc",
    .doc = "Fresh memory with unspecified contents.",
    .operands = {LIST_VALUES("sizes"), LIST_VALUES("strides")},
    .attrs = {[WEFT_ND_SIZES] = LIST_CONSTANTS("sizes"),
              [WEFT_ND_STRIDES] = LIST_CONSTANTS("strides")},
    .results = {{.name = "result", .type = &weft_nd_memref, .effects = WEFT_ALLOCATE}},
    .format = SIZES_AND_STRIDES " attr-dict `:` type($result)",
    .directives = nd_directives,
    .verify = verify_layout,
};

WeftValue *weft_nd_alloc(WeftBuilder *b, WeftMixedList sizes, WeftMixedList strides,
                         const WeftType *type) {
  NdDraft draft = nd_draft(b, &weft_nd_alloc_op, (WeftValues){0});
  return build_with_layout(&draft, sizes, strides, type);
}

static WeftStatus verify_view_bounds(WeftOp *op) {
  const WeftType *source = nd_input_type(op);
  int64_t strides[WEFT_MAX_RANK], unused, offset = weft_op_ints(op, WEFT_VIEW_OFFSET).items[0];
  weft_type_strides(source, strides, &unused);
  int64_t room = weft_nd_span(weft_type_shape(source), weft_ints(strides, weft_type_rank(source)));
  int64_t span = weft_nd_span(weft_op_ints(op, WEFT_ND_SIZES), weft_op_ints(op, WEFT_ND_STRIDES));
  if (room == WEFT_DYNAMIC || span == WEFT_DYNAMIC || offset == WEFT_DYNAMIC || !span)
    return WEFT_OK;
  room = room * (int64_t)weft_type_element_bytes(source) /
         (int64_t)weft_type_element_bytes(nd_result_type(op));
  if (span <= room && offset <= room - span) return WEFT_OK;
  return weft_op_error(op,
                       "spans %" PRId64 " elements from %" PRId64 ", but %s has room for %" PRId64,
                       span, offset, weft_type_text(source), room);
}

static WeftStatus verify_view(WeftOp *op) {
  WEFT_TRY(verify_layout(op));
  WEFT_TRY(nd_expect_count(op, WEFT_VIEW_OFFSET, 1));
  WEFT_TRY(nd_expect_not_negative(op, WEFT_VIEW_OFFSET));
  return verify_view_bounds(op);
}

// view(m, all of it) => m
static WeftFold fold_view(WeftOp *op) {
  const WeftType *source = nd_input_type(op);
  int64_t strides[WEFT_MAX_RANK], unused;
  weft_type_strides(source, strides, &unused);
  bool same = op->num_operands == 1 && weft_op_ints(op, WEFT_VIEW_OFFSET).items[0] == 0 &&
              weft_ints_equal(weft_op_ints(op, WEFT_ND_SIZES), weft_type_shape(source)) &&
              weft_ints_equal(weft_op_ints(op, WEFT_ND_STRIDES),
                              weft_ints(strides, weft_type_rank(source)));
  return same ? nd_fold_to(op, weft_op_operand(op, 0)) : (WeftFold){0};
}

const WeftOpDef weft_nd_view_op = {
    .name = "nd.view",
    .doc = "The memory of the source, seen with other sizes, strides and perhaps element type. The "
           "offset counts the result's elements from the source's first. The view stays between "
           "the source's first and last elements.",
    .operands = {{.name = "source", .type = &weft_nd_memref},
                 LIST_VALUES("sizes"),
                 LIST_VALUES("strides"),
                 LIST_VALUES("offset")},
    .attrs = {[WEFT_ND_SIZES] = LIST_CONSTANTS("sizes"),
              [WEFT_ND_STRIDES] = LIST_CONSTANTS("strides"),
              [WEFT_VIEW_OFFSET] = LIST_CONSTANTS("offset")},
    .results = {{.name = "result", .type = &weft_nd_memref}},
    .traits = WEFT_PURE,
    .format =
        "$source `offset` custom<OneMixed>($offset_values, $offset) `sizes` " SIZES_AND_STRIDES
        " attr-dict `:` type($source) `->` type($result)",
    .directives = nd_directives,
    .verify = verify_view,
    .fold = fold_view,
};

WeftValue *weft_nd_view(WeftBuilder *b, WeftValue *source, WeftMixed offset, WeftMixedList sizes,
                        WeftMixedList strides, const WeftType *type) {
  WeftValues operands = WEFT_VALUES(source);
  NdDraft draft = nd_draft(b, &weft_nd_view_op, operands);
  nd_draft_list(&draft, WEFT_VIEW_OFFSET, (WeftMixedList){&offset, 1});
  return build_with_layout(&draft, sizes, strides, type);
}

WeftValue *weft_nd_view_root(WeftValue *memref) {
  for (WeftOp *view; (view = weft_value_defined_by(memref, &weft_nd_view_op));)
    memref = weft_op_operand(view, 0);
  return memref;
}

static WeftStatus verify_copy(WeftOp *op) {
  WeftInts sizes = weft_type_shape(nd_input_type(op)),
           strides = weft_op_ints(op, WEFT_COPY_STRIDES);
  WEFT_TRY(weft_op_verify_mixed(op));
  WEFT_TRY(nd_expect_element(op, nd_result_type(op), nd_input_type(op)->element));
  WEFT_TRY(nd_expect_not_negative(op, WEFT_COPY_STRIDES));
  if (strides.count) WEFT_TRY(nd_expect_count(op, WEFT_COPY_STRIDES, sizes.count));
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  WeftStatus status =
      expect_layout(op, sizes, strides.count ? strides : weft_nd_row_major(scratch, sizes));
  weft_scratch_end(weft_op_context(op), scratch);
  return status;
}

#define COPY_FIELDS                                                                                \
  .operands = {{.name = "input", .type = &weft_nd_tensor}, LIST_VALUES("strides")},                \
  .results = {{.name = "result", .type = &weft_nd_memref, .effects = WEFT_ALLOCATE}},              \
  .format = "$input custom<Strides>($strides_values, $strides) attr-dict "                         \
            "`:` type($input) `->` type($result)",                                                 \
  .directives = nd_directives, .verify = verify_copy

const WeftOpDef weft_nd_to_memref_op = {
    .name = "nd.to_memref",
    .doc =
        "Fresh memory that holds the tensor, row-major unless `strides` are given. This is how a "
        "program states layout and identity. It costs no copy if the tensor can be computed "
        "there, or its buffer can be taken over.",
    .attrs = {[WEFT_COPY_STRIDES] = LIST_CONSTANTS("strides")},
    COPY_FIELDS,
};

const WeftOpDef weft_nd_clone_op = {
    .name = "nd.clone",
    .doc = "nd.to_memref, where a pass has found that it takes a copy, for the `reason` given.",
    .attrs = {[WEFT_COPY_STRIDES] = LIST_CONSTANTS("strides"),
              [WEFT_CLONE_REASON] = {"reason", &weft_string_attr, WEFT_OPTIONAL}},
    COPY_FIELDS,
};

static WeftValue *build_copy(WeftBuilder *b, const WeftOpDef *def, WeftValue *tensor,
                             WeftMixedList strides, const WeftType *type, const char *reason) {
  WeftValues operands = WEFT_VALUES(tensor);
  NdDraft draft = nd_draft(b, def, operands);
  WeftInts shape = weft_type_shape(tensor->type);
  WeftInts static_strides = nd_draft_list(&draft, WEFT_COPY_STRIDES, strides);
  if (reason) draft.spec.attrs[WEFT_CLONE_REASON] = weft_attr_cstring(b->ctx, reason);
  if (!type || !weft_type_is_memref(type))
    type = strides.count ? weft_nd_memref_type(shape, static_strides, tensor->type->element)
                         : weft_type_memref(shape, tensor->type->element);
  return nd_draft_build(&draft, type);
}

WeftValue *weft_nd_to_memref(WeftBuilder *b, WeftValue *tensor, WeftMixedList strides,
                             const WeftType *type) {
  return build_copy(b, &weft_nd_to_memref_op, tensor, strides, type, NULL);
}

WeftValue *weft_nd_clone(WeftBuilder *b, WeftValue *tensor, WeftMixedList strides,
                         const WeftType *type, const char *reason) {
  return build_copy(b, &weft_nd_clone_op, tensor, strides, type, reason);
}

static bool infer_read(WeftInference *inference) {
  WEFT_PUSH(&inference->results, weft_nd_contents(inference->operands.items[0]->type));
  return true;
}

static WeftStatus expect_contents(WeftOp *op, const WeftType *tensor, const WeftType *memref) {
  if (tensor == weft_nd_contents(memref)) return WEFT_OK;
  return weft_op_error(op, "%s holds a %s, not a %s", weft_type_text(memref),
                       weft_type_text(weft_nd_contents(memref)), weft_type_text(tensor));
}

static WeftStatus verify_read(WeftOp *op) {
  return expect_contents(op, nd_result_type(op), nd_input_type(op));
}

// read(to_memref(x)) => x, if nothing else knows that memory
static WeftFold fold_read(WeftOp *op) {
  WeftValue *memref = weft_op_operand(op, 0);
  WeftOp *copy = weft_value_defined_by(memref, &weft_nd_to_memref_op);
  if (!copy || !weft_value_has_one_use(memref)) return (WeftFold){0};
  return nd_fold_to(op, weft_op_operand(copy, 0));
}

const WeftOpDef weft_nd_read_op = {
    .name = "nd.read",
    .doc = "What the memref holds now. It costs a copy only if the memory is overwritten while the "
           "value is still needed.",
    .operands = {{.name = "memref", .type = &weft_nd_memref, .effects = WEFT_READ}},
    .results = {{.name = "result", .type = &weft_nd_tensor}},
    .format = "$memref attr-dict `:` type($memref)",
    .verify = verify_read,
    .infer = infer_read,
    .fold = fold_read,
};

WeftValue *weft_nd_read(WeftBuilder *b, WeftValue *memref) {
  return WEFT_BUILD_VALUE(b, weft_nd_read_op, .operands = WEFT_VALUES(memref));
}

static WeftStatus verify_write(WeftOp *op) {
  return expect_contents(op, weft_op_operand_type(op, WEFT_WRITE_VALUE),
                         weft_op_operand_type(op, WEFT_WRITE_TO));
}

const WeftOpDef weft_nd_write_op = {
    .name = "nd.write",
    .doc = "Stores a tensor in a memref of the same shape.",
    .operands = {[WEFT_WRITE_VALUE] = {.name = "value", .type = &weft_nd_tensor},
                 [WEFT_WRITE_TO] = {.name = "memref",
                                    .type = &weft_nd_memref,
                                    .effects = WEFT_WRITE}},
    .format = "$value `to` $memref attr-dict `:` type($memref)",
    .verify = verify_write,
};

WeftOp *weft_nd_write(WeftBuilder *b, WeftValue *tensor, WeftValue *memref) {
  return WEFT_BUILD(b, weft_nd_write_op, .operands = WEFT_VALUES(tensor, memref));
}

static const WeftType *constant_type(const WeftAttr *data) {
  return weft_type_memref(weft_type_shape(data->type), data->type->element);
}

static WeftStatus verify_constant(WeftOp *op) {
  const WeftAttr *data = weft_op_attr(op, WEFT_CONSTANT_DATA);
  if (weft_type_is_static(data->type) && nd_result_type(op) == constant_type(data)) return WEFT_OK;
  return weft_op_error(op, "result must be row-major and hold a %s", weft_type_text(data->type));
}

// The data implies the result's type.
static void parse_constant(WeftParser *p) {
  const char *position = weft_parser_position(p);
  const WeftAttr *data = weft_parse_attr(p);
  if (!weft_attr_satisfies(data, &weft_elements_attr))
    weft_parser_fail(p, position, "expected elements, such as dense<[1, 2]> : tensor<2xi32>");
  weft_parser_set_attr(p, WEFT_CONSTANT_DATA, data);
  weft_parser_add_result_type(p, 0, constant_type(data));
  weft_parse_attr_dict(p);
}

static void print_constant(WeftPrinter *p, const WeftOp *op) {
  weft_print(p, " ");
  weft_print_attr(p, weft_op_attr(op, WEFT_CONSTANT_DATA));
  weft_print_attr_dict(p, 1u << WEFT_CONSTANT_DATA);
}

const WeftOpDef weft_nd_constant_op = {
    .name = "nd.constant",
    .doc = "Row-major memory that holds `data` and must not be written.",
    .attrs = {[WEFT_CONSTANT_DATA] = {.name = "data", .kind = &weft_elements_attr}},
    .results = {{.name = "result", .type = &weft_nd_memref}},
    .traits = WEFT_PURE,
    .parse = parse_constant,
    .print = print_constant,
    .verify = verify_constant,
};

WeftValue *weft_nd_constant(WeftBuilder *b, const WeftAttr *data) {
  return WEFT_BUILD_VALUE(b, weft_nd_constant_op, .attrs = {data}, .type = constant_type(data));
}

const WeftOpDef weft_nd_release_op = {
    .name = "nd.release",
    .doc =
        "Drops the reference that this value holds to its storage, ahead of the end of its block.",
    .operands = {{.name = "memref", .type = &weft_nd_memref, .effects = WEFT_FREE}},
    .format = "$memref attr-dict `:` type($memref)",
};

WeftOp *weft_nd_release(WeftBuilder *b, WeftValue *memref) {
  return WEFT_BUILD(b, weft_nd_release_op, .operands = WEFT_VALUES(memref));
}
