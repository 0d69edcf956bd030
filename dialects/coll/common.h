// What the files of the coll dialect share.
#ifndef WEFT_COLL_COMMON_H
#define WEFT_COLL_COMMON_H

#include <weft/dialect/coll.h>

#define COLL_GROUP_ATTR [WEFT_COLL_GROUP] = {.name = "group", .kind = &weft_flat_symbol_ref_attr}

extern const WeftTypeConstraint coll_any_future;

// The op's `group` must name a coll.group.
WeftStatus coll_verify_group(WeftOp *op);
// Whether member `index` is a point-to-point receive, or a send.
bool coll_is_transfer(const WeftOp *start, size_t index, bool receives);
// The memrefs of `start` must be left alone until each future is waited for or handed on.
WeftStatus coll_verify_held_buffers(WeftOp *start);

#endif
