// IR as text in memory.
#ifndef WEFT_CODEGEN_TEXT_H
#define WEFT_CODEGEN_TEXT_H

#include <weft/text.h>

// The text is followed by a NUL. Like an allocation, this unwinds if memory runs out.
WeftString op_to_text(WeftArena *arena, const WeftOp *op, WeftPrintOptions options);

#endif
