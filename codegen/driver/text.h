// Getting text into an arena.
#ifndef WEFT_CODEGEN_TEXT_H
#define WEFT_CODEGEN_TEXT_H

#include <weft/text.h>

// The text is followed by a NUL. Like an allocation, this unwinds if memory runs out.
WeftString op_to_text(WeftArena *arena, const WeftOp *op, WeftPrintOptions options);

// Copies a library's memory, and disposes of it even if the copy unwinds.
WeftString move_to_arena(WeftArena *arena, WeftString string, void (*dispose)(char *data));

#endif
