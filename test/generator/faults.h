// Faults that a wrong pass could commit, planted to show that the comparison catches them.
#ifndef WEFT_TEST_FAULTS_H
#define WEFT_TEST_FAULTS_H

#include <weft/ir.h>

typedef struct Fault {
  const char *name;
  const char *pass;          // after which it is planted
  void (*plant)(WeftOp *op); // offered each op of the open IR, inner ones first; may erase it
} Fault;

// NULL if there is none of that name.
const Fault *fault_named(const char *name);

#endif
