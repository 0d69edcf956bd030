// The order that a schedule must keep, in the form that the search walks.
#ifndef WEFT_SCHEDULE_DAG_H
#define WEFT_SCHEDULE_DAG_H

#include "problem.h"

typedef struct {
  IdList *before, *after; // by task
  Steps reference;        // a legal order, as close to the block's as the edges allow
  uint32_t *rank;         // by task: its place in `reference`
} Dag;

// With `avoid_copies`, each hazard's readers also precede its writer unless that closes a cycle.
Dag dag_create(WeftArena *arena, const Problem *problem, bool avoid_copies);

// By task: the longest chain of work that must come before it, or after it, itself left out.
// Collectives count only `with_links`.
double *dag_heads(WeftArena *arena, const Problem *problem, const Dag *dag, bool with_links);
double *dag_tails(WeftArena *arena, const Problem *problem, const Dag *dag, bool with_links);

#endif
