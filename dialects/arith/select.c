#include "arith/match.h"

enum {
  CONDITION = WEFT_SELECT_CONDITION,
  IF_TRUE = WEFT_SELECT_TRUE,
  IF_FALSE = WEFT_SELECT_FALSE,
};

static WeftValue *condition(const WeftOp *op) { return weft_op_operand(op, CONDITION); }
static WeftValue *if_true(const WeftOp *op) { return weft_op_operand(op, IF_TRUE); }
static WeftValue *if_false(const WeftOp *op) { return weft_op_operand(op, IF_FALSE); }

// %c, %a, %b : type, where a shaped condition's type comes first
static void parse_select(WeftParser *p) {
  for (unsigned field = CONDITION; field <= IF_FALSE; field++) {
    if (field != CONDITION) weft_parse_literal(p, ",");
    weft_parse_operand(p, field);
  }
  weft_parse_attr_dict(p);
  weft_parse_literal(p, ":");
  const WeftType *first = weft_parse_type(p);
  bool has_two = weft_parse_optional(p, ",");
  const WeftType *type = has_two ? weft_parse_type(p) : first;
  weft_parser_add_operand_type(p, CONDITION, has_two ? first : weft_type_i1(type->context));
  weft_parser_add_operand_type(p, IF_TRUE, type);
  weft_parser_add_operand_type(p, IF_FALSE, type);
  weft_parser_add_result_type(p, 0, type);
}

static void print_select(WeftPrinter *p, const WeftOp *op) {
  for (unsigned field = CONDITION; field <= IF_FALSE; field++) {
    weft_print(p, field == CONDITION ? " " : ", ");
    weft_print_operands(p, field);
  }
  weft_print_attr_dict(p, 0);
  weft_print(p, " : ");
  if (weft_type_is_shaped(condition(op)->type)) {
    weft_print_type(p, condition(op)->type);
    weft_print(p, ", ");
  }
  weft_print_type(p, type_of(op));
}

static WeftStatus verify_select(WeftOp *op) {
  const WeftType *actual = condition(op)->type, *i1 = weft_type_i1(actual->context);
  if (actual == i1 || actual == weft_type_with_element(type_of(op), i1)) return WEFT_OK;
  return weft_op_error(op, "the condition must be i1, or have the shape of %s, but is %s",
                       weft_type_text(type_of(op)), weft_type_text(actual));
}

// a == b ? a : b => b, and a != b ? a : b => a
static WeftValue *chosen_regardless(const WeftOp *op) {
  const WeftOp *cmp = DEFINED_BY(condition(op), cmpi);
  if (other_operand(cmp, if_true(op)) != if_false(op)) return NULL;
  WeftCmpI predicate = weft_op_int(cmp, WEFT_CMP_PREDICATE);
  return predicate == WEFT_CMPI_EQ ? if_false(op) : predicate == WEFT_CMPI_NE ? if_true(op) : NULL;
}

static WeftFold fold_select(WeftOp *op) {
  if (if_true(op) == if_false(op) || is_int(condition(op), 1)) return folds_to(if_true(op));
  if (is_int(condition(op), 0)) return folds_to(if_false(op));
  // c ? true : false => c
  if (condition(op)->type == type_of(op) && is_int(if_true(op), 1) && is_int(if_false(op), 0))
    return folds_to(condition(op));
  WeftValue *chosen = chosen_regardless(op);
  return chosen ? folds_to(chosen) : fold_constants(op);
}

// !c ? a : b => c ? b : a
static bool swap_arms(WeftRewriter *rw, WeftOp *op) {
  WeftValue *plain = complemented(condition(op));
  return plain && replace(rw, op, weft_arith_select(rw->builder, plain, if_false(op), if_true(op)));
}

// c ? (c ? a : b) : d => c ? a : d, and likewise in the other arm
static bool skip_repeated_test(WeftRewriter *rw, WeftOp *op) {
  for (int arm = IF_TRUE; arm <= IF_FALSE; arm++) {
    const WeftOp *inner = DEFINED_BY(weft_op_operand(op, arm), select);
    if (!inner || inner == op || condition(inner) != condition(op)) continue;
    weft_rewriter_set_operand(rw, op, arm, weft_op_operand(inner, arm));
    return true;
  }
  return false;
}

// c ? 1 : 0 => extui(c), and c ? 0 : 1 => extui(!c)
static bool extend_condition(WeftRewriter *rw, WeftOp *op) {
  bool negates = is_int(if_true(op), 0) && is_int(if_false(op), 1);
  if (!negates && !(is_int(if_true(op), 1) && is_int(if_false(op), 0))) return false;
  WeftValue *bit = condition(op);
  const WeftType *element = weft_type_element(type_of(op));
  if (!weft_type_is_signless(element) || weft_type_with_element(bit->type, element) != type_of(op))
    return false;
  if (negates) bit = weft_arith_xori(rw->builder, bit, build_bits(rw, bit->type, 1));
  return replace(rw, op, element->width > 1 ? weft_arith_extui(rw->builder, bit, element) : bit);
}

ARITH_OP(SELECT, select, "Chooses between two values: as a whole, or element by element.",
         .operands = {[CONDITION] = {"condition", &bool_like},
                      [IF_TRUE] = {"true_value"},
                      [IF_FALSE] = {"false_value", .same_as = "true_value"}},
         .results = {{"result", .same_as = "true_value"}}, .traits = MAPS, .parse = parse_select,
         .print = print_select, .verify = verify_select, .fold = fold_select,
         .patterns = {swap_arms, skip_repeated_test, extend_condition});
