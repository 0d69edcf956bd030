// What one element of a kernel's output is, as a function of its position. Expressions are
// interned, so a value or an address that is needed twice is computed once.
#ifndef WEFT_KERNELS_EXPR_H
#define WEFT_KERNELS_EXPR_H

#include <weft/dialect/nd.h>
#include <weft/sizes.h>

typedef enum {
  // Positions: integers of the kernel's index type.
  EXPR_VAR,    // coordinate `number`, below `size`
  EXPR_SUM,    // size + factors[0] * args[0] + ...
  EXPR_DIV,    // args[0] / size
  EXPR_MOD,    // args[0] % size
  EXPR_LOOKUP, // the data args[0], below `size` wherever it is used

  // Data, of `type`.
  EXPR_BELOW,    // 0 <= args[0] < size
  EXPR_FITS,     // the same of the data args[0]; if not, the run fails with the message `attr`
  EXPR_AND,      // of two conditions
  EXPR_SELECT,   // args[0] ? args[1] : args[2]
  EXPR_NUMBER,   // the position args[0]
  EXPR_CONSTANT, // `attr`
  EXPR_SCALAR,   // the host's `value`
  EXPR_LOAD,     // the memref `value` at the offset args[0]
  EXPR_CAST,     // args[0] made wider or narrower; `number` says whether it is signed
  EXPR_APPLY,    // result `number` of the elementwise `op`
  EXPR_COMBINE,  // one step of the reduction `number`
  EXPR_REDUCED,  // the reduction `number` of args[0] over a row; argmax has positions in args[1]
} ExprKind;

typedef struct Expr Expr;
struct Expr {
  ExprKind kind;
  int number;
  const WeftType *type; // NULL for a position
  const WeftSize *size;
  union {
    const void *subject;
    const WeftAttr *attr;
    WeftValue *value;
    const WeftOp *op;
  };
  const Expr *mask; // of a load or a check: where it happens at all. NULL is everywhere
  const Expr *const *args;
  const WeftSize *const *factors;
  size_t count;

  // Derived when it is interned.
  size_t id;       // operands have smaller ones
  uint64_t varies; // a bit for each coordinate that it depends on
};

typedef WEFT_ARRAY(const Expr *) Exprs;

typedef struct {
  WeftContext *ctx;
  WeftArena *arena;
  WeftSizes *sizes;
  WeftTable table;
  size_t count;
} Graph;

// The coordinates of a kernel. A tiled kernel has all three, any other the first two.
enum { VAR_COLUMN, VAR_ROW, VAR_CROSSWISE, VAR_COUNT };

static inline uint64_t var_bit(int var) { return UINT64_C(1) << WEFT_MIN(var, 63); }
static inline bool expr_varies_with(const Expr *expr, int var) {
  return expr->varies & var_bit(var);
}
static inline bool expr_is_position(const Expr *expr) { return expr->kind <= EXPR_LOOKUP; }

#define EXPR_ARGS(...)                                                                             \
  .args = (const Expr *[]){__VA_ARGS__},                                                           \
  .count = sizeof((const Expr *[]){__VA_ARGS__}) / sizeof(const Expr *)

const Expr *expr_intern(Graph *graph, Expr expr);

// A NULL condition is true.
const Expr *expr_and(Graph *graph, const Expr *a, const Expr *b);
const Expr *expr_select(Graph *graph, const Expr *condition, const Expr *then, const Expr *other);
const Expr *expr_constant(Graph *graph, const WeftAttr *number);
const Expr *expr_cast(Graph *graph, const Expr *value, const WeftType *type, bool is_signed);
const Expr *expr_load(Graph *graph, WeftValue *memref, const Expr *offset, const Expr *mask);

// The expressions that `roots` need, themselves included, operands first. Unless `whole`, what only
// an EXPR_REDUCED needs is left out.
Exprs expr_closure(const Graph *graph, Exprs roots, bool whole);

#endif
