#include "driver/text.h"

static WeftStatus append(void *buffer, WeftString piece) {
  weft_buffer_put_string(buffer, piece);
  return WEFT_OK;
}

WeftString op_to_text(WeftArena *arena, const WeftOp *op, WeftPrintOptions options) {
  WeftBuffer text = {arena};
  if (weft_op_print(op, &options, append, &text) != WEFT_OK) weft_out_of_memory();
  return weft_buffer_string(&text);
}
