// Shorthands over LLVM's instruction builder. Each serves scalars and vectors alike.
#ifndef WEFT_CODEGEN_BUILD_H
#define WEFT_CODEGEN_BUILD_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <weft/support.h>

typedef struct Target Target;

typedef struct Build {
  const Target *target;
  WeftArena *arena;
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef ir;
} Build;

typedef struct {
  LLVMValueRef *items;
  size_t count;
} Values;

#define VALUES(...) WEFT_SPAN(Values, LLVMValueRef, __VA_ARGS__)
#define NO_VALUES ((Values){0})

// Types

static inline LLVMTypeRef int_type(const Build *b, unsigned bits) {
  return LLVMIntTypeInContext(b->context, bits);
}

static inline bool is_vector(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static inline LLVMTypeRef lane_type(LLVMTypeRef type) {
  return is_vector(type) ? LLVMGetElementType(type) : type;
}

static inline unsigned lane_count(LLVMTypeRef type) {
  return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

static inline bool is_f64(LLVMValueRef value) {
  return LLVMGetTypeKind(lane_type(LLVMTypeOf(value))) == LLVMDoubleTypeKind;
}

// The width of an integer's lanes.
static inline unsigned int_bits(LLVMValueRef value) {
  return LLVMGetIntTypeWidth(lane_type(LLVMTypeOf(value)));
}

static inline unsigned lane_bytes(const Build *b, LLVMTypeRef type) {
  return LLVMStoreSizeOfType(LLVMGetModuleDataLayout(b->module), lane_type(type));
}

// `lane`, or as many of it as `value` has lanes.
LLVMTypeRef shaped_like(LLVMValueRef value, LLVMTypeRef lane);
// The type itself, but with i8 in place of i1.
LLVMTypeRef whole_bytes(const Build *b, LLVMTypeRef type);

// Values

LLVMValueRef const_splat(const Build *b, LLVMTypeRef type, LLVMValueRef scalar);
LLVMValueRef const_int(const Build *b, LLVMTypeRef type, int64_t value);
// Constants of the type that `like` has.
LLVMValueRef int_like(const Build *b, LLVMValueRef like, int64_t value);
LLVMValueRef float_like(const Build *b, LLVMValueRef like, double value);

LLVMValueRef build_splat(const Build *b, LLVMValueRef scalar, unsigned lanes);
// The scalar that build_splat made `value` from, or else `value` itself.
LLVMValueRef unsplat(LLVMValueRef value);
// Lane `index` of a vector, or the scalar itself.
LLVMValueRef build_lane(const Build *b, LLVMValueRef value, unsigned index);
LLVMValueRef build_with_lane(const Build *b, LLVMValueRef value, unsigned index, LLVMValueRef lane);
// Lanes [first, first + count) of a vector. Past its end they repeat from its start.
LLVMValueRef build_slice(const Build *b, LLVMValueRef vector, unsigned first, unsigned count);
// `vector` with the lanes from `first` on, as far as they go, replaced by those of `part`.
LLVMValueRef build_overlay(const Build *b, LLVMValueRef vector, LLVMValueRef part, unsigned first);
// Reinterprets each lane as a `lane`.
LLVMValueRef build_bitcast(const Build *b, LLVMValueRef value, LLVMTypeRef lane);

// Calls

LLVMTypeRef signature_for(const Build *b, LLVMTypeRef result, Values args);
// The module's function `name`, which is added if need be.
LLVMValueRef declare_function(const Build *b, const char *name, LLVMTypeRef signature);
// The same for one that takes a lane of each of `args`, all of one type, and returns one.
LLVMValueRef declare_lane_function(const Build *b, const char *name, Values args);
LLVMValueRef inline_assembly(LLVMTypeRef signature, const char *text, const char *constraints,
                             bool has_effects);

// `callee` is a function or inline assembly.
LLVMValueRef build_call(const Build *b, LLVMValueRef callee, Values args);
// Calls it once for each lane. The result has the type of the first argument.
LLVMValueRef build_lane_calls(const Build *b, LLVMValueRef callee, Values args);
// Calls an intrinsic that is overloaded on the type of its first argument alone.
LLVMValueRef build_intrinsic(const Build *b, const char *name, Values args);
// Calls the intrinsic's overload for `types`, which may be none.
LLVMValueRef build_overload(const Build *b, const char *name, LLVMTypeRef *types, size_t type_count,
                            Values args);

// Attributes, of a function or a call

// `index` is LLVMAttributeFunctionIndex, or counts parameters from 1.
void add_attribute(const Build *b, LLVMValueRef value, unsigned index, const char *name,
                   uint64_t number);
void mark_pure(const Build *b, LLVMValueRef value);
void add_string_attribute(const Build *b, LLVMValueRef function, const char *key, const char *text);

void set_metadata(const Build *b, LLVMValueRef instruction, const char *kind, LLVMMetadataRef node);

// Blocks

// A new block at the end of the current function.
LLVMBasicBlockRef build_block(const Build *b, const char *name);

static inline void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from) {
  LLVMAddIncoming(phi, &value, &from, 1);
}

#endif
