#include "atomics.h"

#include "monoid.h"

#include <weft/dialect/scf.h>

// Between a number and the integer that holds it in memory.
static WeftValue *reinterpret(Kernel *k, WeftValue *value, const WeftType *type) {
  if (!weft_type_is_float(type) && !weft_type_is_float(value->type))
    return code_cast(k, value, type, false);
  return weft_arith_bitcast(&k->b, value, type);
}

// Tries to put the combination in place until no other thread has come between.
static void combine_by_swapping(Kernel *k, int kind, WeftValue *pointer, WeftValue *value) {
  const WeftType *word = weft_type_int(k->b.ctx, 8 * weft_type_element_bytes(value->type));
  WeftValue *first = code_load(k, (Address){pointer, code_index(k, 0)}, word);
  WeftBuilder outside = k->b;
  WeftOp *loop = weft_scf_while(&k->b, WEFT_VALUES(first), WEFT_TYPES(word));
  k->b = weft_scf_body(&outside, loop, WEFT_WHILE_BEFORE);
  WeftValue *expected = weft_block_argument(k->b.block, 0);
  WeftValue *wanted =
      state_combine(k, (State){kind, reinterpret(k, expected, value->type)}, (State){kind, value})
          .value;
  WeftValue *found =
      WEFT_BUILD_VALUE(&k->b, weft_kernel_compare_swap_op,
                       .operands = WEFT_VALUES(pointer, expected, reinterpret(k, wanted, word)));
  weft_scf_condition(&k->b, code_compare(k, WEFT_CMPI_NE, found, expected), WEFT_VALUES(found));
  k->b = weft_scf_body(&outside, loop, WEFT_WHILE_AFTER);
  weft_scf_yield(&k->b, weft_block_arguments(k->b.block));
  k->b = outside;
}

static bool has_atomic_add(Target target, const WeftType *type) {
  if (!weft_type_is_float(type)) return type->width >= 32;
  return type->format != WEFT_FLOAT_BF16 || target.version >= 90;
}

bool atomics_take_vectors(Target target, int kind, const WeftType *element) {
  return kind == WEFT_REDUCE_SUM && target.version >= 90 && weft_type_is_float(element) &&
         element->width <= 32;
}

// A scalar stands for all lanes, and NULL for none.
static WeftValue *take_lanes(Kernel *k, WeftValue *value, int first, int count) {
  return !value || code_lanes(value) == 1 ? value : code_extract(k, value, first, count);
}

static void combine_at(Kernel *k, int kind, Address at, WeftValue *value) {
  const WeftType *element = weft_type_element(value->type);
  Scope branch = code_if(k, at.mask, NULL);
  WeftValue *pointer = code_advance(k, at.pointer, at.offset, weft_type_element_bytes(element));
  if (kind == WEFT_REDUCE_SUM && has_atomic_add(k->host->target, element))
    WEFT_BUILD(&k->b, weft_kernel_atomic_add_op, .operands = WEFT_VALUES(pointer, value));
  else
    combine_by_swapping(k, kind, pointer, value);
  code_end_if(k, branch, NULL);
}

void atomics_combine(Kernel *k, int kind, Address at, WeftValue *value) {
  const WeftType *element = weft_type_element(value->type);
  int whole = WEFT_KERNEL_ALIGNMENT / (int)weft_type_element_bytes(element);
  bool is_whole = atomics_take_vectors(k->host->target, kind, element) &&
                  at.alignment >= WEFT_KERNEL_ALIGNMENT && code_lanes(value) >= whole &&
                  (!at.mask || code_lanes(at.mask) == 1);
  for (int lane = 0, step = is_whole ? whole : 1; lane < code_lanes(value); lane += step) {
    WeftValue *offset = code_lanes(at.offset) > 1 ? code_extract(k, at.offset, lane, 1)
                                                  : code_add(k, at.offset, code_index(k, lane));
    combine_at(k, kind, (Address){at.pointer, offset, take_lanes(k, at.mask, lane, 1)},
               take_lanes(k, value, lane, step));
  }
}
