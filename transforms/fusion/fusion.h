// Fusing the tensor ops of one block, in four steps:
//
//   1. items.c finds each op's role, and what it would cost to compute it again.
//   2. roots.c chooses the roots, whose values exist as a whole. Every other tensor op is computed
//      within each root that needs it, at whatever positions that root asks for.
//   3. links.c and groups.c merge roots that can share a kernel. Other ops never move.
//   4. outline.c makes a kernel.fused of each group.
#ifndef WEFT_FUSION_FUSION_H
#define WEFT_FUSION_FUSION_H

#include "frame.h"

#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

typedef struct Item Item;
typedef struct Group Group;
typedef WEFT_ARRAY(Item *) Items;

typedef enum {
  ROLE_OUTSIDE, // never part of a kernel
  ROLE_VIEW,    // only changes positions, or needs no tensor at all
  ROLE_MAP,     // computes each element from a few others
  ROLE_REDUCE,  // a shared reduction
  ROLE_SCAN,
  ROLE_IN_PLACE, // an update or scatter that stores into its base
} Role;

enum {
  MAX_LEAVES = 6,
  MAX_SELECTED_PIECES = 4, // more are stored one by one, not chosen among for each element
};

// What it takes to compute one element again from values that are likely to be in memory.
typedef struct {
  int instructions, ops;
  size_t leaf_count; // MAX_LEAVES + 1 if there are too many
  WeftValue *leaves[MAX_LEAVES];
} Recipe;

// Where an op that is no root is computed.
typedef struct {
  Item *first, *last; // the earliest and the latest root that needs it
  const WeftUse *via; // the nearest use on the way from that root that changes positions
  bool is_repeated;   // more than one root or way needs it
  int allowance;      // how many instructions it may cost, given how often an element is needed
  int copies;         // of its code, within private reductions
  int depth;          // below the root
  int *ops;           // counts those of the root
} Context;

typedef enum {
  ACCESS_NONE,      // only the order matters
  ACCESS_SAME,      // each element needs the one at its own row-major position
  ACCESS_BROADCAST, // or at that of its row, in `frame`
  ACCESS_OTHER,
} AccessKind;

typedef struct {
  AccessKind kind;
  const Frame *frame;
} Access;

// Why a root or an outside op must follow another.
typedef struct {
  Item *from, *to;
  Access access;
  bool carries_data, is_edge;
} Link;

typedef WEFT_ARRAY(Link) Links;

// In a group with reductions, a value has an element for each position, each row or each column.
typedef enum { TIER_FULL, TIER_ROW, TIER_COLUMN, TIER_COUNT } Tier;

struct Item {
  WeftOp *op;
  size_t index;
  Role role;
  Recipe recipe;
  bool is_cheap; // computing it again beats keeping it in memory
  int work;      // instructions for an element if it is computed just once

  bool is_root;
  bool stays;        // outside of kernels, even if they also have copies of it
  bool needs_memory; // an op that stays uses it
  bool escapes;      // a root whose group yields it
  Context context;
  Items overwriters; // for each operand, the next op that could store over it, or NULL

  Group *group;
  Tier tier;
  size_t calls_before, collectives_before; // among the ops of the block
};

// Groups run in the order of their places. Op i has the place {i, 0}.
typedef struct {
  size_t index, serial;
} Place;

typedef enum {
  GROUP_OUTSIDE, // one op that stays
  GROUP_MAP,
  GROUP_REDUCE,
  GROUP_CLOSED, // stores its one root in a way of its own
  GROUP_SCAN,
  GROUP_BATCH, // maps and closed groups that share nothing but a launch
} GroupKind;

struct Group {
  GroupKind kind;
  Items roots; // empty once it is merged into another
  Links links; // into it
  Items successors;
  Place place;
  const WeftSize *elements;
  const Frame *frame;
  bool broadcasts_rows; // a full value depends on a reduction
  size_t ops, tensors;  // upper bounds
  WeftOp *op;           // that stands for it in the end
};

typedef struct {
  WeftContext *ctx;
  WeftArena *arena;
  WeftSizes *sizes;
  WeftBlock *block;
  bool takes_thin_products;
  WeftMap factors; // the broadcasts in those, whose inputs are never worth computing again
  Item *items;
  size_t count;
  WeftMap by_op;
  WeftMap last_reader; // of each tensor, among the roots linked so far
  size_t serial;
} Fusion;

// The item of the op that defines `value`, or NULL if that is not in the block.
static inline Item *fusion_producer(const Fusion *f, const WeftValue *value) {
  const WeftOp *op = weft_value_op(value);
  return op ? weft_map_get(&f->by_op, op) : NULL;
}

// prepare.c, which comes before those steps, and the rewrites in products.c and one_hot.c
void fusion_prepare(Fusion *f);
void fusion_expand_products(Fusion *f);
void fusion_simplify_sum(WeftArena *arena, WeftOp *reduce);

// items.c
void fusion_find_items(Fusion *f);
// Whether the op makes a tensor of no other, so that every kernel computes it for itself.
bool fusion_is_generator(const WeftOp *op);
// Whether the use puts its tensor into a memref that is no other use's.
bool fusion_fixes_place(const WeftUse *use);
// How many elements of its operand a private reduction reads for one of its own; else 1.
int fusion_count_terms(const WeftOp *op);
int64_t fusion_typical_elements(const Fusion *f, WeftValue *tensor);

// roots.c
void fusion_choose_roots(Fusion *f);
// Whether a kernel that needs this operand computes it, rather than reading it.
bool fusion_is_inlined(const Fusion *f, const WeftUse *use);

// links.c
// Links a root or an op that stays, still alone in its group. Returns roots that read what it does.
Items fusion_link(Fusion *f, Item *item);

// groups.c
void fusion_form_groups(Fusion *f);
// Of a group with this item alone.
GroupKind fusion_kind_of(const Fusion *f, const Item *item);
typedef WEFT_ARRAY(Group *) Groups;
Groups fusion_kernels_in_order(const Fusion *f);

// outline.c. Returns the number of kernels.
size_t fusion_outline(Fusion *f);

#endif
