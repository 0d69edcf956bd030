// The runtime: builds plans and runs them on the CPU or a GPU. It knows no IR.
#ifndef WEFT_RUNTIME_H
#define WEFT_RUNTIME_H

#include <weft/runtime/communicator.h>
#include <weft/runtime/device.h>
#include <weft/runtime/plan.h>
#include <weft/runtime/program.h>
#include <weft/runtime/trace.h>
#include <weft/runtime/value.h>

#endif
