// Ops, values, blocks and regions. Read their members freely, and change them only through these
// functions; in a pass, prefer the rewriter's. The context owns them all, and an erased op stays
// readable, so a stale pointer can be recognized with weft_op_is_erased.
#ifndef WEFT_OP_H
#define WEFT_OP_H

#include <weft/dialect.h>

WEFT_BEGIN_DECLS

// The result of an op, or the argument of a block.
struct WeftValue {
  const WeftType *type;
  WeftUse *first_use;
  uint32_t index : 31; // among the results or the arguments
  uint32_t is_argument : 1;
  uint32_t print_id; // the printer's
};

typedef struct WeftArgument {
  WeftValue value;
  WeftBlock *block;
  WeftLoc loc;
} WeftArgument;

// One operand of one op.
struct WeftUse {
  WeftValue *value;
  WeftOp *user;
  WeftUse *next, **link; // among the uses of `value`
};

typedef struct WeftUses {
  WeftUse *items;
  size_t count;
} WeftUses;

typedef struct WeftResults {
  WeftValue *items;
  size_t count;
} WeftResults;

// One successor of one terminator.
typedef struct WeftJump {
  WeftBlock *target;
  WeftOp *user;
  struct WeftJump *next, **link; // among the jumps to `target`
} WeftJump;

struct WeftBlock {
  WeftRegion *region;
  WeftBlock *prev, *next;
  WeftOp *first, *last;
  WeftValue **arguments;
  uint32_t num_arguments, argument_capacity;
  WeftJump *first_jump;
  WeftMap *symbols;  // see <weft/symbols.h>
  uint32_t print_id; // the printer's
};

struct WeftRegion {
  WeftOp *op;
  WeftBlock *first, *last;
};

// One allocation holds the op and, after it, its results, attribute fields, regions, jumps, the
// ends of its segments and its operands.
struct WeftOp {
  const WeftOpInfo *info;
  WeftBlock *block;
  WeftOp *prev, *next;
  WeftUse *operands;
  uint32_t num_operands, num_results, num_successors;
  uint32_t num_regions : 30;
  uint32_t is_erased : 1;
  uint32_t is_queued : 1;      // the greedy driver's
  uint64_t position;           // rises along the block
  const WeftAttr *extra_attrs; // a dictionary of those that the table does not declare, or NULL
  struct WeftEdges *edges;     // NULL for most ops; see <weft/order.h>
  WeftLoc loc;
};

// Loops. Only the SAFE ones let the body erase or move the current item.

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated
#define WEFT_FOR_OPS(op, block) for (WeftOp *op = (block)->first; op; op = op->next)
#define WEFT_FOR_OPS_SAFE(op, block)                                                               \
  for (WeftOp *op = (block)->first, *op##_next; op && (op##_next = op->next, 1); op = op##_next)
// This one is safe too.
#define WEFT_FOR_OPS_REVERSE(op, block)                                                            \
  for (WeftOp *op = (block)->last, *op##_prev; op && (op##_prev = op->prev, 1); op = op##_prev)
#define WEFT_FOR_BLOCKS(block, region)                                                             \
  for (WeftBlock *block = (region)->first; block; block = block->next)
#define WEFT_FOR_USES(use, value) for (WeftUse *use = (value)->first_use; use; use = use->next)
#define WEFT_FOR_USES_SAFE(use, value)                                                             \
  for (WeftUse *use = (value)->first_use, *use##_next; use && (use##_next = use->next, 1);         \
       use = use##_next)
// NOLINTEND(bugprone-macro-parentheses)

// What an op is, and where

static inline WeftContext *weft_op_context(const WeftOp *op) { return op->info->context; }
static inline const WeftOpDef *weft_op_def(const WeftOp *op) { return op->info->def; }
static inline const char *weft_op_name(const WeftOp *op) { return op->info->name.data; }
static inline bool weft_op_is_registered(const WeftOp *op) { return op->info->dialect != NULL; }
static inline bool weft_op_is_erased(const WeftOp *op) { return op->is_erased; }

// `op` may be NULL.
static inline bool weft_op_is(const WeftOp *op, const WeftOpDef *def) {
  return op && op->info->def == def;
}

// Whether it has any of `traits`.
static inline bool weft_op_has_trait(const WeftOp *op, unsigned traits) {
  return (op->info->traits & traits) != 0;
}

// The op's methods for the interface, or NULL. If it has one without methods, the interface itself.
const void *weft_op_interface(const WeftOp *op, const WeftInterface *interface);

// These return NULL at the top.
static inline WeftOp *weft_block_parent(const WeftBlock *block) {
  return block->region ? block->region->op : NULL;
}
static inline WeftOp *weft_op_parent(const WeftOp *op) {
  return op->block ? weft_block_parent(op->block) : NULL;
}
WeftOp *weft_op_enclosing(const WeftOp *op, const WeftOpDef *def);
// `op`, or the op around it, that stands directly in `block`.
WeftOp *weft_op_ancestor_in(const WeftOp *op, const WeftBlock *block);
// Whether `inner` is `op` or is nested in it.
bool weft_op_contains(const WeftOp *op, const WeftOp *inner);

// Of two ops in one block, in constant time.
static inline bool weft_op_is_before(const WeftOp *a, const WeftOp *b) {
  assert(a->block == b->block);
  return a->position < b->position;
}

// Operands and results. An `index` counts through all fields, so it equals the field's own number
// as long as no optional or variadic field comes earlier.

static inline WeftValue *weft_op_operand(const WeftOp *op, size_t index) {
  assert(index < op->num_operands);
  return op->operands[index].value;
}
static inline WeftValue *weft_op_result(const WeftOp *op, size_t index) {
  assert(index < op->num_results);
  return (WeftValue *)(op + 1) + index;
}
static inline const WeftType *weft_op_operand_type(const WeftOp *op, size_t index) {
  return weft_op_operand(op, index)->type;
}
static inline const WeftType *weft_op_result_type(const WeftOp *op, size_t index) {
  return weft_op_result(op, index)->type;
}
static inline WeftUses weft_op_operands(const WeftOp *op) {
  WeftUses uses = {op->operands, op->num_operands};
  return uses;
}
static inline WeftResults weft_op_results(const WeftOp *op) {
  WeftResults results = {(WeftValue *)(op + 1), op->num_results};
  return results;
}

// By field, whatever precedes it.
WeftUses weft_op_operand_group(const WeftOp *op, unsigned field);
WeftResults weft_op_result_group(const WeftOp *op, unsigned field);
// The value of a single or optional field; NULL if it is absent.
WeftValue *weft_op_field_operand(const WeftOp *op, unsigned field);

// Copies, in the form that builders take.
WeftValues weft_uses_values(WeftArena *arena, WeftUses uses);
WeftValues weft_results_values(WeftArena *arena, WeftResults results);
WeftTypes weft_values_types(WeftArena *arena, WeftValues values);
WeftValues weft_op_operand_values(WeftArena *arena, const WeftOp *op);
WeftValues weft_op_result_values(WeftArena *arena, const WeftOp *op);
WeftTypes weft_op_operand_types(WeftArena *arena, const WeftOp *op);
WeftTypes weft_op_result_types(WeftArena *arena, const WeftOp *op);

static inline size_t weft_use_index(const WeftUse *use) { return use - use->user->operands; }
void weft_use_set(WeftUse *use, WeftValue *value);
void weft_op_set_operand(WeftOp *op, size_t index, WeftValue *value);
// Replaces the values of one field. Pointers to the op's uses become stale.
void weft_op_set_operand_group(WeftOp *op, unsigned field, WeftValues values);
bool weft_op_has_uses(const WeftOp *op);

// Attributes. Those that the table declares go by their field, and are NULL if absent.

static inline const WeftAttr *const *weft_op_attrs(const WeftOp *op) {
  return (const WeftAttr *const *)((const WeftValue *)(op + 1) + op->num_results);
}
static inline const WeftAttr *weft_op_attr(const WeftOp *op, unsigned field) {
  assert(field < op->info->attr_count);
  return weft_op_attrs(op)[field];
}
// Of an integer, an enum or flags.
static inline int64_t weft_op_int(const WeftOp *op, unsigned field) {
  return weft_attr_int_value(weft_op_attr(op, field));
}
// Of an array<i64>; empty if absent.
static inline WeftInts weft_op_ints(const WeftOp *op, unsigned field) {
  const WeftAttr *attr = weft_op_attr(op, field);
  return attr ? weft_attr_ints_value(attr) : weft_ints(NULL, 0);
}
// NULL removes it, or restores its default.
void weft_op_set_attr(WeftOp *op, unsigned field, const WeftAttr *value);

// By name, declared or not.
const WeftAttr *weft_op_find_attr(const WeftOp *op, const char *name);
void weft_op_set_named_attr(WeftOp *op, const char *name, const WeftAttr *value);
void weft_op_set_extra_attrs(WeftOp *op, const WeftAttr *dict);

// Regions and successors

static inline WeftRegion *weft_op_regions(const WeftOp *op) {
  return (WeftRegion *)(weft_op_attrs(op) + op->info->attr_count);
}
static inline WeftRegion *weft_op_region(const WeftOp *op, size_t index) {
  assert(index < op->num_regions);
  return weft_op_regions(op) + index;
}
// The entry block of a region; NULL if it has none.
static inline WeftBlock *weft_op_body(const WeftOp *op, size_t region) {
  return weft_op_region(op, region)->first;
}
static inline size_t weft_region_index(const WeftRegion *region) {
  return region - weft_op_regions(region->op);
}
static inline WeftJump *weft_op_jumps(const WeftOp *op) {
  return (WeftJump *)(weft_op_regions(op) + op->num_regions);
}
static inline WeftBlock *weft_op_successor(const WeftOp *op, size_t index) {
  assert(index < op->num_successors);
  return weft_op_jumps(op)[index].target;
}
void weft_op_set_successor(WeftOp *op, size_t index, WeftBlock *target);

// Placing and erasing ops

// Puts an op that is in no block before `before`, or at the end if that is NULL.
void weft_block_insert(WeftBlock *block, WeftOp *before, WeftOp *op);
static inline void weft_block_append(WeftBlock *block, WeftOp *op) {
  weft_block_insert(block, NULL, op);
}
// These leave order edges alone: the caller sees that they still point forward in one block.
void weft_op_detach(WeftOp *op);
void weft_op_move(WeftOp *op, WeftBlock *block, WeftOp *before);
void weft_op_move_before(WeftOp *op, WeftOp *anchor);
void weft_op_move_after(WeftOp *op, WeftOp *anchor);
// Its results must be unused. Links its predecessors to its successors.
void weft_op_erase(WeftOp *op);

// Values

// NULL for an argument.
static inline WeftOp *weft_value_op(const WeftValue *value) {
  return value->is_argument ? NULL : (WeftOp *)(value - value->index) - 1;
}
// The defining op if it is a `def`, else NULL.
static inline WeftOp *weft_value_defined_by(const WeftValue *value, const WeftOpDef *def) {
  WeftOp *op = weft_value_op(value);
  return weft_op_is(op, def) ? op : NULL;
}
static inline WeftBlock *weft_value_block(const WeftValue *value) {
  return value->is_argument ? ((const WeftArgument *)value)->block : weft_value_op(value)->block;
}
static inline WeftLoc weft_value_loc(const WeftValue *value) {
  return value->is_argument ? ((const WeftArgument *)value)->loc : weft_value_op(value)->loc;
}
// Its attribute if a WEFT_CONSTANT op defines it, else NULL.
static inline const WeftAttr *weft_value_constant(const WeftValue *value) {
  const WeftOp *op = weft_value_op(value);
  return op && weft_op_has_trait(op, WEFT_CONSTANT) ? weft_op_attr(op, 0) : NULL;
}
// Whether it is a constant scalar integer or index, and which.
bool weft_value_constant_int(const WeftValue *value, int64_t *constant);

static inline bool weft_value_has_uses(const WeftValue *value) { return value->first_use != NULL; }
static inline bool weft_value_has_one_use(const WeftValue *value) {
  return value->first_use && !value->first_use->next;
}
// Whether it is defined in the regions of `op`, at any depth.
bool weft_value_is_inside(const WeftValue *value, const WeftOp *op);
void weft_value_set_type(WeftValue *value, const WeftType *type);
void weft_value_replace_uses(WeftValue *value, WeftValue *replacement);
// A value of no block, to stand in for one that is not yet defined.
WeftValue *weft_value_placeholder(const WeftType *type);

// Blocks and regions

// A block of no region, without arguments.
WeftBlock *weft_block_create(WeftContext *ctx);
// Appends a block. Its arguments get the location of the region's op.
WeftBlock *weft_region_add_block(WeftRegion *region, WeftTypes arguments);
// Puts a block of no region before `before`, or at the end if that is NULL.
void weft_region_insert(WeftRegion *region, WeftBlock *before, WeftBlock *block);
// Appends all blocks of `from`, which may be a local {0} that was filled by weft_region_insert.
void weft_region_take_blocks(WeftRegion *region, WeftRegion *from);
void weft_block_detach(WeftBlock *block);
// Erases its ops too. Whatever else uses it or its values must be erased as well.
void weft_block_erase(WeftBlock *block);
// Moves `op` and those after it to a new block that follows. Edges across the cut are dropped.
WeftBlock *weft_block_split(WeftOp *op);

static inline WeftValues weft_block_arguments(const WeftBlock *block) {
  WeftValues values = {block->arguments, block->num_arguments};
  return values;
}
static inline WeftValue *weft_block_argument(const WeftBlock *block, size_t index) {
  assert(index < block->num_arguments);
  return block->arguments[index];
}
WeftValue *weft_block_add_argument(WeftBlock *block, const WeftType *type, WeftLoc loc);
// It must be unused.
void weft_block_erase_argument(WeftBlock *block, size_t index);
// Erases at once each argument i for which `kept[i]` is false.
void weft_block_keep_arguments(WeftBlock *block, const bool *kept);

// The last op if it is a terminator, else NULL.
static inline WeftOp *weft_block_terminator(const WeftBlock *block) {
  return block->last && weft_op_has_trait(block->last, WEFT_TERMINATOR) ? block->last : NULL;
}

WEFT_END_DECLS

#endif
