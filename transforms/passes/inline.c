// Inlines from the top down, and only into what stays. Bottom up, a chain of n functions would
// cost n * n / 2 copies.
#include "analysis/live_symbols.h"

#include <weft/dialect/cf.h>
#include <weft/ir.h>

// Leaves room, within what the parser reads back, for the types and attributes of the deepest op.
enum { MAX_DEPTH = WEFT_MAX_NESTING / 2 };

enum { INLINED, ERASED }; // statistics

typedef struct {
  int64_t max_ops;
  bool strict;
} Options;

typedef struct Callee {
  const WeftOp *op;
  const WeftOp *cursor;  // the next of its ops to be measured
  struct Callee *caller; // whose measuring waits for this one's
  int64_t size;          // in ops, once its own calls are inlined
  bool is_measured;
  bool recurses; // true of at least one function in each cycle of calls
} Callee;

typedef struct {
  WeftPass *pass;
  const Options *options;
  WeftMap callees;
  WEFT_ARRAY(WeftOp *) calls;
} Inliner;

static bool has_body(const WeftOp *op) { return op && op->num_regions && weft_op_body(op, 0); }

static Callee *add_callee(Inliner *inliner, const WeftOp *op, Callee *caller) {
  Callee *callee = WEFT_NEW(inliner->pass->scratch, Callee);
  *callee = (Callee){op, weft_walk_next(op, op), caller};
  weft_map_put(&inliner->callees, op, callee);
  return callee;
}

static bool is_small(const Inliner *inliner, const Callee *callee) {
  return callee->size <= inliner->options->max_ops;
}

// One step of a depth-first search of the call graph. Returns the function to go on with.
static Callee *measure_next_op(Inliner *inliner, Callee *current) {
  if (!current->cursor) {
    current->is_measured = true;
    return current->caller;
  }
  const WeftOp *target = weft_call_callee(current->cursor);
  int64_t size = 1;
  if (has_body(target)) {
    Callee *callee = weft_map_get(&inliner->callees, target);
    if (!callee) return add_callee(inliner, target, current);
    if (!callee->is_measured) callee->recurses = true;
    if (!callee->recurses && is_small(inliner, callee)) size = callee->size;
  }
  if (__builtin_add_overflow(current->size, size, &current->size)) current->size = INT64_MAX;
  current->cursor = weft_walk_next(current->op, current->cursor);
  return current;
}

static const Callee *measure(Inliner *inliner, const WeftOp *op) {
  if (!weft_map_has(&inliner->callees, op))
    for (Callee *current = add_callee(inliner, op, NULL); current;)
      current = measure_next_op(inliner, current);
  return weft_map_get(&inliner->callees, op);
}

static size_t depth_around(const WeftOp *op) {
  size_t depth = 0;
  while ((op = weft_op_parent(op))) depth++;
  return depth;
}

static size_t depth_within(const WeftOp *root) {
  size_t depth = 0;
  for (const WeftOp *op = weft_walk_next(root, root); op; op = weft_walk_skip(root, op)) {
    size_t own = op->num_regions ? 1 + depth_within(op) : 0;
    depth = WEFT_MAX(depth, own);
  }
  return depth;
}

static bool has_plain_exits(const WeftOp *callee, const WeftOp *call) {
  WEFT_FOR_BLOCKS (block, weft_op_region(callee, 0)) {
    const WeftOp *last = block->last;
    if (last && last->num_successors) continue;
    if (!weft_block_terminator(block) || last->num_operands != call->num_results) return false;
  }
  return true;
}

static bool admits_branches(const WeftOp *parent) {
  return weft_op_is_registered(parent) &&
         !weft_op_has_trait(parent, WEFT_SINGLE_BLOCK | WEFT_NO_TERMINATOR);
}

// Completes "the callee ...", or returns NULL if the call can be inlined.
static const char *find_obstacle(Inliner *inliner, const WeftOp *call, const WeftOp *callee) {
  const Callee *facts = measure(inliner, callee);
  if (facts->recurses) return "recurses";
  if (!is_small(inliner, facts)) return "exceeds max-ops";
  if (weft_symbol_table_around(callee) != weft_symbol_table_around(call))
    return "is in another symbol table";
  if (!has_plain_exits(callee, call)) return "ends in an op that does not return";
  if (weft_op_body(callee, 0)->next && !admits_branches(weft_op_parent(call)))
    return "has several blocks, where only one is allowed";
  if (depth_around(call) + depth_within(callee) > MAX_DEPTH) return "would be nested too deeply";
  return NULL;
}

static void queue_calls(Inliner *inliner, WeftOp *first, const WeftOp *end) {
  for (WeftOp *top = first; top != end; top = top->next) {
    for (WeftOp *op = top; op;) {
      if (weft_op_interface(op, &weft_call_interface)) WEFT_PUSH(&inliner->calls, op);
      op = weft_op_has_trait(op, WEFT_ISOLATED) ? weft_walk_skip(top, op) : weft_walk_next(top, op);
    }
  }
}

static void inline_block(Inliner *inliner, WeftOp *call, const WeftOp *callee) {
  WeftBlock *block = call->block;
  const WeftOp *before = call->prev, *after = call->next;
  weft_rewriter_inline(inliner->pass->rewriter, call, callee);
  queue_calls(inliner, before ? before->next : block->first, after);
}

static void return_to(WeftBlock *continuation, WeftOp *exit, WeftPass *pass) {
  WeftBuilder *b = weft_rewriter_before(pass->rewriter, exit);
  weft_cf_br(b, continuation, weft_op_operand_values(pass->scratch, exit));
  weft_rewriter_erase(pass->rewriter, exit);
}

// The order of the blocks now gives what the call's edges gave.
static void inline_region(Inliner *inliner, WeftOp *call, const WeftOp *callee) {
  WeftPass *pass = inliner->pass;
  WeftBlock *head = call->block, *tail = weft_block_split(call);
  WeftRegion *region = head->region;
  const WeftBlock *old_last = region->last;
  weft_region_clone(region, weft_op_region(callee, 0), NULL);
  for (WeftBlock *block = old_last->next, *next; block; block = next) {
    next = block->next;
    weft_block_detach(block);
    weft_region_insert(region, tail, block);
    weft_block_add_call_site(block, call->loc);
    if (!block->last->num_successors) return_to(tail, block->last, pass);
    queue_calls(inliner, block->first, NULL);
  }
  WeftBuilder b = {pass->ctx, head, NULL, call->loc};
  weft_cf_br(&b, head->next, weft_uses_values(pass->scratch, weft_call_arguments(call)));
  WEFT_FOR_EACH (result, weft_op_results(call))
    weft_block_add_argument(tail, result->type, call->loc);
  weft_rewriter_replace_all(pass->rewriter, call, weft_block_arguments(tail));
}

static WeftStatus inline_call(Inliner *inliner, WeftOp *call) {
  const WeftCallMethods *methods = weft_op_interface(call, &weft_call_interface);
  const WeftOp *callee = weft_call_callee(call);
  if (!has_body(callee) || (methods->can_inline && !methods->can_inline(call, callee)))
    return WEFT_OK;
  const char *obstacle = find_obstacle(inliner, call, callee);
  if (obstacle && !inliner->options->strict) return WEFT_OK;
  if (obstacle) {
    weft_op_error(call, "cannot inline @%s", weft_symbol_name(callee));
    weft_op_note(callee, "the callee %s", obstacle);
    return WEFT_FAILED;
  }
  (weft_op_body(callee, 0)->next ? inline_region : inline_block)(inliner, call, callee);
  inliner->pass->statistics[INLINED]++;
  return WEFT_OK;
}

// Takes the last call first, so that splitting a block moves each op only once.
static WeftStatus inline_into(void *user, WeftOp *op) {
  Inliner *inliner = user;
  if (!weft_op_has_trait(op, WEFT_ISOLATED)) return WEFT_OK;
  for (size_t i = 0; i < op->num_regions; i++)
    WEFT_FOR_BLOCKS (block, weft_op_region(op, i)) queue_calls(inliner, block->first, NULL);
  while (inliner->calls.count) WEFT_TRY(inline_call(inliner, WEFT_POP(&inliner->calls)));
  return WEFT_OK;
}

static WeftStatus inline_calls(WeftPass *pass, const void *options) {
  Inliner inliner = {pass, options, {pass->scratch}, {pass->scratch}};
  return erase_dead_symbols(pass, (SymbolSweep){has_body, inline_into, &inliner},
                            &pass->statistics[ERASED]);
}

const WeftPassDef weft_inline_pass = {
    .name = "inline",
    .doc = "Replaces calls with the bodies of their callees, and erases the private functions that "
           "are then unused.",
    .options = {{"max-ops", WEFT_INT, offsetof(Options, max_ops),
                 "the largest callee to inline, with its own callees"},
                {"strict", WEFT_BOOL, offsetof(Options, strict),
                 "fail if a call that could be inlined remains"}},
    .options_size = sizeof(Options),
    .defaults = &(const Options){.max_ops = 1 << 22},
    .statistics = {[INLINED] = {"inlined", "calls inlined"},
                   [ERASED] = {"erased", "functions erased"}},
    .run = inline_calls,
    .ignored_options = "default-pipeline=canonicalize inlining-threshold=4294967295 "
                       "max-iterations=4 op-pipelines=",
};
