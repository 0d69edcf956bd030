// Measuring time.
#ifndef WEFT_SUPPORT_CLOCK_H
#define WEFT_SUPPORT_CLOCK_H

#include <weft/support/base.h>

WEFT_BEGIN_DECLS

// The reading of CLOCK_MONOTONIC.
double weft_monotonic_seconds(void);

WEFT_END_DECLS

#endif
