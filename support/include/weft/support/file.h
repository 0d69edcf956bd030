// Reading whole files, and replacing them atomically. "-" names stdin or stdout.
// A function that fails here reports nothing and leaves the reason in errno.
#ifndef WEFT_SUPPORT_FILE_H
#define WEFT_SUPPORT_FILE_H

#include <stdio.h>
#include <weft/support/string.h>

WEFT_BEGIN_DECLS

// The contents are followed by a NUL.
WeftStatus weft_file_read(WeftArena *arena, const char *path, WeftString *contents);
WeftStatus weft_file_write(const char *path, WeftString contents);

// The same without a copy, and without the NUL, where the file can be mapped. The file must not
// shrink before weft_input_close, which ends the life of the contents.
typedef struct WeftInput {
  WeftString contents;
  bool is_mapped;
} WeftInput;

WeftStatus weft_input_open(WeftInput *input, WeftArena *arena, const char *path);
// Frees the memory of `part`, if that is mapped text of this input. It stays readable.
void weft_input_evict(const WeftInput *input, WeftString part);
void weft_input_close(WeftInput *input);

// A file being written. Whatever was at its path stays as it is until the commit, unless that is
// a device or a pipe. After a successful open, end with one commit or discard.
typedef struct WeftOutput {
  FILE *stream;
  char *path, *temporary;
} WeftOutput;

WeftStatus weft_output_open(WeftOutput *output, const char *path);
// Optional. Ends the writing early, so that several files can be complete before any is committed.
WeftStatus weft_output_close(WeftOutput *output);
WeftStatus weft_output_commit(WeftOutput *output);
void weft_output_discard(WeftOutput *output);

WEFT_END_DECLS

#endif
