// A shape as alternating runs of axes that a reduction keeps and drops, or that a broadcast keeps
// and adds. Reshaping changes neither the runs nor row-major positions, so ops with equal frames
// agree on which row each element is in.
#ifndef WEFT_FUSION_FRAME_H
#define WEFT_FUSION_FRAME_H

#include <weft/sizes.h>

typedef struct {
  bool starts_dropped;
  WEFT_ARRAY(const WeftSize *) runs;
} Frame;

// A bit for each axis that an nd.reduce drops.
uint64_t frame_reduced_axes(const WeftOp *reduce);

const Frame *frame_of_reduction(WeftArena *arena, WeftSizes *sizes, const WeftOp *reduce);
const Frame *frame_of_broadcast(WeftArena *arena, WeftSizes *sizes, const WeftOp *broadcast);

bool frame_equal(const Frame *a, const Frame *b);
// Whether they could be equal at run time.
bool frame_compatible(const Frame *a, const Frame *b);

// Whether the frame reduces the columns of a matrix; and the frame that reduces its rows instead.
bool frame_is_columns(const Frame *frame);
Frame frame_of_rows(const Frame *columns);

#endif
