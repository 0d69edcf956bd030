#include "driver/text.h"

WeftString op_to_text(WeftArena *arena, const WeftOp *op, WeftPrintOptions options) {
  WeftBuffer text = {arena};
  if (weft_op_print(op, &options, weft_buffer_sink, &text) != WEFT_OK) weft_out_of_memory();
  return weft_buffer_string(&text);
}

typedef struct {
  WeftArena *arena;
  WeftString string;
} Move;

static void copy(void *data) {
  Move *move = data;
  move->string = weft_string_copy(move->arena, move->string);
}

WeftString move_to_arena(WeftArena *arena, WeftString string, void (*dispose)(char *data)) {
  Move move = {arena, string};
  bool had_memory = weft_guard(copy, &move);
  dispose((char *)string.data);
  if (!had_memory) weft_out_of_memory();
  return move.string;
}
