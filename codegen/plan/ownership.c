// A block drops the references that it still owns when it ends, so that a loop or a branch holds
// no memory past its last use of it.
#include "plan/emitter.h"

size_t enter_block(Emitter *e) {
  size_t outer_start = e->block_start;
  e->block_start = e->owned.count;
  return outer_start;
}

void leave_block(Emitter *e, size_t outer_start) {
  while (e->owned.count > e->block_start) {
    WeftSlot slot = WEFT_POP(&e->owned);
    if (!slot.id) continue;
    weft_map_remove(&e->owned_at, WEFT_KEY(slot.id));
    weft_plan_release(e->plan, slot);
  }
  e->block_start = outer_start;
}

static void own(Emitter *e, WeftSlot slot) {
  if (!slot.id) return;
  weft_map_put_int(&e->owned_at, WEFT_KEY(slot.id), e->owned.count);
  WEFT_PUSH(&e->owned, slot);
}

void bind_owned(Emitter *e, const WeftValue *value, Binding binding) {
  bind_borrowed(e, value, binding);
  own(e, binding.tensor.place.slot);
  own(e, binding.future);
}

// An outer block keeps its claim, since this one may not run. Releasing twice does nothing.
void release_early(Emitter *e, WeftSlot slot) {
  weft_plan_release(e->plan, slot);
  int64_t position = weft_map_get_int(&e->owned_at, WEFT_KEY(slot.id), -1);
  if (position < (int64_t)e->block_start) return;
  e->owned.items[position] = (WeftSlot){0};
  weft_map_remove(&e->owned_at, WEFT_KEY(slot.id));
}
