// What the ops of scf share.
#ifndef WEFT_SCF_REGIONS_H
#define WEFT_SCF_REGIONS_H

#include <weft/dialect/arith.h>
#include <weft/dialect/scf.h>
#include <weft/ir.h>

#define YIELDING_REGION(name, more_flags)                                                          \
  {name, &weft_scf_yield_op, WEFT_IMPLICIT_TERMINATOR | (more_flags)}
#define ANY_RESULTS                                                                                \
  {                                                                                                \
    {                                                                                              \
      "results", .flags = WEFT_VARIADIC                                                            \
    }                                                                                              \
  }

// The op that ends a region of one block.
static inline WeftOp *terminator_of(const WeftOp *op, size_t region) {
  return weft_op_body(op, region)->last;
}

// Whether a block is absent, or has nothing but its terminator.
static inline bool does_nothing(const WeftBlock *block) {
  return !block || block->first == block->last;
}

// ` {...}`
void print_body(WeftPrinter *p, const WeftOp *op, size_t region, unsigned flags);

// ` -> (a, b)`, or nothing
void print_result_list(WeftPrinter *p, const WeftOp *op);
// A keyword, with a space on each side.
void print_word(WeftPrinter *p, const char *word);

// `(%a = %x) -> (types)`, for a loop's inits, arguments and results. Returns the types, which the
// caller has yet to give to the inits and the arguments.
WeftTypes parse_carried(WeftParser *p);
// The same after `keyword`, or nothing.
void print_carried(WeftPrinter *p, const WeftOp *op, const char *keyword);

WeftStatus verify_no_arguments(WeftOp *op);
// Checks that the body's arguments, and the op's results, are `num_indices` values of `index_type`
// (arguments only) and then the types of the inits. With `passes_inits` false, only results are.
WeftStatus verify_loop(WeftOp *op, size_t num_indices, const WeftType *index_type,
                       bool passes_inits);

// Builds an op from `spec`, and moves the blocks of `op` into it.
WeftOp *build_with_regions_of(WeftRewriter *rw, WeftOp *op, const WeftOpSpec *spec);

// Whether `value` can be used before `op`: it comes from outside, or is a constant, which this
// moves.
bool make_available(WeftValue *value, WeftOp *op);

// Makes the uses of `value` in `region` the constant `truth`. Returns whether there were any.
bool assume_in_region(WeftRewriter *rw, WeftValue *value, WeftRegion *region, bool truth);

// For the values that pass through regions: see carried.c.
WeftPattern forward_invariants, merge_duplicates, drop_unneeded;
#define CARRIED_PATTERNS forward_invariants, merge_duplicates, drop_unneeded

#endif
