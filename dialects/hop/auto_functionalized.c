// The pure form of a call that mutates, and the call that it stands for.
#include "views.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/nd.h>

// What the types and constants say of a view.
typedef struct {
  WeftInts sizes, strides;
} Layout;

static Layout base_layout(WeftArena *arena, const WeftHopBase *base) {
  WeftInts sizes = weft_type_shape(base->value->type);
  return (Layout){sizes, base->strides.count ? weft_mixed_constants(arena, base->strides)
                                             : weft_nd_row_major(arena, sizes)};
}

static WeftStatus slice_layout(WeftOp *op, WeftArena *arena, const WeftHopArgument *slice,
                               Layout *layout) {
  if (slice->axis >= layout->sizes.count)
    return weft_op_error(op, "base %zu has no axis %zu", slice->base, slice->axis);
  int64_t start = slice->start.constant, end = slice->end.constant;
  int64_t extent = layout->sizes.items[slice->axis];
  if ((!slice->end.value && start > end) ||
      (extent != WEFT_DYNAMIC && WEFT_MAX(start, end) > extent))
    return weft_op_error(op, "slice must run forward within axis %zu of base %zu", slice->axis,
                         slice->base);
  layout->sizes = weft_ints_copy(arena, layout->sizes);
  ((int64_t *)layout->sizes.items)[slice->axis] =
      slice->start.value || slice->end.value ? WEFT_DYNAMIC : end - start;
  return WEFT_OK;
}

static WeftStatus strided_layout(WeftOp *op, WeftArena *arena, const WeftHopArgument *view,
                                 Layout *layout) {
  int64_t room = weft_nd_span(layout->sizes, layout->strides), offset = view->offset.constant;
  *layout = (Layout){weft_mixed_constants(arena, view->sizes),
                     weft_mixed_constants(arena, view->strides)};
  int64_t span = weft_nd_span(layout->sizes, layout->strides);
  if (room != WEFT_DYNAMIC && span > 0 && WEFT_MAX(offset, 0) > room - span)
    return weft_op_error(op, "view reaches past the end of base %zu", view->base);
  return WEFT_OK;
}

static WeftStatus verify_argument(WeftOp *op, WeftArena *arena, const WeftAutoFunctionalized *call,
                                  size_t index, const WeftType *declared) {
  const WeftHopArgument *argument = &call->arguments.items[index];
  if (argument->kind == WEFT_HOP_READ_ONLY)
    return argument->value->type == declared ? WEFT_OK
                                             : hop_argument_error(op, index, argument->value->type);
  const WeftHopBase *base = &call->bases.items[argument->base];
  Layout layout = base_layout(arena, base);
  if (argument->kind == WEFT_HOP_SLICE) WEFT_TRY(slice_layout(op, arena, argument, &layout));
  if (argument->kind == WEFT_HOP_STRIDED) WEFT_TRY(strided_layout(op, arena, argument, &layout));
  const WeftType *element = base->value->type->element;
  if (declared->element == element && weft_nd_layout_fits(declared, layout.sizes, layout.strides))
    return WEFT_OK;
  return hop_argument_error(op, index, weft_nd_memref_type(layout.sizes, layout.strides, element));
}

static WeftStatus verify_decoded(WeftOp *op, WeftArena *arena) {
  WeftAutoFunctionalized call = weft_hop_decode(arena, op);
  WEFT_FOR_EACH (base, call.bases) {
    const WeftType *type = base->value->type;
    if (base->updated->type != type)
      return weft_op_error(op, "the new value of base %td must be a %s", base - call.bases.items,
                           weft_type_text(type));
    if (base->strides.count && base->strides.count != weft_type_rank(type))
      return weft_op_error(op, "base %td needs a stride for each axis", base - call.bases.items);
  }
  WeftTypes declared;
  WEFT_TRY(hop_verify_callee(op, call.results, &declared));
  for (size_t i = 0; i < declared.count; i++)
    WEFT_TRY(verify_argument(op, arena, &call, i, declared.items[i]));
  return WEFT_OK;
}

static WeftStatus verify_against_callee(WeftOp *op) {
  WeftArena *scratch = weft_scratch_begin(weft_op_context(op));
  WeftStatus status = verify_decoded(op, scratch);
  weft_scratch_end(weft_op_context(op), scratch);
  return status;
}

static void effects(WeftOp *op, WeftEffects *out) {
  if (weft_op_attr(op, WEFT_CALL_ORDERED)) weft_effects_add(out, WEFT_EFFECT_ORDERED, NULL);
}

const WeftOpDef weft_hop_auto_functionalized_v2_op = {
    .name = "hop.auto_functionalized_v2",
    .doc = "Clones each base with its strides, calls a custom op on views of the clones, and "
           "returns the op's results and then the clones. `only_clone` lists the bases that cannot "
           "be updated in place; without it, none can.",
    .operands = {[WEFT_AUTO_ARGUMENTS] = {"arguments", &hop_value, WEFT_VARIADIC, WEFT_READ},
                 [WEFT_AUTO_BASES] = {"bases", &weft_nd_tensor, WEFT_VARIADIC},
                 [WEFT_AUTO_DYNAMIC] = {"dynamic", &weft_only_index, WEFT_VARIADIC}},
    .attrs = {HOP_CALL_ATTRS, [WEFT_AUTO_VIEWS] = {"views", &weft_array_attr},
              [WEFT_AUTO_STRIDES] = {"strides", &weft_array_attr},
              [WEFT_AUTO_ONLY_CLONE] = {"only_clone", &weft_i64_array, WEFT_OPTIONAL}},
    .results = {{"results", &hop_value, WEFT_VARIADIC, WEFT_ALLOCATE}},
    .parse = hop_parse_auto_functionalized,
    .print = hop_print_auto_functionalized,
    .verify = hop_verify_encoding,
    .verify_symbols = verify_against_callee,
    .effects = effects,
};

static WeftMixed subtract(WeftBuilder *b, WeftMixed x, WeftMixed y) {
  if (!x.value && !y.value) return weft_mixed_constant(x.constant - y.constant);
  if (y.constant == 0) return x;
  WeftValue *lhs = weft_mixed_build(b, x);
  return weft_mixed_value(weft_arith_subi(b, lhs, weft_mixed_build(b, y)));
}

static WeftMixed multiply(WeftBuilder *b, WeftMixed x, WeftMixed y) {
  if (!x.value && !y.value) return weft_mixed_constant(x.constant * y.constant);
  if (x.constant == 0 || y.constant == 1) return x;
  WeftValue *lhs = weft_mixed_build(b, x);
  return weft_mixed_value(weft_arith_muli(b, lhs, weft_mixed_build(b, y)));
}

// The memref may know less than the base's own type and strides do, or more.
static WeftValue *build_view(WeftBuilder *b, WeftArena *arena, const WeftHopArgument *argument,
                             const WeftHopBase *base, WeftValue *memref, const WeftType *declared) {
  if (argument->kind == WEFT_HOP_STRIDED)
    return weft_nd_view(b, memref, argument->offset, argument->sizes, argument->strides, declared);
  if (argument->kind != WEFT_HOP_SLICE && memref->type == declared) return memref;

  Layout known = base_layout(arena, base);
  size_t rank = known.sizes.count;
  WeftMixed *sizes = WEFT_NEW_ARRAY(arena, WeftMixed, rank),
            *strides = WEFT_NEW_ARRAY(arena, WeftMixed, rank);
  for (size_t axis = 0; axis < rank; axis++) {
    int64_t size = known.sizes.items[axis], stride = known.strides.items[axis];
    sizes[axis] = size == WEFT_DYNAMIC ? weft_nd_dim(b, memref, axis) : weft_mixed_constant(size);
    strides[axis] =
        stride == WEFT_DYNAMIC ? weft_nd_stride(b, memref, axis) : weft_mixed_constant(stride);
  }
  WeftMixed offset = weft_mixed_constant(0);
  if (argument->kind == WEFT_HOP_SLICE) {
    sizes[argument->axis] = subtract(b, argument->end, argument->start);
    offset = multiply(b, argument->start, strides[argument->axis]);
  }
  return weft_nd_view(b, memref, offset, (WeftMixedList){sizes, rank},
                      (WeftMixedList){strides, rank}, declared);
}

WeftOp *weft_hop_build_call(WeftBuilder *b, const WeftOp *op, WeftValues bases) {
  WeftArena *scratch = weft_scratch_begin(b->ctx);
  WeftAutoFunctionalized call = weft_hop_decode(scratch, op);
  const WeftType *type = weft_op_attr(weft_hop_callee(op), WEFT_CUSTOM_OP_TYPE)->type;
  WeftValue **operands = WEFT_NEW_ARRAY(scratch, WeftValue *, call.arguments.count);
  for (size_t i = 0; i < call.arguments.count; i++) {
    const WeftHopArgument *argument = &call.arguments.items[i];
    operands[i] = argument->kind == WEFT_HOP_READ_ONLY
                      ? argument->value
                      : build_view(b, scratch, argument, &call.bases.items[argument->base],
                                   bases.items[argument->base], type->function.inputs.items[i]);
  }
  WeftOp *built =
      WEFT_BUILD(b, weft_hop_call_op, .operands = {operands, call.arguments.count},
                 .types = type->function.results, .extra_attrs = op->extra_attrs,
                 .attrs = {weft_op_attr(op, WEFT_HOP_SYMBOL), weft_op_attr(op, WEFT_HOP_PARAMETERS),
                           weft_op_attr(op, WEFT_CALL_ORDERED)});
  weft_scratch_end(b->ctx, scratch);
  return built;
}
