#include "llvm/build.h"

LLVMTypeRef shaped_like(LLVMValueRef value, LLVMTypeRef lane) {
  LLVMTypeRef type = LLVMTypeOf(value);
  return is_vector(type) ? LLVMVectorType(lane, lane_count(type)) : lane;
}

LLVMTypeRef whole_bytes(const Build *b, LLVMTypeRef type) {
  LLVMTypeRef byte = int_type(b, 8);
  if (lane_type(type) != int_type(b, 1)) return type;
  return is_vector(type) ? LLVMVectorType(byte, lane_count(type)) : byte;
}

LLVMValueRef const_splat(const Build *b, LLVMTypeRef type, LLVMValueRef scalar) {
  if (!is_vector(type)) return scalar;
  unsigned count = lane_count(type);
  LLVMValueRef *lanes = WEFT_NEW_ARRAY(b->arena, LLVMValueRef, count);
  for (unsigned i = 0; i < count; i++) lanes[i] = scalar;
  return LLVMConstVector(lanes, count);
}

LLVMValueRef const_int(const Build *b, LLVMTypeRef type, int64_t value) {
  uint64_t words[] = {value, value < 0 ? UINT64_MAX : 0};
  return const_splat(b, type, LLVMConstIntOfArbitraryPrecision(lane_type(type), 2, words));
}

LLVMValueRef int_like(const Build *b, LLVMValueRef like, int64_t value) {
  return const_int(b, LLVMTypeOf(like), value);
}

LLVMValueRef float_like(const Build *b, LLVMValueRef like, double value) {
  LLVMTypeRef type = LLVMTypeOf(like);
  return const_splat(b, type, LLVMConstReal(lane_type(type), value));
}

static LLVMValueRef lane_index(const Build *b, unsigned index) {
  return LLVMConstInt(int_type(b, 32), index, false);
}

LLVMValueRef build_splat(const Build *b, LLVMValueRef scalar, unsigned lanes) {
  LLVMValueRef poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
  LLVMValueRef first = LLVMBuildInsertElement(b->ir, poison, scalar, lane_index(b, 0), "");
  LLVMValueRef zeros = LLVMConstNull(LLVMVectorType(int_type(b, 32), lanes));
  return LLVMBuildShuffleVector(b->ir, first, poison, zeros, "");
}

LLVMValueRef unsplat(LLVMValueRef value) {
  if (!LLVMIsAShuffleVectorInst(value)) return value;
  for (unsigned i = 0; i < LLVMGetNumMaskElements(value); i++)
    if (LLVMGetMaskValue(value, i) != 0) return value;
  LLVMValueRef first = LLVMGetOperand(value, 0);
  bool sets_lane_0 = LLVMIsAInsertElementInst(first) && LLVMIsNull(LLVMGetOperand(first, 2));
  return sets_lane_0 ? LLVMGetOperand(first, 1) : value;
}

LLVMValueRef build_lane(const Build *b, LLVMValueRef value, unsigned index) {
  if (!is_vector(LLVMTypeOf(value))) return value;
  return LLVMBuildExtractElement(b->ir, value, lane_index(b, index), "");
}

LLVMValueRef build_with_lane(const Build *b, LLVMValueRef value, unsigned index,
                             LLVMValueRef lane) {
  if (!is_vector(LLVMTypeOf(value))) return lane;
  return LLVMBuildInsertElement(b->ir, value, lane, lane_index(b, index), "");
}

LLVMValueRef build_slice(const Build *b, LLVMValueRef vector, unsigned first, unsigned count) {
  LLVMTypeRef type = LLVMTypeOf(vector);
  if (first == 0 && count == lane_count(type)) return vector;
  LLVMValueRef *picks = WEFT_NEW_ARRAY(b->arena, LLVMValueRef, count);
  for (unsigned i = 0; i < count; i++) picks[i] = lane_index(b, (first + i) % lane_count(type));
  return LLVMBuildShuffleVector(b->ir, vector, LLVMGetPoison(type), LLVMConstVector(picks, count),
                                "");
}

LLVMValueRef build_overlay(const Build *b, LLVMValueRef vector, LLVMValueRef part, unsigned first) {
  unsigned count = lane_count(LLVMTypeOf(vector)), end = first + lane_count(LLVMTypeOf(part));
  LLVMValueRef resized = build_slice(b, part, 0, count);
  if (first == 0 && end >= count) return resized;
  LLVMValueRef *picks = WEFT_NEW_ARRAY(b->arena, LLVMValueRef, count);
  for (unsigned i = 0; i < count; i++)
    picks[i] = lane_index(b, i >= first && i < end ? count + i - first : i);
  return LLVMBuildShuffleVector(b->ir, vector, resized, LLVMConstVector(picks, count), "");
}

LLVMValueRef build_bitcast(const Build *b, LLVMValueRef value, LLVMTypeRef lane) {
  return LLVMBuildBitCast(b->ir, value, shaped_like(value, lane), "");
}

LLVMTypeRef signature_for(const Build *b, LLVMTypeRef result, Values args) {
  LLVMTypeRef *params = WEFT_NEW_ARRAY(b->arena, LLVMTypeRef, args.count);
  for (size_t i = 0; i < args.count; i++) params[i] = LLVMTypeOf(args.items[i]);
  return LLVMFunctionType(result, params, args.count, false);
}

LLVMValueRef declare_function(const Build *b, const char *name, LLVMTypeRef signature) {
  LLVMValueRef function = LLVMGetNamedFunction(b->module, name);
  return function ? function : LLVMAddFunction(b->module, name, signature);
}

LLVMValueRef declare_lane_function(const Build *b, const char *name, Values args) {
  LLVMTypeRef lane = lane_type(LLVMTypeOf(args.items[0])), params[] = {lane, lane, lane};
  assert(args.count <= WEFT_COUNT(params));
  return declare_function(b, name, LLVMFunctionType(lane, params, args.count, false));
}

LLVMValueRef inline_assembly(LLVMTypeRef signature, const char *text, const char *constraints,
                             bool has_effects) {
  return LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints),
                          has_effects, false, LLVMInlineAsmDialectATT, false);
}

LLVMValueRef build_call(const Build *b, LLVMValueRef callee, Values args) {
  bool is_assembly = LLVMIsAInlineAsm(callee);
  LLVMTypeRef type =
      is_assembly ? LLVMGetInlineAsmFunctionType(callee) : LLVMGlobalGetValueType(callee);
  LLVMValueRef call = LLVMBuildCall2(b->ir, type, callee, args.items, args.count, "");
  if (is_assembly && !LLVMGetInlineAsmHasSideEffects(callee)) mark_pure(b, call);
  return call;
}

void mark_pure(const Build *b, LLVMValueRef value) {
  // The `memory` attribute with the value 0 is memory(none).
  static const char *const names[] = {"memory", "nounwind", "willreturn"};
  for (size_t i = 0; i < WEFT_COUNT(names); i++)
    add_attribute(b, value, LLVMAttributeFunctionIndex, names[i], 0);
}

LLVMValueRef build_overload(const Build *b, const char *name, LLVMTypeRef *types, size_t type_count,
                            Values args) {
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  assert(id && "no such intrinsic");
  return build_call(b, LLVMGetIntrinsicDeclaration(b->module, id, types, type_count), args);
}

LLVMValueRef build_intrinsic(const Build *b, const char *name, Values args) {
  LLVMTypeRef type = LLVMTypeOf(args.items[0]);
  return build_overload(b, name, &type, 1, args);
}

LLVMValueRef build_lane_calls(const Build *b, LLVMValueRef callee, Values args) {
  LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(args.items[0]));
  Values lanes = {WEFT_NEW_ARRAY(b->arena, LLVMValueRef, args.count), args.count};
  for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(result)); lane++) {
    for (size_t i = 0; i < args.count; i++) lanes.items[i] = build_lane(b, args.items[i], lane);
    result = build_with_lane(b, result, lane, build_call(b, callee, lanes));
  }
  return result;
}

void add_attribute(const Build *b, LLVMValueRef value, unsigned index, const char *name,
                   uint64_t number) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  LLVMAttributeRef attribute = LLVMCreateEnumAttribute(b->context, kind, number);
  if (LLVMIsAFunction(value))
    LLVMAddAttributeAtIndex(value, index, attribute);
  else
    LLVMAddCallSiteAttribute(value, index, attribute);
}

void add_string_attribute(const Build *b, LLVMValueRef function, const char *key,
                          const char *text) {
  LLVMAttributeRef attribute =
      LLVMCreateStringAttribute(b->context, key, strlen(key), text, strlen(text));
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
}

void set_metadata(const Build *b, LLVMValueRef instruction, const char *kind,
                  LLVMMetadataRef node) {
  LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(b->context, kind, strlen(kind)),
                  LLVMMetadataAsValue(b->context, node));
}

LLVMBasicBlockRef build_block(const Build *b, const char *name) {
  LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(b->ir));
  return LLVMAppendBasicBlockInContext(b->context, function, name);
}
