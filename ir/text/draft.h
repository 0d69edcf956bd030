// The parser's state for ops, regions and the names of values.
#ifndef WEFT_TEXT_DRAFT_H
#define WEFT_TEXT_DRAFT_H

#include "text/format.h"
#include "text/parse.h"

// What a name stands for in the current scope.
typedef struct Binding {
  uint32_t count; // 0 while it is undefined
  union {
    WeftValue *values;           // if it is defined
    struct EarlyUse *early_uses; // if it is not
  };
} Binding;

// %name#number
typedef struct ValueRef {
  Binding *binding;
  const char *position;
  uint32_t name_size, number;
} ValueRef;

typedef WEFT_ARRAY(ValueRef) ValueRefList;

// The names of some results, or of one argument.
typedef struct ValueName {
  WeftString name;
  uint32_t count;  // of results
  TrailingLoc loc; // of an argument
} ValueName;

// What has been read of an op. Each level of nesting has one, and reuses it.
struct Draft {
  Draft *outer, *inner;
  WeftArena arena; // reset after each op; the lists below live in the parser's arena
  const WeftOpInfo *info;
  const char *position; // of the name
  WeftLoc loc;
  bool is_generic;
  const char *default_dialect; // for the ops in its regions; may be NULL

  WeftOpSpec spec;
  ValueRefList operands[ALL_OPERANDS + 1];
  TypeList operand_types[ALL_OPERANDS + 1], result_types[ALL_RESULTS + 1];
  // Bit i is set if the text has a place for the types of field i, even if that was left empty.
  unsigned typed_operands, typed_results;
  WEFT_ARRAY(WeftValue *) values;
  const ValueRef *untyped; // an operand that is used before its definition, with no type given
  NamedAttrList extra_attrs;
  const WeftAttr *operand_segments, *result_segments;
  WEFT_ARRAY(WeftBlock *) successors;
  WEFT_ARRAY(WeftRegion *) regions; // NULL where the text has none
  WEFT_ARRAY(ValueName) result_names, argument_names;
  TypeList argument_types;
};

// One region's names of blocks, and its share of the names of values.
struct Scope {
  Scope *outer;
  size_t first_visible;
  WeftStringMap labels;
  WEFT_ARRAY(struct Label *) label_order;
};

// parse_names.c

void scope_open(WeftParser *p, Scope *scope);
// Fails if a block was named but not defined.
void scope_close(WeftParser *p);

ValueRef parse_value_ref(WeftParser *p);
// `type` is NULL if the text does not give it. A use before the definition gets a placeholder.
WeftValue *resolve_value(WeftParser *p, ValueRef ref, const WeftType *type);
void define_values(WeftParser *p, WeftString name, WeftValue *values, uint32_t count);
// As in MLIR, an argument that an op's custom form names cannot satisfy an earlier use.
void refuse_early_use(WeftParser *p, WeftString name);
void check_early_uses(WeftParser *p);

WeftBlock *parse_block_ref(WeftParser *p);
WeftBlock *parse_block_label(WeftParser *p);

// parse_op.c

// Makes the next level's draft the current one, and back.
void draft_push(WeftParser *p);
void draft_pop(WeftParser *p);
void parse_op(WeftParser *p, WeftBlock *block);

// parse_region.c

// `{...}`, with the arguments that the draft has collected.
WeftRegion *parse_region(WeftParser *p);

// finish_op.c

// Checks the operands whose types are known by now, so that faults come in the order of the text.
void check_operands_so_far(WeftParser *p);
// Resolves the operands, infers the types that are missing, and creates the op.
WeftOp *finish_op(WeftParser *p);

#endif
