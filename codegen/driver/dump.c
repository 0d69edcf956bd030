#include "driver/dump.h"

#include "driver/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <weft/ir.h>
#include <weft/support/folder.h>

WeftStatus dump_text(WeftContext *ctx, const char *folder, const char *name, WeftString text) {
  if (!folder) return WEFT_OK;
  const char *path = weft_arena_printf(weft_context_arena(ctx), "%s/%s", folder, name);
  if (weft_folder_create(folder, ACCESSPERMS) == WEFT_OK && weft_file_write(path, text) == WEFT_OK)
    return WEFT_OK;
  return weft_error(ctx, weft_loc_unknown(), "cannot write '%s': %s", path, strerror(errno));
}

// A copy is closed, so that dumping cannot change what is compiled.
WeftStatus dump_stage(const WeftOp *module, const char *folder, unsigned number,
                      const char *stage) {
  if (!folder) return WEFT_OK;
  WeftContext *ctx = weft_op_context(module);
  WeftOp *copy = weft_op_clone(module, NULL);
  weft_ir_close(copy);
  WeftArena *scratch = weft_scratch_begin(ctx);
  WeftStatus status =
      dump_text(ctx, folder, weft_arena_printf(scratch, "%02u-%s.mlir", number, stage),
                op_to_text(scratch, copy, (WeftPrintOptions){.locations = true}));
  weft_scratch_end(ctx, scratch);
  return status;
}
