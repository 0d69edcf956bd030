// One view of cf.br, cf.cond_br and cf.switch, for the patterns that they share.
#ifndef WEFT_CF_BRANCHES_H
#define WEFT_CF_BRANCHES_H

#include <weft/dialect/cf.h>
#include <weft/ir.h>

enum { FLAG, FIRST_ARGUMENTS, OTHER_ARGUMENTS }; // operand fields of cond_br and switch
enum { CASE_VALUES, CASE_SEGMENTS };             // attribute fields of switch

typedef struct {
  WeftBlock *target;
  WeftValues arguments;
  const WeftAttr *value; // of a switch's case
} Exit;

typedef struct {
  Exit *items;
  size_t count;
} Exits;

// One for each successor.
Exits branch_exits(WeftArena *arena, const WeftOp *op);
// Replaces `op` with a branch of its kind that has these exits, or with cf.br if there is just one.
void rebuild_branch(WeftRewriter *rw, WeftOp *op, Exits exits);

// The attributes of a cf.switch.
const WeftAttr *switch_values_attr(WeftArena *arena, const WeftType *type, WeftAttrs values);
const WeftAttr *switch_segments_attr(WeftContext *ctx, const int32_t *sizes, size_t count);

WeftPattern merge_with_successor, merge_reachable_blocks, skip_forwarding_blocks, take_known_exit,
    merge_equal_exits, select_arguments, propagate_branch_condition, drop_dead_arguments;
#define REGION_PATTERNS merge_reachable_blocks, drop_dead_arguments

#endif
