// Ranges for NVIDIA's profilers. They cost next to nothing unless one is attached.
#ifndef WEFT_RUNTIME_PROGRAM_NVTX_H
#define WEFT_RUNTIME_PROGRAM_NVTX_H

void nvtx_push(const char *name);
void nvtx_pop(void);

#endif
