// The coll dialect: process groups and PyTorch's functional collectives.
#ifndef WEFT_DIALECT_COLL_H
#define WEFT_DIALECT_COLL_H

#include <weft/mixed.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_coll_dialect;

// !coll.future<T>, where T is a tensor or, once bufferized, a memref.
extern const WeftTypeDef weft_coll_future_type;
const WeftType *weft_coll_future(const WeftType *value);
bool weft_coll_is_future(const WeftType *type);
// T of a future; any other type is returned as it is.
const WeftType *weft_coll_payload(const WeftType *type);

// Groups

extern const WeftOpDef weft_coll_group_op, weft_coll_size_op, weft_coll_rank_op;
enum { WEFT_COLL_GROUP }; // the first attribute of each op that names a group

// A group holds this rank's line of a mesh: `size` ranks that are `stride` apart.
typedef struct WeftGroup {
  const WeftOp *op;
  WeftString name; // the embedder's
  int64_t size;    // WEFT_DYNAMIC for all ranks
  int64_t stride;
} WeftGroup;

// The group that `op` declares or names.
WeftGroup weft_coll_group(const WeftOp *op);

// Collectives

extern const WeftOpDef weft_coll_all_reduce_op, weft_coll_all_gather_into_tensor_op,
    weft_coll_reduce_scatter_tensor_op, weft_coll_all_to_all_single_op, weft_coll_broadcast_op,
    weft_coll_batch_p2p_ops_op, weft_coll_wait_tensor_op;
enum { WEFT_COLL_INPUTS, WEFT_COLL_INTO }; // operand fields of each start

typedef enum WeftCollectiveKind {
  WEFT_COLL_ALL_REDUCE,
  WEFT_COLL_ALL_GATHER,
  WEFT_COLL_REDUCE_SCATTER,
  WEFT_COLL_ALL_TO_ALL,
  WEFT_COLL_BROADCAST,
  WEFT_COLL_POINT_TO_POINT,
} WeftCollectiveKind;

typedef enum WeftCollectiveReduction {
  WEFT_COLL_SUM,
  WEFT_COLL_AVG,
  WEFT_COLL_PRODUCT,
  WEFT_COLL_MIN,
  WEFT_COLL_MAX,
  WEFT_COLL_UMIN,
  WEFT_COLL_UMAX,
  WEFT_COLL_BAND,
  WEFT_COLL_BOR,
  WEFT_COLL_BXOR,
} WeftCollectiveReduction;

// Any op that starts communication. Input i, `into` i (bufferized only) and result i belong
// together.
typedef struct WeftCollective {
  WeftCollectiveKind kind;
  WeftCollectiveReduction reduction;
  WeftGroup group;
  WeftUses inputs, into;
  WeftMixedList peers;                 // a broadcast's root, or the other end of each transfer
  WeftMixedList out_splits, in_splits; // all_to_all: rows from and to each rank; empty if equal
  const bool *receives;                // point to point: for each input; it then gives only a shape
  WeftInts tags;                       // point to point: for each input, or empty for zeros
} WeftCollective;

bool weft_coll_is_start(const WeftOp *op);
WeftCollective weft_coll_decode(WeftArena *arena, const WeftOp *start);

// Builds a start like `like` on other inputs. With `into`, its futures are of those memrefs and
// `futures` is ignored.
WeftOp *weft_coll_rebuild(WeftBuilder *b, const WeftOp *like, WeftValues inputs, WeftValues into,
                          WeftTypes futures);
WeftValue *weft_coll_wait(WeftBuilder *b, WeftValue *future);

WEFT_END_DECLS

#endif
