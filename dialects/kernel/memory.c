// How a thread reaches memory.
#include "constraints.h"

#include <inttypes.h>

static WeftStatus verify_shared(WeftOp *op) {
  if (weft_op_attr(op, WEFT_SHARED_BYTES) && weft_op_int(op, WEFT_SHARED_BYTES) <= 0)
    return weft_op_error(op, "needs a positive number of bytes");
  return verify_in_kernel(op);
}

const WeftOpDef weft_kernel_shared_op = {
    .name = "kernel.shared",
    .doc = "Memory of the block: a new array of `bytes`, or else what the launch provides.",
    .attrs = {[WEFT_SHARED_BYTES] = {"bytes", &weft_i64_attr, WEFT_OPTIONAL}},
    .results = {{"pointer", &kernel_shared_ptr, .effects = WEFT_ALLOCATE}},
    .format = "(`bytes` $bytes^)? attr-dict",
    .verify = verify_shared,
};

// Whether `type` is a scalar, or has a lane for each of those of `data`.
static bool fits_lanes(const WeftType *type, const WeftType *data) {
  return !weft_type_is_vector(type) ||
         weft_ints_equal(weft_type_shape(type), weft_type_shape(data));
}

static WeftStatus verify_access(WeftOp *op, const WeftType *data) {
  const WeftType *offset = weft_op_operand_type(op, WEFT_ACCESS_OFFSET);
  if (!weft_type_satisfies(weft_type_element(offset), &kernel_offset) || !fits_lanes(offset, data))
    return weft_op_error(op, "needs one i32 or i64 offset, or one for each lane, but has %s",
                         weft_type_text(offset));
  const WeftValue *mask = weft_op_field_operand(op, WEFT_ACCESS_MASK);
  if (mask && (!weft_type_is_i1(weft_type_element(mask->type)) || !fits_lanes(mask->type, data)))
    return weft_op_error(op, "needs one i1 as its mask, or one for each lane, but has %s",
                         weft_type_text(mask->type));
  int64_t alignment = weft_op_int(op, WEFT_ACCESS_ALIGNMENT);
  if (alignment <= 0 || (alignment & (alignment - 1)))
    return weft_op_error(op, "alignment %" PRId64 " is not a power of two", alignment);
  return verify_in_kernel(op);
}

static WeftStatus verify_load(WeftOp *op) { return verify_access(op, weft_op_result_type(op, 0)); }

static WeftStatus verify_store(WeftOp *op) {
  return verify_access(op, weft_op_field_operand(op, WEFT_ACCESS_VALUE)->type);
}

const WeftOpDef weft_kernel_load_op = {
    .name = "kernel.load",
    .doc = "Reads a scalar or a vector; what the mask turns off is zero.",
    .operands = {[WEFT_ACCESS_POINTER] = {"pointer", &kernel_any_ptr, .effects = WEFT_READ},
                 [WEFT_ACCESS_OFFSET] = {"offset", &kernel_data},
                 [WEFT_ACCESS_MASK] = {"mask", &kernel_data, WEFT_OPTIONAL}},
    .attrs = {[WEFT_ACCESS_ALIGNMENT] = {"alignment", &weft_i64_attr},
              [WEFT_ACCESS_STREAMING] = {"streaming", &weft_unit_attr, WEFT_OPTIONAL}},
    .results = {{"value", &kernel_data}},
    .format = "$pointer `[` $offset `]` (`if` $mask^ `:` type($mask))? `align` $alignment "
              "attr-dict `:` type($pointer) `,` type($offset) `->` type($value)",
    .verify = verify_load,
};

const WeftOpDef weft_kernel_store_op = {
    .name = "kernel.store",
    .doc = "Writes a scalar or a vector, but for what the mask turns off.",
    .operands = {[WEFT_ACCESS_POINTER] = {"pointer", &kernel_any_ptr, .effects = WEFT_WRITE},
                 [WEFT_ACCESS_OFFSET] = {"offset", &kernel_data},
                 [WEFT_ACCESS_MASK] = {"mask", &kernel_data, WEFT_OPTIONAL},
                 [WEFT_ACCESS_VALUE] = {"value", &kernel_data}},
    .attrs = {[WEFT_ACCESS_ALIGNMENT] = {"alignment", &weft_i64_attr},
              [WEFT_ACCESS_STREAMING] = {"streaming", &weft_unit_attr, WEFT_OPTIONAL}},
    .format = "$value `to` $pointer `[` $offset `]` (`if` $mask^ `:` type($mask))? "
              "`align` $alignment attr-dict `:` type($pointer) `,` type($offset) `,` type($value)",
    .verify = verify_store,
};

const WeftOpDef weft_kernel_advance_op = {
    .name = "kernel.advance",
    .doc = "The address a signed number of bytes further on.",
    .operands = {{"pointer", &kernel_any_ptr}, {"bytes", &kernel_offset}},
    .results = {{"result", &kernel_any_ptr, .same_as = "pointer"}},
    .traits = WEFT_PURE,
    .format = "$pointer `by` $bytes attr-dict `:` type($pointer) `,` type($bytes)",
};

static bool is_addable(const WeftType *type) {
  const WeftType *element = weft_type_element(type);
  if (element == type) return weft_type_is_float(type) || weft_type_satisfies(type, &kernel_offset);
  if (type->kind != WEFT_TYPE_VECTOR || weft_type_rank(type) != 1 || !weft_type_is_float(element))
    return false;
  return (element->width == 16 || element->width == 32) &&
         weft_type_size(type, 0) == 8 * WEFT_KERNEL_ALIGNMENT / element->width;
}

static const WeftTypeConstraint addable = {"a float, i32, i64, or 16 bytes of short floats",
                                           is_addable};

const WeftOpDef weft_kernel_atomic_add_op = {
    .name = "kernel.atomic_add",
    .doc = "Adds to the number at an address as one step, or so to each of an aligned vector.",
    .operands = {{"pointer", &kernel_global_ptr, .effects = WEFT_READ | WEFT_WRITE},
                 {"value", &addable}},
    .format = "$value `to` $pointer attr-dict `:` type($value)",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_compare_swap_op = {
    .name = "kernel.compare_swap",
    .doc = "Stores `value` if the address holds `expected`, as one step, and gives what it held.",
    .operands = {{"pointer", &kernel_global_ptr, .effects = WEFT_READ | WEFT_WRITE},
                 {"expected", &weft_any_integer, .same_as = "value"},
                 {"value", &weft_any_integer}},
    .results = {{"found", &weft_any_integer, .same_as = "value"}},
    .format = "$pointer `from` $expected `to` $value attr-dict `:` type($value)",
    .verify = verify_in_kernel,
};

static WeftStatus verify_copy_async(WeftOp *op) {
  int64_t bytes = weft_op_int(op, WEFT_COPY_BYTES);
  if (bytes != 4 && bytes != 8 && bytes != 16)
    return weft_op_error(op, "copies 4, 8 or 16 bytes, not %" PRId64, bytes);
  return verify_in_kernel(op);
}

const WeftOpDef weft_kernel_copy_async_op = {
    .name = "kernel.copy_async",
    .doc = "Starts a copy into the block's memory that holds no register.",
    .operands = {{"to", &kernel_shared_ptr, .effects = WEFT_WRITE},
                 {"from", &kernel_global_ptr, .effects = WEFT_READ}},
    .attrs = {[WEFT_COPY_BYTES] = {"bytes", &weft_i64_attr}},
    .format = "$from `to` $to `bytes` $bytes attr-dict",
    .verify = verify_copy_async,
};

const WeftOpDef weft_kernel_prefetch_op = {
    .name = "kernel.prefetch",
    .doc = "Asks for the bytes at an address to be brought to the device's cache.",
    .operands = {{"pointer", &kernel_global_ptr}},
    .format = "$pointer attr-dict",
    .verify = verify_in_kernel,
};

const WeftOpDef weft_kernel_copy_wait_op = {
    .name = "kernel.copy_wait",
    .doc = "Waits for the copies that this thread has started.",
    .format = "attr-dict",
    .verify = verify_in_kernel,
};
