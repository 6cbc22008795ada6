/* new and delete. A program may replace the first forms, so the others call those. */
#include "libc/cxx/abi.h"

#include <stdlib.h>

static void *needed(void *object) {
  if (!object)
    throw_bad_alloc();
  return object;
}

CXX("_Znwm", void *new_object(size_t size)) { return needed(malloc(size)); }
CXX("_ZdlPv", void delete_object(void *object)) { free(object); }

CXX("_ZnwmSt11align_val_t", void *new_aligned(size_t size, size_t alignment)) {
  return needed(aligned_alloc(alignment, size));
}

#pragma clang diagnostic ignored "-Wunused-parameter"

CXX("_ZdlPvSt11align_val_t", void delete_aligned(void *object, size_t alignment)) { free(object); }

CXX("_Znam", void *new_array(size_t size)) { return new_object(size); }
CXX("_ZdaPv", void delete_array(void *object)) { delete_object(object); }
CXX("_ZdlPvm", void delete_sized(void *object, size_t size)) { delete_object(object); }
CXX("_ZdaPvm", void delete_sized_array(void *object, size_t size)) { delete_array(object); }

CXX("_ZnamSt11align_val_t", void *new_aligned_array(size_t size, size_t alignment)) {
  return new_aligned(size, alignment);
}

CXX("_ZdaPvSt11align_val_t", void delete_aligned_array(void *object, size_t alignment)) {
  delete_aligned(object, alignment);
}

CXX("_ZdlPvmSt11align_val_t",
    void delete_aligned_sized(void *object, size_t size, size_t alignment)) {
  delete_aligned(object, alignment);
}

CXX("_ZdaPvmSt11align_val_t",
    void delete_aligned_sized_array(void *object, size_t size, size_t alignment)) {
  delete_aligned_array(object, alignment);
}

char nothrow __asm__("_ZSt7nothrow") = 0;

CXX("_ZnwmRKSt9nothrow_t", void *try_new(size_t size, const void *tag)) { return malloc(size); }
CXX("_ZnamRKSt9nothrow_t", void *try_new_array(size_t size, const void *tag)) {
  return malloc(size);
}
CXX("_ZdlPvRKSt9nothrow_t", void try_delete(void *object, const void *tag)) {
  delete_object(object);
}
CXX("_ZdaPvRKSt9nothrow_t", void try_delete_array(void *object, const void *tag)) {
  delete_array(object);
}

CXX("_ZnwmSt11align_val_tRKSt9nothrow_t",
    void *try_new_aligned(size_t size, size_t alignment, const void *tag)) {
  return aligned_alloc(alignment, size);
}

CXX("_ZnamSt11align_val_tRKSt9nothrow_t",
    void *try_new_aligned_array(size_t size, size_t alignment, const void *tag)) {
  return aligned_alloc(alignment, size);
}
