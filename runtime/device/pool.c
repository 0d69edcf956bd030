// The default allocator. It keeps released blocks by size class, each for the stream that it was
// allocated on, because the driver's allocator synchronizes and fresh host pages must be faulted
// in.
#include "device/device.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
  SMALLEST_BLOCK = 256,
  CLASS_BITS = 3, // eight classes to each doubling
  CLASS_COUNT = 64 << CLASS_BITS,
  ALWAYS_CACHED_BYTES = 64 << 20,
};

typedef struct Block {
  void *data, *stream;
  size_t size;
  int size_class;
  atomic_int references;
  struct Block *next;
} Block;

typedef struct {
  WeftAllocator base;
  WeftDevice *device;
  bool exact;
  pthread_mutex_t lock;
  size_t live_bytes, peak_bytes, cached_bytes;
  Block *cached[CLASS_COUNT];
} Pool;

static int round_to_class(size_t *size) {
  size_t last = WEFT_MAX(*size, (size_t)SMALLEST_BLOCK) - 1;
  int shift = 63 - __builtin_clzll(last) - CLASS_BITS;
  *size = ((last >> shift) + 1) << shift;
  return (shift << CLASS_BITS) + (int)(last >> shift);
}

static void free_block(Pool *pool, Block *block) {
  WeftDevice *device = pool->device;
  device->ops->enter(device);
  device->ops->free(device, block->data);
  device->ops->leave(device);
  free(block);
}

static void empty_cache(Pool *pool) {
  for (int i = 0; i < CLASS_COUNT; i++) {
    while (pool->cached[i]) {
      Block *block = pool->cached[i];
      pool->cached[i] = block->next;
      free_block(pool, block);
    }
  }
  pool->cached_bytes = 0;
}

static Block *take_cached(Pool *pool, int size_class, void *stream) {
  Block **link = &pool->cached[size_class];
  while (*link && (*link)->stream != stream) link = &(*link)->next;
  Block *block = *link;
  if (!block) return NULL;
  *link = block->next;
  pool->cached_bytes -= block->size;
  return block;
}

// A block's own record is in host memory, so either kind may be what has run out.
static Block *take_fresh(Pool *pool, size_t size, int size_class, void *stream,
                         const char **lacking) {
  // Sizes that keep changing must not pile up.
  if (pool->cached_bytes > 2 * pool->peak_bytes + ALWAYS_CACHED_BYTES) empty_cache(pool);
  Block *block = malloc(sizeof *block);
  if (!block) return NULL;
  WeftDevice *device = pool->device;
  if (device->gpu) *lacking = "GPU";
  device->ops->enter(device);
  void *data = device->ops->allocate(device, size);
  if (!data && pool->cached_bytes) {
    empty_cache(pool);
    data = device->ops->allocate(device, size);
  }
  device->ops->leave(device);
  *block = (Block){data, stream, size, size_class};
  if (data) return block;
  free(block);
  return NULL;
}

static WeftStatus allocate(WeftAllocator *self, int64_t bytes, void *stream, WeftTensor *tensor,
                           WeftRunError *error) {
  Pool *pool = (Pool *)self;
  if (!pool->device->gpu) stream = NULL;
  size_t size = WEFT_MAX(bytes, 1);
  int size_class = pool->exact ? 0 : round_to_class(&size);
  const char *lacking = "host";
  pthread_mutex_lock(&pool->lock);
  Block *block =
      take_cached(pool, size_class, stream) ?: take_fresh(pool, size, size_class, stream, &lacking);
  if (block) {
    pool->live_bytes += size;
    pool->peak_bytes = WEFT_MAX(pool->peak_bytes, pool->live_bytes);
  }
  pthread_mutex_unlock(&pool->lock);
  if (!block)
    return weft_run_fail(error, "out of %s memory: cannot allocate %" PRId64 " bytes", lacking,
                         bytes);
  atomic_store_explicit(&block->references, 1, memory_order_relaxed);
  tensor->view.data = block->data;
  tensor->storage = block;
  return WEFT_OK;
}

static void retain(WEFT_UNUSED WeftAllocator *self, void *storage) {
  Block *block = storage;
  atomic_fetch_add(&block->references, 1);
}

static void release(WeftAllocator *self, void *storage) {
  Pool *pool = (Pool *)self;
  Block *block = storage;
  if (atomic_fetch_sub(&block->references, 1) > 1) return;
  pthread_mutex_lock(&pool->lock);
  pool->live_bytes -= block->size;
  if (pool->exact) {
    free_block(pool, block);
  } else {
    block->next = pool->cached[block->size_class];
    pool->cached[block->size_class] = block;
    pool->cached_bytes += block->size;
  }
  pthread_mutex_unlock(&pool->lock);
}

WeftAllocator *pool_create(WeftDevice *device, bool exact, WeftRunError *error) {
  Pool *pool = allocate_zeroed(1, sizeof *pool, error);
  if (!pool) return NULL;
  *pool = (Pool){{allocate, retain, release}, device, exact, PTHREAD_MUTEX_INITIALIZER};
  return &pool->base;
}

void pool_destroy(WeftAllocator *allocator) {
  Pool *pool = (Pool *)allocator;
  empty_cache(pool);
  pthread_mutex_destroy(&pool->lock);
  free(pool);
}
