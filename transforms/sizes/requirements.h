// What ops require of sizes that their types leave open.
#ifndef WEFT_SIZES_REQUIREMENTS_H
#define WEFT_SIZES_REQUIREMENTS_H

#include "polynomial.h"

typedef struct {
  Claim claim;
  const char *what; // completes "... op needs "
} Requirement;

typedef WEFT_ARRAY(Requirement) Requirements;

// Appends those that are not proven.
void size_requirements(WeftSizes *sizes, WeftOp *op, Requirements *out);

#endif
