// The two ways to run a generated program. Failures are reported to the module's context.
#ifndef WEFT_TEST_RUNNERS_H
#define WEFT_TEST_RUNNERS_H

#include "arrays.h"

#include <weft/runtime/device.h>

// `order` is 0 for program order, or else seeds a random legal one.
WeftStatus run_interpreted(WeftArena *arena, const Program *program, WeftOp *module, uint64_t order,
                           Outcome *outcome);
// Lowers the module in place.
WeftStatus run_compiled(WeftArena *arena, const Program *program, WeftOp *module,
                        WeftDevice *device, Outcome *outcome);

#endif
