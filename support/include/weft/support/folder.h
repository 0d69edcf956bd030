// Making folders.
#ifndef WEFT_SUPPORT_FOLDER_H
#define WEFT_SUPPORT_FOLDER_H

#include <weft/support/base.h>

WEFT_BEGIN_DECLS

// Creates the folder and any missing above it, each with `mode` less the umask. One that exists is
// no failure. Reports nothing, and leaves the reason in errno.
WeftStatus weft_folder_create(const char *path, unsigned mode);

WEFT_END_DECLS

#endif
