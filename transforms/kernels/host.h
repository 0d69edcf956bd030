// The host's side of a lowered kernel.fused: arithmetic on sizes, and choosing among variants.
#ifndef WEFT_KERNELS_HOST_H
#define WEFT_KERNELS_HOST_H

#include <weft/dialect/kernel.h>
#include <weft/sizes.h>

typedef struct {
  bool is_gpu;
  int version;          // a GPU's compute capability
  int processors;       // a GPU's multiprocessors; on the host, how many tasks keep all cores busy
  int max_cluster;      // blocks; 1 if there are no clusters
  int64_t shared_bytes; // that one block may use
} Target;

typedef struct {
  WeftContext *ctx;
  WeftArena *arena; // lasts for one kernel.fused
  WeftSizes *sizes;
  Target target;
  WeftBuilder b;    // where the next launch goes
  bool is_unlikely; // to be reached there
  const char *name; // for the kernels
  struct Library *library;
} Host;

// Schedules are computed in sizes, so one rule serves static shapes, for which all of it folds, and
// dynamic ones, for which it runs before each launch.
const WeftSize *size_of(const Host *host, int64_t value);
const WeftSize *size_times(const Host *host, const WeftSize *a, const WeftSize *b);
const WeftSize *size_over(const Host *host, const WeftSize *a, const WeftSize *b); // rounds up
const WeftSize *size_per(const Host *host, const WeftSize *a, int64_t b);          // rounds up
const WeftSize *size_clamp(const Host *host, const WeftSize *a, int64_t low, int64_t high);
// The least power of two that is at least `a`, but at most `limit`.
const WeftSize *size_power_of_two(Host *host, const WeftSize *a, int64_t limit);
// Whether that is certain.
bool size_at_most(const Host *host, const WeftSize *a, int64_t limit);
bool size_is_multiple(const WeftSize *a, int64_t factor);

int64_t power_of_two_above(int64_t value); // or equal
int64_t power_of_two_below(int64_t value); // or equal; 1 for less

// A new array of `count` elements.
WeftValue *host_allocate(Host *host, const WeftSize *count, const WeftType *element);

// What a variant may take for granted, subject to a check before its launch.
// Each level includes those after it.
typedef enum {
  TRUST_HINTS,    // rows are about as long as their hints say
  TRUST_SIZES,    // sizes are the multiples that they are likely to be
  TRUST_POINTERS, // memrefs are aligned
  TRUST_NOTHING,
} Trust;

typedef struct {
  WeftValue *memref;    // is aligned; or else
  const WeftSize *size; // is a multiple of `factor`, or with the factor 0 is not negative
  int64_t factor;
} Assumption;

typedef struct {
  Host *host;
  Trust trust;
  WEFT_ARRAY(Assumption) list;
  bool relies_on_sizes; // something was assumed that TRUST_POINTERS does not allow
  bool bounds_rows;     // the variant takes only rows up to some length
} Assumptions;

Assumptions assumptions_create(Host *host, Trust trust);
// Each says whether the variant may rely on the fact, and adds it to the list unless it is proven.
bool assume_aligned(Assumptions *a, WeftValue *memref);
bool assume_multiple(Assumptions *a, const WeftSize *size, int64_t factor);
bool assume_at_most(Assumptions *a, const WeftSize *size, const WeftSize *limit);

// A chain of scf.if ops that takes the first variant whose assumptions hold. The last must assume
// nothing.
//
//   Cascade c = cascade_begin(host);
//   for (...; !c.is_complete; ...) if (cascade_enter(&c, &assumptions)) ...launch...
//   cascade_end(&c);
typedef struct {
  Host *host;
  WeftBuilder after, rest; // past the whole chain; and where no variant so far applies
  bool was_unlikely, has_likely, is_complete;
  WEFT_ARRAY(Assumptions) entered;
} Cascade;

Cascade cascade_begin(Host *host);
// Moves the host's builder to where a new variant is prepared.
void cascade_next(Cascade *c);
// Moves it into the variant's branch; false if an earlier variant leaves it no case.
bool cascade_enter(Cascade *c, const Assumptions *assumptions);
void cascade_end(Cascade *c);

#endif
