// The nd dialect: the tensor primitives that are not elementwise, and strided memory.
//
// A tensor is an immutable value without layout. A memref points at its first element, so its type
// has no offset; its strides count elements and are never negative.
//
// The enums name attribute fields, unless they say otherwise; those marked "list" are mixed lists
// (<weft/mixed.h>). An op's tensor or memref input is operand 0.
#ifndef WEFT_DIALECT_ND_H
#define WEFT_DIALECT_ND_H

#include <weft/mixed.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_nd_dialect;

// Tensors and memrefs that the compiler takes: of i1, i8 to i64, f16, bf16, f32 or f64, with a
// rank up to WEFT_MAX_RANK, and whose static extent in bytes fits 63 bits.
enum { WEFT_MAX_RANK = 64 };
extern const WeftTypeConstraint weft_nd_tensor, weft_nd_memref, weft_nd_tensor_or_memref;

// Sizes

extern const WeftOpDef weft_nd_dim_op, weft_nd_stride_op;
enum { WEFT_DIM_AXIS };

// Each is a constant where the type says it, and otherwise builds the op.
WeftMixed weft_nd_dim(WeftBuilder *b, WeftValue *shaped, size_t axis);
WeftMixed weft_nd_stride(WeftBuilder *b, WeftValue *memref, size_t axis);
// All of them, in `arena`.
WeftMixedList weft_nd_dims(WeftArena *arena, WeftBuilder *b, WeftValue *shaped);

// Making and rearranging tensors

// The first five have their result's sizes as the list WEFT_ND_SIZES.
extern const WeftOpDef weft_nd_empty_op, weft_nd_iota_op, weft_nd_broadcast_op, weft_nd_reshape_op,
    weft_nd_slice_op, weft_nd_permute_op, weft_nd_update_op, weft_nd_concat_op, weft_nd_pad_op;
enum { WEFT_ND_SIZES };
enum { WEFT_IOTA_AXIS = 1 };
enum { WEFT_BROADCAST_DIMS = 1 };
enum { WEFT_SLICE_STARTS = 1, WEFT_SLICE_STEPS }; // a list, and constants
enum { WEFT_PERMUTE_DIMS };
enum { WEFT_UPDATE_STARTS, WEFT_UPDATE_STEPS }; // a list, and constants; operands: base, source
enum { WEFT_CONCAT_AXIS };
enum { WEFT_PAD_LOW, WEFT_PAD_HIGH }; // lists; operands: input, scalar

WeftValue *weft_nd_empty(WeftBuilder *b, WeftMixedList sizes, const WeftType *element);
WeftValue *weft_nd_iota(WeftBuilder *b, size_t axis, WeftMixedList sizes, const WeftType *element);
WeftValue *weft_nd_broadcast(WeftBuilder *b, WeftValue *input, WeftInts dims, WeftMixedList sizes);
WeftValue *weft_nd_reshape(WeftBuilder *b, WeftValue *input, WeftMixedList sizes);
WeftValue *weft_nd_permute(WeftBuilder *b, WeftValue *input, WeftInts dims);
WeftValue *weft_nd_slice(WeftBuilder *b, WeftValue *input, WeftMixedList starts,
                         WeftMixedList sizes, WeftInts steps);
WeftValue *weft_nd_update(WeftBuilder *b, WeftValue *base, WeftValue *source, WeftMixedList starts,
                          WeftInts steps);

// Whether the op only rearranges a tensor: a permute, slice, reshape or broadcast of one.
bool weft_nd_is_tensor_view(const WeftOp *op);
// Whether it is an nd.update or an nd.scatter, whose result is operand 0 with some elements
// changed.
bool weft_nd_updates_base(const WeftOp *op);

// Computing

typedef enum WeftReduction {
  WEFT_REDUCE_SUM,
  WEFT_REDUCE_PROD,
  WEFT_REDUCE_MAX, // propagates NaN; signed, except that on i1 it is `or`
  WEFT_REDUCE_MIN,
  WEFT_REDUCE_UMAX,
  WEFT_REDUCE_UMIN,
  WEFT_REDUCE_AND,
  WEFT_REDUCE_OR,
  WEFT_REDUCE_ARGMAX, // the first NaN, else the first greatest
  WEFT_REDUCE_ARGMIN,
} WeftReduction;

typedef enum WeftScatterKind {
  WEFT_SCATTER_SET,
  WEFT_SCATTER_ADD,
  WEFT_SCATTER_MUL,
  WEFT_SCATTER_MAX,
  WEFT_SCATTER_MIN,
} WeftScatterKind;

extern const WeftOpDef weft_nd_reduce_op, weft_nd_scan_op, weft_nd_gather_op, weft_nd_scatter_op,
    weft_nd_matmul_op, weft_nd_item_op;
enum { WEFT_REDUCE_KIND, WEFT_REDUCE_AXES }; // the axes ascend
enum { WEFT_SCAN_KIND, WEFT_SCAN_AXIS };
// The list has an entry for each axis of operand 0: an index tensor, or the axis of the result (of
// the scatter's source, operand 1) whose position is passed through.
enum { WEFT_GATHER_INDICES };
enum { WEFT_SCATTER_INDICES, WEFT_SCATTER_KIND };
// On tensors it has a result; on memrefs it has `into`.
enum { WEFT_MATMUL_LHS, WEFT_MATMUL_RHS, WEFT_MATMUL_BIAS, WEFT_MATMUL_INTO }; // operand fields
enum { WEFT_MATMUL_TF32 };

WeftValue *weft_nd_reduce(WeftBuilder *b, WeftReduction kind, WeftValue *input, WeftInts axes);
WeftValue *weft_nd_item(WeftBuilder *b, WeftValue *input);

// Memory

// alloc and view have the lists WEFT_ND_SIZES and WEFT_ND_STRIDES, and view a list of one offset.
extern const WeftOpDef weft_nd_alloc_op, weft_nd_view_op, weft_nd_to_memref_op, weft_nd_clone_op,
    weft_nd_read_op, weft_nd_write_op, weft_nd_constant_op, weft_nd_release_op;
enum { WEFT_ND_STRIDES = 1, WEFT_VIEW_OFFSET };
enum { WEFT_COPY_STRIDES, WEFT_CLONE_REASON }; // of to_memref and clone: a list, empty if row-major
enum { WEFT_WRITE_VALUE, WEFT_WRITE_TO };      // operands
enum { WEFT_CONSTANT_DATA };

// It has no layout if the strides are known to be row-major.
const WeftType *weft_nd_memref_type(WeftInts sizes, WeftInts strides, const WeftType *element);
// The strides that a shape implies, with WEFT_DYNAMIC where a later size is.
WeftInts weft_nd_row_major(WeftArena *arena, WeftInts shape);
// The tensor type of a memref's contents.
const WeftType *weft_nd_contents(const WeftType *memref);
// Whether a memref with these sizes and strides, some WEFT_DYNAMIC, may have `type`: a type may say
// less than they do, never more.
bool weft_nd_layout_fits(const WeftType *type, WeftInts sizes, WeftInts strides);
// How many elements lie from the first to the last, both counted; WEFT_DYNAMIC if that is unknown.
int64_t weft_nd_span(WeftInts sizes, WeftInts strides);

// `type` is the result's memref type, or just its element type to have the rest inferred. For the
// last two it may be NULL, and `strides` may be empty for row-major.
WeftValue *weft_nd_alloc(WeftBuilder *b, WeftMixedList sizes, WeftMixedList strides,
                         const WeftType *type);
WeftValue *weft_nd_view(WeftBuilder *b, WeftValue *source, WeftMixed offset, WeftMixedList sizes,
                        WeftMixedList strides, const WeftType *type);
WeftValue *weft_nd_to_memref(WeftBuilder *b, WeftValue *tensor, WeftMixedList strides,
                             const WeftType *type);
WeftValue *weft_nd_clone(WeftBuilder *b, WeftValue *tensor, WeftMixedList strides,
                         const WeftType *type, const char *reason);
WeftValue *weft_nd_read(WeftBuilder *b, WeftValue *memref);
WeftOp *weft_nd_write(WeftBuilder *b, WeftValue *tensor, WeftValue *memref);
WeftValue *weft_nd_constant(WeftBuilder *b, const WeftAttr *data);
WeftOp *weft_nd_release(WeftBuilder *b, WeftValue *memref);

// The memref that a chain of nd.view ops starts from; `memref` itself if it is no view.
WeftValue *weft_nd_view_root(WeftValue *memref);

WEFT_END_DECLS

#endif
