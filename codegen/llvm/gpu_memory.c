// Loads and stores on a GPU. An access is cut into aligned pieces that each take one instruction.
// A mask becomes the instruction's predicate rather than a branch, so that a thread can have many
// loads in flight.
#include "llvm/gpu.h"

enum { MAX_PIECE_BYTES = 16, WORD_BYTES = 4 };

// Some adjacent lanes of an access, which move as `words` integers of `word_bits`.
typedef struct {
  LLVMValueRef address, predicate;
  unsigned words, word_bits;
  bool streaming;
} Piece;

static bool goes_lane_by_lane(const Access *access) {
  return is_vector(LLVMTypeOf(access->offset)) ||
         (access->mask && is_vector(LLVMTypeOf(access->mask)));
}

static unsigned lanes_in_piece(const Build *b, const Access *access) {
  if (goes_lane_by_lane(access)) return 1;
  unsigned size = lane_bytes(b, access->type), lanes = 1;
  unsigned limit = WEFT_MIN(access->alignment, MAX_PIECE_BYTES);
  while (2 * lanes * size <= limit && lane_count(access->type) % (2 * lanes) == 0) lanes *= 2;
  return lanes;
}

static LLVMValueRef lane_address(const Build *b, const Access *access, unsigned lane) {
  Access one = *access;
  one.offset = build_lane(b, access->offset, lane);
  if (!lane || is_vector(LLVMTypeOf(access->offset))) return access_address(b, &one);
  // A separate step, so that it becomes the instruction's displacement.
  one.pointer = access_address(b, &one);
  one.offset = const_int(b, int_type(b, 64), lane);
  return access_address(b, &one);
}

static Piece piece_at(const Build *b, const Access *access, unsigned first, unsigned lanes) {
  unsigned size = lane_bytes(b, access->type), bytes = lanes * size;
  unsigned word_bytes = WEFT_MAX(size, WEFT_MIN(bytes, WORD_BYTES));
  return (Piece){
      .address = lane_address(b, access, first),
      .predicate = access->mask ? build_lane(b, access->mask, first) : NULL,
      .words = bytes / word_bytes,
      .word_bits = 8 * word_bytes,
      .streaming = access->streaming &&
                   LLVMGetPointerAddressSpace(LLVMTypeOf(access->pointer)) == GPU_GLOBAL_SPACE,
  };
}

static LLVMTypeRef one_or_vector(LLVMTypeRef lane, unsigned count) {
  return count == 1 ? lane : LLVMVectorType(lane, count);
}

static LLVMTypeRef words_type(const Build *b, const Piece *piece) {
  return one_or_vector(int_type(b, piece->word_bits), piece->words);
}

// There are no 8-bit registers.
static LLVMTypeRef register_type(const Build *b, const Piece *piece) {
  return int_type(b, WEFT_MAX(piece->word_bits, 16));
}

// "@$5 ld.global.cs.v4.b32 ", where the registers of the words and of the address come first.
static void put_opcode(WeftBuffer *text, const char *verb, const Piece *piece) {
  bool shared = LLVMGetPointerAddressSpace(LLVMTypeOf(piece->address)) == GPU_SHARED_SPACE;
  if (piece->predicate) weft_buffer_printf(text, "@$%u ", piece->words + 1);
  weft_buffer_printf(text, "%s.%s%s", verb, shared ? "shared" : "global",
                     piece->streaming ? ".cs" : "");
  if (piece->words > 1) weft_buffer_printf(text, ".v%u", piece->words);
  weft_buffer_printf(text, ".b%u ", piece->word_bits);
}

static const char *word_registers(const Piece *piece) {
  return piece->words == 1 ? "$0" : piece->words == 2 ? "{$0, $1}" : "{$0, $1, $2, $3}";
}

// The results are written before the address is read, which is safe because PTX gives every
// value a register of its own.
static const char *load_text(const Build *b, const Piece *piece) {
  WeftBuffer text = {b->arena};
  for (unsigned i = 0; piece->predicate && i < piece->words; i++)
    weft_buffer_printf(&text, "mov.b%u $%u, 0;\n\t", WEFT_MAX(piece->word_bits, 16), i);
  put_opcode(&text, "ld", piece);
  weft_buffer_printf(&text, "%s, [$%u];", word_registers(piece), piece->words);
  return weft_buffer_string(&text).data;
}

static LLVMValueRef load_words(const Build *b, const Piece *piece) {
  LLVMTypeRef type = words_type(b, piece);
  if (!piece->predicate && !piece->streaming)
    return aligned_load(b, type, piece->address, piece->words * piece->word_bits / 8);
  LLVMTypeRef one = register_type(b, piece), fields[] = {one, one, one, one};
  LLVMValueRef args[] = {piece->address, piece->predicate};
  LLVMTypeRef results =
      piece->words == 1 ? one : LLVMStructTypeInContext(b->context, fields, piece->words, false);
  LLVMValueRef loaded =
      build_ptx(b, load_text(b, piece), results, (Values){args, piece->predicate ? 2 : 1});
  if (piece->words == 1) return LLVMBuildTruncOrBitCast(b->ir, loaded, type, "");
  LLVMValueRef words = LLVMGetPoison(type);
  for (unsigned i = 0; i < piece->words; i++)
    words = build_with_lane(b, words, i, LLVMBuildExtractValue(b->ir, loaded, i, ""));
  return words;
}

static void store_words(const Build *b, const Piece *piece, LLVMValueRef words) {
  if (!piece->predicate && !piece->streaming) {
    aligned_store(b, words, piece->address, piece->words * piece->word_bits / 8);
    return;
  }
  LLVMValueRef args[MAX_PIECE_BYTES / WORD_BYTES + 2];
  size_t count = 0;
  for (unsigned i = 0; i < piece->words; i++)
    args[count++] =
        LLVMBuildZExtOrBitCast(b->ir, build_lane(b, words, i), register_type(b, piece), "");
  args[count++] = piece->address;
  if (piece->predicate) args[count++] = piece->predicate;
  WeftBuffer text = {b->arena};
  put_opcode(&text, "st", piece);
  weft_buffer_printf(&text, "[$%u], %s;", piece->words, word_registers(piece));
  build_ptx(b, weft_buffer_string(&text).data, NULL, (Values){args, count});
}

// Long runs of 16-bit lanes that may start in the middle of a word.
static bool straddles_words(const Build *b, const Access *access) {
  unsigned lanes = lane_count(access->type);
  return lane_bytes(b, access->type) == 2 && access->alignment < WORD_BYTES && lanes >= 8 &&
         lanes % 2 == 0 && !goes_lane_by_lane(access) &&
         LLVMGetPointerAddressSpace(LLVMTypeOf(access->pointer)) == GPU_GLOBAL_SPACE;
}

// Zero-extends the `bits` at so many bytes past `start`.
static LLVMValueRef load_past(const Build *b, Piece piece, LLVMValueRef start, LLVMValueRef bytes,
                              unsigned bits) {
  piece.address = LLVMBuildGEP2(b->ir, int_type(b, 8), start, &bytes, 1, "");
  piece.word_bits = bits;
  return LLVMBuildZExtOrBitCast(b->ir, load_words(b, &piece), int_type(b, 32), "");
}

// Whatever the address, all lanes but two lie in whole words. One of the two is the last; the other
// is the first, or else the one before the last.
static LLVMValueRef load_straddling(const Build *b, const Access *access) {
  LLVMTypeRef word = int_type(b, 32);
  unsigned count = lane_count(access->type) / 2, last = WORD_BYTES * (count - 1);
  Piece piece = piece_at(b, access, 0, 1);
  LLVMValueRef start = piece.address, zero = const_int(b, word, 0), half = const_int(b, word, 16);
  LLVMValueRef gap =
      LLVMBuildAnd(b->ir, LLVMBuildPtrToInt(b->ir, start, word, ""), const_int(b, word, 2), "");
  LLVMValueRef is_aligned = LLVMBuildICmp(b->ir, LLVMIntEQ, gap, zero, "");
  LLVMValueRef single = load_past(
      b, piece, start, LLVMBuildSelect(b->ir, is_aligned, const_int(b, word, last), zero, ""), 16);
  LLVMValueRef final = load_past(b, piece, start, const_int(b, word, last + 2), 16);
  LLVMValueRef aligned = LLVMBuildGEP2(b->ir, int_type(b, 8), start, &gap, 1, "");
  LLVMValueRef shift = LLVMBuildSelect(b->ir, is_aligned, zero, half, "");
  LLVMValueRef words = LLVMGetPoison(LLVMVectorType(word, count));
  LLVMValueRef below = single = LLVMBuildShl(b->ir, single, half, "");
  for (unsigned i = 0; i + 1 < count; i++) {
    LLVMValueRef next = load_past(b, piece, aligned, const_int(b, word, WORD_BYTES * i), 32);
    words =
        build_with_lane(b, words, i, build_intrinsic(b, "llvm.fshl", VALUES(next, below, shift)));
    below = next;
  }
  below = LLVMBuildSelect(b->ir, is_aligned, single, below, "");
  words = build_with_lane(b, words, count - 1,
                          build_intrinsic(b, "llvm.fshl", VALUES(final, below, half)));
  return LLVMBuildBitCast(b->ir, words, access->type, "");
}

LLVMValueRef gpu_load(const Build *b, const Access *access) {
  if (straddles_words(b, access)) return load_straddling(b, access);
  unsigned lanes = lanes_in_piece(b, access);
  LLVMTypeRef part_type = one_or_vector(lane_type(access->type), lanes);
  LLVMValueRef value = LLVMGetPoison(access->type);
  for (unsigned first = 0; first < lane_count(access->type); first += lanes) {
    Piece piece = piece_at(b, access, first, lanes);
    LLVMValueRef part = LLVMBuildBitCast(b->ir, load_words(b, &piece), part_type, "");
    value =
        lanes == 1 ? build_with_lane(b, value, first, part) : build_overlay(b, value, part, first);
  }
  return value;
}

void gpu_store(const Build *b, const Access *access, LLVMValueRef value) {
  unsigned lanes = lanes_in_piece(b, access);
  for (unsigned first = 0; first < lane_count(access->type); first += lanes) {
    Piece piece = piece_at(b, access, first, lanes);
    LLVMValueRef part =
        lanes == 1 ? build_lane(b, value, first) : build_slice(b, value, first, lanes);
    store_words(b, &piece, LLVMBuildBitCast(b->ir, part, words_type(b, &piece), ""));
  }
}
