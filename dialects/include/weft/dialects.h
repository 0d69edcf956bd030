// The dialects that come with weft. Each has its own header in <weft/dialect/>.
#ifndef WEFT_DIALECTS_H
#define WEFT_DIALECTS_H

#include <weft/dialect.h>

WEFT_BEGIN_DECLS

WeftStatus weft_register_dialects(WeftContext *ctx);

WEFT_END_DECLS

#endif
