// The tables that define ops and dialects. They are constant data that outlives every context that
// knows it, in which zero means none and a list ends at its first zero entry.
#ifndef WEFT_DIALECT_H
#define WEFT_DIALECT_H

#include <weft/constraints.h>
#include <weft/params.h>

WEFT_BEGIN_DECLS

typedef struct WeftDirective WeftDirective;
typedef struct WeftEffects WeftEffects;
typedef struct WeftFormat WeftFormat;

typedef struct WeftValues {
  WeftValue *const *items;
  size_t count;
} WeftValues;

#define WEFT_VALUES(...) WEFT_SPAN(WeftValues, WeftValue *const, __VA_ARGS__)

// The most fields of each sort that a table has. A variadic field holds any number.
enum {
  WEFT_MAX_OPERANDS = 8,
  WEFT_MAX_RESULTS = 4,
  WEFT_MAX_ATTRS = 16,
  WEFT_MAX_REGIONS = 4,
  WEFT_MAX_SUCCESSORS = 4,
  WEFT_MAX_FLOWS = 6,
  WEFT_MAX_PATTERNS = 8,
  WEFT_MAX_INTERFACES = 4,
};

// Flags of fields.
enum {
  WEFT_OPTIONAL = 1 << 0,            // may be absent; of a region, may have no block
  WEFT_VARIADIC = 1 << 1,            // of regions and successors, only the last field
  WEFT_ORDER_ONLY = 1 << 2,          // an operand that spells an order edge; its value is not read
  WEFT_IMPLICIT_TERMINATOR = 1 << 3, // text may omit the region's terminator if it is bare
};

// What an op does to the memory of an operand or result; see <weft/effects.h>.
enum { WEFT_READ = 1 << 0, WEFT_WRITE = 1 << 1, WEFT_ALLOCATE = 1 << 2, WEFT_FREE = 1 << 3 };

// Traits.
enum {
  // An op that states no effects, by these four, its fields or a hook, may do anything.
  WEFT_PURE = 1 << 0,
  WEFT_RECURSIVE_EFFECTS = 1 << 1, // has the effects of the ops in its regions
  WEFT_ORDERED = 1 << 2,           // never merged, dropped or reordered with other ordered ops
  WEFT_GUARD = 1 << 3,             // an assertion: never dropped, and no later op moves above it

  WEFT_TERMINATOR = 1 << 4,
  WEFT_CONSTANT = 1 << 5,    // its only result is the value of its first attribute
  WEFT_COMMUTATIVE = 1 << 6, // the order of its two operands does not matter
  WEFT_SAME_OPERAND_TYPES = 1 << 7,
  WEFT_SAME_TYPES = 1 << 8,  // all operands and results have one type
  WEFT_ELEMENTWISE = 1 << 9, // on scalars, or on each element of vectors or tensors of one shape

  WEFT_ISOLATED = 1 << 10,       // its regions use no value from outside
  WEFT_SINGLE_BLOCK = 1 << 11,   // each region has one block
  WEFT_NO_TERMINATOR = 1 << 12,  // its blocks need none
  WEFT_GRAPH_REGIONS = 1 << 13,  // in its regions, a use may precede its definition
  WEFT_YIELDS_RESULTS = 1 << 14, // short for a flow into each region, and from it to the results

  WEFT_SYMBOL = 1 << 15,       // named by its attribute `sym_name`
  WEFT_SYMBOL_TABLE = 1 << 16, // references are looked up in its one block
};

// Operands or results. With several optional or variadic fields, the op records their sizes, which
// the generic form spells `operandSegmentSizes` and `resultSegmentSizes`.
typedef struct WeftValueField {
  const char *name;
  const WeftTypeConstraint *type;
  unsigned flags;
  unsigned effects; // they apply to those of its values that are neither tensors nor scalars
  // Names the operand or result field, or the typed attribute, whose type this one has. A variadic
  // field is matched value by value.
  const char *same_as;
} WeftValueField;

typedef struct WeftAttrField {
  const char *name;
  const WeftAttrConstraint *kind;
  unsigned flags;
  const char *default_value; // in full MLIR syntax: "1 : i64". The attribute is then never absent.
} WeftAttrField;

typedef struct WeftRegionField {
  const char *name;
  const WeftOpDef *terminator; // that each block must end in
  unsigned flags;
} WeftRegionField;

typedef struct WeftSuccessorField {
  const char *name;
  const char *operands; // the operand field that becomes the block's arguments
  unsigned flags;
} WeftSuccessorField;

enum { WEFT_PARENT = 1 };
#define WEFT_REGION(field) ((field) + 2)

// One way that control, and values with it, can pass within an op with regions. The sources are the
// op's operands (WEFT_PARENT) or those of a region's terminator; the targets are the op's results
// (WEFT_PARENT) or a region's arguments. Past the skipped ones they pair up, in equal types, unless
// control enters a region that takes no arguments. A loop over (bounds..., inits...) has:
//   {WEFT_PARENT, WEFT_REGION(BODY), 3, 1}, {WEFT_PARENT, WEFT_PARENT, 3},
//   {WEFT_REGION(BODY), WEFT_REGION(BODY), 0, 1}, {WEFT_REGION(BODY), WEFT_PARENT}
// A variadic region field stands for each of its regions.
typedef struct WeftFlowDef {
  unsigned from, to;
  unsigned skipped_sources, skipped_targets;
} WeftFlowDef;

// What an op simplifies to; all zero if nothing. A fold creates no op.
typedef struct WeftFold {
  WeftValue *value;     // an existing value that equals the only result
  const WeftAttr *attr; // or the constant that it equals
  bool in_place;        // or the fold has simplified the op's own operands or attributes
} WeftFold;

// Returns whether it changed the IR, which it does only through the rewriter, whose builder stands
// before `op`. Patterns must converge.
typedef bool WeftPattern(WeftRewriter *rw, WeftOp *op);

// The facts from which result types are inferred. Operands and attributes meet the table.
typedef struct WeftInference {
  WeftContext *ctx;
  WeftValues operands;                  // of all fields, in order
  const WeftAttr *const *attrs;         // by field
  WEFT_ARRAY(const WeftType *) results; // for the hook to push to; its arena is scratch
} WeftInference;

// A question that generic code can ask of any op. Whoever defines one also defines the struct of
// its methods. One without methods is a trait of the author's own.
typedef struct WeftInterface {
  const char *name;
  WeftStatus (*verify)(WeftOp *op, const void *methods); // checks each op that has it
} WeftInterface;

typedef struct WeftImplementation {
  const WeftInterface *interface;
  const void *methods;
} WeftImplementation;

struct WeftOpDef {
  const char *name; // "dialect.op"
  const char *doc;
  WeftValueField operands[WEFT_MAX_OPERANDS];
  WeftAttrField attrs[WEFT_MAX_ATTRS];
  WeftValueField results[WEFT_MAX_RESULTS];
  WeftRegionField regions[WEFT_MAX_REGIONS];
  WeftSuccessorField successors[WEFT_MAX_SUCCESSORS];
  unsigned traits;
  const WeftOpDef *parents[6]; // if any, it must stand directly in one of these
  WeftFlowDef flows[WEFT_MAX_FLOWS];
  WeftImplementation interfaces[WEFT_MAX_INTERFACES];
  const void *data; // the dialect's own, for hooks that serve several ops

  // Text: a format (<weft/format.h>), or both hooks; with neither, the generic form alone.
  const char *format;
  const WeftDirective *directives; // for `custom<Name>`
  void (*parse)(WeftParser *p);
  void (*print)(WeftPrinter *p, const WeftOp *op);
  const char *default_dialect;                            // whose ops need no prefix in its regions
  void (*suggest_name)(const WeftOp *op, WeftPrinter *p); // for its results

  // Each checks what the table cannot say: once the op meets the table; once the ops in its regions
  // are valid too; and once all the IR is, so that what a symbol names can be trusted.
  WeftStatus (*verify)(WeftOp *op);
  WeftStatus (*verify_regions)(WeftOp *op);
  WeftStatus (*verify_symbols)(WeftOp *op);

  // Gives the types of all results, or returns false. Only where the fields cannot say them.
  bool (*infer)(WeftInference *inference);
  // Adds to what the table states, with weft_effects_add.
  void (*effects)(WeftOp *op, WeftEffects *effects);
  WeftFold (*fold)(WeftOp *op);
  WeftPattern *patterns[WEFT_MAX_PATTERNS];
};

// The lists end with NULL, as these make them.
#define WEFT_OP_LIST(...) ((const WeftOpDef *const[]){__VA_ARGS__, NULL})
#define WEFT_TYPE_LIST(...) ((const WeftTypeDef *const[]){__VA_ARGS__, NULL})
#define WEFT_ATTR_LIST(...) ((const WeftAttrDef *const[]){__VA_ARGS__, NULL})
#define WEFT_DIALECT_LIST(...) ((const WeftDialectDef *const[]){__VA_ARGS__, NULL})

struct WeftDialectDef {
  const char *name;
  const char *doc;
  const WeftOpDef *const *ops;
  const WeftTypeDef *const *types;
  const WeftAttrDef *const *attrs;
  const WeftDialectDef *const *needs; // registered with it

  // Builds the constant op for a folded attribute, or returns NULL. The folded op's dialect is
  // asked first, then the others in the order of their registration.
  WeftValue *(*materialize)(WeftBuilder *b, const WeftAttr *value, const WeftType *type);

  // For a dialect that spells order edges in text: turn the spelling into edges, and back. See
  // weft_ir_open. Both take valid IR; open may refuse it with an error.
  WeftStatus (*open)(WeftOp *root);
  void (*close)(WeftOp *root);
};

// Checks the tables, and refuses a bad one with an error that names the field. Registering a
// dialect again does nothing.
WeftStatus weft_context_register_dialect(WeftContext *ctx, const WeftDialectDef *dialect);

typedef struct WeftDialects {
  const WeftDialectDef *const *items;
  size_t count;
} WeftDialects;

WeftDialects weft_context_dialects(WeftContext *ctx); // in the order of registration
const WeftDialectDef *weft_context_find_dialect(WeftContext *ctx, WeftString name);

// Gives an interface to an op of any dialect, or fails if that is not registered. `methods` must
// outlive the context.
WeftStatus weft_context_attach(WeftContext *ctx, const WeftOpDef *op,
                               const WeftInterface *interface, const void *methods);

// How the fields of operands or of results divide an op's flat list of them.
typedef struct WeftFieldLayout {
  uint8_t count;
  uint8_t variable_count; // of optional and variadic fields; above 1, ops record their sizes
  uint8_t first_variable; // or `count`
} WeftFieldLayout;

// What a context knows of one op name.
struct WeftOpInfo {
  WeftContext *context;
  const WeftOpDef *def;          // never NULL: unregistered ops share weft_unregistered_op
  const WeftDialectDef *dialect; // NULL if unregistered
  WeftString name;               // ends in a NUL
  unsigned traits;
  WeftFieldLayout operands, results;
  uint8_t attr_count, region_count, successor_count; // of fields
  int8_t symbol_attr;                                // the field `sym_name`, or -1
  const WeftFormat *format;
  const WeftAttr *attr_names[WEFT_MAX_ATTRS], *attr_defaults[WEFT_MAX_ATTRS];
  struct WeftOpRules *rules; // the core's own digest of the table
};

// Has one variadic field of each sort, and one optional attribute that holds the op's properties.
extern const WeftOpDef weft_unregistered_op;

// The first two return NULL if no such op is registered.
const WeftOpInfo *weft_context_op_info(WeftContext *ctx, const WeftOpDef *def);
const WeftOpInfo *weft_context_find_op(WeftContext *ctx, WeftString name);
const WeftOpInfo *weft_context_unregistered_op(WeftContext *ctx, WeftString name);
// Whether an op of this kind was ever created in the context.
bool weft_context_has_created(WeftContext *ctx, const WeftOpDef *def);

// Types and attributes by their full names, and their compiled formats; NULL if there are none.
const WeftTypeDef *weft_context_find_type(WeftContext *ctx, WeftString name);
const WeftAttrDef *weft_context_find_attr(WeftContext *ctx, WeftString name);
const WeftFormat *weft_context_type_format(WeftContext *ctx, const WeftTypeDef *def);
const WeftFormat *weft_context_attr_format(WeftContext *ctx, const WeftAttrDef *def);

// "; did you mean 'dialect.op'?", or "".
const char *weft_context_suggest_op(WeftContext *ctx, WeftString name);

WEFT_END_DECLS

#endif
