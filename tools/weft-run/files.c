#include "files.h"
#include "npy.h"

#include <errno.h>
#include <weft/text.h>

static bool is_bf16(const WeftType *element) {
  return weft_type_is_float(element) && element->format == WEFT_FLOAT_BF16;
}

static char kind_of(const WeftType *element) {
  return weft_type_is_float(element) ? 'f' : element->width == 1 ? 'b' : 'i';
}

static WeftHostArray convert_floats(WeftArena *arena, const WeftHostArray *from,
                                    WeftFloatFormat format) {
  WeftHostArray to =
      create_array(arena, weft_type_float(from->element->context, format), from->sizes);
  for (int64_t i = 0, count = count_elements(from); i < count; i++) {
    uint64_t bits = load_bits(from, element_offset(from, i));
    store_bits(&to, element_offset(&to, i),
               weft_float_convert(format, from->element->format, bits));
  }
  return to;
}

static WeftInts column_major_strides(WeftArena *arena, WeftInts sizes) {
  int64_t *strides = WEFT_NEW_ARRAY(arena, int64_t, sizes.count);
  uint64_t stride = 1;
  for (size_t i = 0; i < sizes.count; stride *= sizes.items[i++]) strides[i] = stride;
  return weft_ints(strides, sizes.count);
}

const char *load_array(WeftArena *arena, const char *path, const WeftType *element,
                       WeftHostArray *array) {
  WeftString contents;
  NpyArray npy;
  if (weft_file_read(arena, path, &contents)) return strerror(errno);
  const char *problem = npy_parse(arena, contents, &npy);
  if (problem) return problem;

  bool is_raw = is_bf16(element) && npy.kind == 'V';
  const WeftType *stored = is_bf16(element) && !is_raw ? weft_type_f32(element->context) : element;
  bool fits = is_raw || (npy.kind == 'u' ? 'i' : npy.kind) == kind_of(stored);
  if (!fits || (size_t)npy.element_bytes != weft_type_element_bytes(stored))
    return weft_arena_printf(arena, "its elements are NumPy's '%c%d', not %s", npy.kind,
                             npy.element_bytes, weft_type_text(element));
  WeftInts strides =
      (npy.fortran_order ? column_major_strides : row_major_strides)(arena, npy.shape);
  *array = (WeftHostArray){stored, (void *)npy.data.data, npy.shape, strides};
  for (size_t i = 0; npy.kind == 'b' && i < npy.data.size; i++)
    store_bits(array, i, npy.data.data[i] != 0);
  if (stored != element) *array = convert_floats(arena, array, element->format);
  return NULL;
}

static WeftHostArray pack(WeftArena *arena, const WeftHostArray *array) {
  if (is_bf16(array->element)) return convert_floats(arena, array, WEFT_FLOAT_F32);
  if (weft_ints_equal(array->strides, row_major_strides(arena, array->sizes))) return *array;
  WeftHostArray packed = create_array(arena, array->element, array->sizes);
  copy_elements(&packed, array);
  return packed;
}

void add_array_file(ArrayFiles *files, const char *path, const WeftHostArray *array) {
  WeftHostArray packed = pack(files->arena, array);
  NpyArray npy = {kind_of(packed.element), weft_type_element_bytes(packed.element),
                  .shape = packed.sizes};
  WEFT_PUSH(files, {path, npy_header(files->arena, &npy), {packed.data, span_bytes(&packed)}});
}

static WeftStatus stage(ArrayFile *file) {
  WEFT_TRY(weft_output_open(&file->output, file->path));
  fwrite(file->header.data, 1, file->header.size, file->output.stream);
  if (file->data.size) fwrite(file->data.data, 1, file->data.size, file->output.stream);
  return weft_output_close(&file->output);
}

const char *save_array_files(ArrayFiles *files) {
  const char *failed = NULL;
  WEFT_FOR_EACH (file, *files)
    if (!failed && stage(file)) failed = file->path;
  WEFT_FOR_EACH (file, *files) {
    if (failed)
      weft_output_discard(&file->output);
    else if (weft_output_commit(&file->output))
      failed = file->path;
  }
  return failed;
}
