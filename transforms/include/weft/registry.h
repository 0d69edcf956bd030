// The dialects and passes that come with weft.
#ifndef WEFT_REGISTRY_H
#define WEFT_REGISTRY_H

#include <weft/pass.h>

WEFT_BEGIN_DECLS

// Registers every dialect and every pass.
WeftStatus weft_register_all(WeftContext *ctx);

WEFT_END_DECLS

#endif
