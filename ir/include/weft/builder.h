// Creating and cloning ops.
//
//   WeftBuilder b = weft_builder_before(op);
//   WeftValue *sum = WEFT_BUILD_VALUE(&b, weft_arith_addi_op, .operands = WEFT_VALUES(x, y));
//   WEFT_BUILD(&b, weft_nd_permute_op, .operands = WEFT_VALUES(t), .type = permuted,
//              .attrs = {[DIMS] = weft_attr_ints(b.ctx, dims)});
#ifndef WEFT_BUILDER_H
#define WEFT_BUILDER_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

typedef struct WeftBlocks {
  WeftBlock *const *items;
  size_t count;
} WeftBlocks;

#define WEFT_BLOCKS(...) WEFT_SPAN(WeftBlocks, WeftBlock *const, __VA_ARGS__)

// The parts of a new op, which copies them. Its regions start without blocks.
typedef struct WeftOpSpec {
  // Give the operands as one list, or by field. Several optional or variadic fields need `groups`,
  // or else `operand_sizes`, with a size for each field.
  WeftValues operands;
  WeftValues groups[WEFT_MAX_OPERANDS];
  const uint32_t *operand_sizes;

  // Give the type of the only result, or of each, or neither to have builders infer them.
  const WeftType *type;
  WeftTypes types;
  const uint32_t *result_sizes; // where several result fields are optional or variadic

  const WeftAttr *attrs[WEFT_MAX_ATTRS]; // by field; NULL means absent, or the default
  const WeftAttr *extra_attrs;           // a dictionary
  WeftBlocks successors;
  size_t num_regions; // 0 means one for each field that is not variadic
} WeftOpSpec;

// An op in no block, exactly as specified: it infers no type and adds no region. The parts need not
// meet the table, since the verifier checks them.
WeftOp *weft_op_create(const WeftOpInfo *info, WeftLoc loc, const WeftOpSpec *spec);

// The result types that the table implies for `spec`, whose parts may be invalid. Reports nothing.
// A variadic or optional result field without `same_as` is taken to be empty.
bool weft_infer_types(WeftArena *arena, const WeftOpInfo *info, const WeftOpSpec *spec,
                      WeftTypes *types);

// A place to insert ops, and the location that they get. Copy it freely: a copy of a rewriter's
// builder still tells the rewriter what it builds.
struct WeftBuilder {
  WeftContext *ctx;
  WeftBlock *block; // NULL builds ops that are in no block
  WeftOp *before;   // NULL is the end of the block
  WeftLoc loc;
  WeftRewriter *rewriter; // or NULL
};

// The first two take the location of `op`, the others that of the op around the block.
WeftBuilder weft_builder_before(WeftOp *op);
WeftBuilder weft_builder_after(WeftOp *op);
WeftBuilder weft_builder_at_start(WeftBlock *block);
WeftBuilder weft_builder_at_end(WeftBlock *block);
// Appends a block to `region`, and returns a copy of `b` that builds in it.
WeftBuilder weft_builder_in_new_block(const WeftBuilder *b, WeftRegion *region,
                                      WeftTypes arguments);

// Inserts an op that is in no block, and returns it.
WeftOp *weft_builder_insert(WeftBuilder *b, WeftOp *op);

// `def` must be registered, and result types given or inferable.
WeftOp *weft_build(WeftBuilder *b, const WeftOpDef *def, const WeftOpSpec *spec);
#define WEFT_BUILD(b, def, ...) weft_build(b, &(def), &(const WeftOpSpec){__VA_ARGS__})
#define WEFT_BUILD_VALUE(b, def, ...) weft_op_result(WEFT_BUILD(b, def, __VA_ARGS__), 0)

// Asks the dialects for a constant op; NULL if none can hold `value`.
WeftValue *weft_build_constant(WeftBuilder *b, const WeftAttr *value, const WeftType *type);

// The parts of `op`, in `arena`: change some, and build its replacement.
WeftOpSpec weft_op_spec(WeftArena *arena, const WeftOp *op);

// Cloning. `map` takes old values and blocks to new ones: uses of those in it are redirected, and
// the clone's own are added. It may be NULL. Edges among nested ops are kept; the op's own are not.
WeftOp *weft_op_clone(const WeftOp *op, WeftMap *map);
WeftOp *weft_build_clone(WeftBuilder *b, const WeftOp *op, WeftMap *map);
// Appends copies of the blocks of `from`.
void weft_region_clone(WeftRegion *region, const WeftRegion *from, WeftMap *map);
// Copies the ops of `block`, and their edges, but not its terminator. Map its arguments first.
void weft_build_block_clone(WeftBuilder *b, const WeftBlock *block, WeftMap *map);

// What `value` is mapped to, or itself.
static inline WeftValue *weft_map_value(const WeftMap *map, WeftValue *value) {
  WeftValue *mapped = (WeftValue *)weft_map_get(map, value);
  return mapped ? mapped : value;
}

WEFT_END_DECLS

#endif
