// MLIR's func dialect: functions and calls.
#ifndef WEFT_DIALECT_FUNC_H
#define WEFT_DIALECT_FUNC_H

#include <weft/builder.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_func_dialect;
extern const WeftOpDef weft_func_func_op, weft_func_return_op, weft_func_call_op,
    weft_func_call_indirect_op, weft_func_constant_op;

// The attribute fields of func.func, and of func.call.
enum {
  WEFT_FUNC_NAME,
  WEFT_FUNC_TYPE,
  WEFT_FUNC_VISIBILITY,
  WEFT_FUNC_ARG_ATTRS,
  WEFT_FUNC_RESULT_ATTRS,
  WEFT_FUNC_NO_INLINE,
};
enum { WEFT_CALL_CALLEE, WEFT_CALL_ARG_ATTRS, WEFT_CALL_RESULT_ATTRS, WEFT_CALL_NO_INLINE };

static inline const WeftType *weft_func_type(const WeftOp *func) {
  return weft_op_attr(func, WEFT_FUNC_TYPE)->type;
}

// The entry block; NULL if the function is only declared.
static inline WeftBlock *weft_func_body(const WeftOp *func) { return weft_op_body(func, 0); }

// Changes the signature alone; the caller keeps the body and the calls in step.
void weft_func_set_type(WeftOp *func, const WeftType *type);

// An attribute of one argument or result, or NULL.
const WeftAttr *weft_func_arg_attr(const WeftOp *func, size_t index, const char *name);
const WeftAttr *weft_func_result_attr(const WeftOp *func, size_t index, const char *name);
// Whether the argument has the unit `weft.expendable`: the caller has no more use for what it
// holds.
static inline bool weft_func_arg_is_expendable(const WeftOp *func, size_t index) {
  const WeftAttr *mark = weft_func_arg_attr(func, index, "weft.expendable");
  return mark && mark->kind == WEFT_ATTR_UNIT;
}
// NULL removes it.
void weft_func_set_arg_attr(WeftOp *func, size_t index, const char *name, const WeftAttr *value);

// The function that a program starts in: @main, or else the only public one with a body. Reports
// an error and returns NULL if there is none.
WeftOp *weft_func_find_entry(const WeftOp *module);

// Builders

// A public function whose body is an empty block with its arguments.
WeftOp *weft_func_func(WeftBuilder *b, const char *name, const WeftType *type);
WeftOp *weft_func_return(WeftBuilder *b, WeftValues results);
WeftOp *weft_func_call(WeftBuilder *b, const WeftOp *callee, WeftValues arguments);

WEFT_END_DECLS

#endif
