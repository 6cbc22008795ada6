/* Calls a routine when its turn in the stream comes.
 *
 * Every parameter of these routines is an integer or a pointer. On x86-64 and AArch64 each such
 * takes one register or one stack slot, and a function ignores any that it does not declare. So one
 * call with all the words there can be serves every routine. */
#include "libraries/blas/call.h"

#include <complex.h>

struct library blas_openblas = {
    {"libopenblas.so.0"},
    .advice = "on the virtual GPU cuBLAS needs OpenBLAS: install libopenblas0"};

struct words {
  void *function;
  intptr_t at[1 + BLAS_MOST_ARGUMENTS];
};

#define EIGHT(words, from)                                                                         \
  (words)->at[from], (words)->at[from + 1], (words)->at[from + 2], (words)->at[from + 3],          \
      (words)->at[from + 4], (words)->at[from + 5], (words)->at[from + 6], (words)->at[from + 7]
#define EIGHT_TYPES intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t
#define CALL(Result, words)                                                                        \
  ((Result (*)(EIGHT_TYPES, EIGHT_TYPES, EIGHT_TYPES))(words)->function)(                          \
      EIGHT(words, 0), EIGHT(words, 8), EIGHT(words, 16))
#define UNTYPED_CALLS __attribute__((no_sanitize("function")))

/* The argument as cuBLAS takes it. */
static intptr_t word_of(const struct blas_call *call, const struct blas_argument *argument,
                        void *const *addresses) {
  if (argument->role == BLAS_COPY)
    return (intptr_t)argument->copy;
  if (argument->role == BLAS_SETTINGS)
    return (intptr_t)call->settings;
  if (argument->access >= 0)
    return (intptr_t)addresses[argument->access] - argument->offset;
  return argument->value;
}

/* The same for one problem of the batch. For the checker, the runtime has followed the pointer. */
static intptr_t word_of_problem(const struct blas_call *call, const struct blas_argument *argument,
                                void *const *addresses, int problem) {
  intptr_t word = word_of(call, argument, addresses);
  if (argument->access < 0)
    return word;
  if (argument->use & BLAS_POINTERS && !(call->device->caps & FERRY_CAP_CHECKED))
    return ((const intptr_t *)word)[problem];
  return word + problem * argument->stride * (int64_t)argument->element_size;
}

UNTYPED_CALLS static void call_fortran(const struct words *words, enum blas_result result,
                                       void *out) {
  switch (result) {
  case BLAS_NO_RESULT:
    CALL(void, words);
    break;
  case BLAS_INT:
    *(int *)out = CALL(int, words);
    break;
  case BLAS_FLOAT:
    *(float *)out = CALL(float, words);
    break;
  case BLAS_DOUBLE:
    *(double *)out = CALL(double, words);
    break;
  case BLAS_FLOATS:
    *(float complex *)out = CALL(float complex, words);
    break;
  case BLAS_DOUBLES:
    *(double complex *)out = CALL(double complex, words);
    break;
  }
}

/* Fortran takes every argument by reference. */
static void run_fortran(const struct blas_call *call, void *const *addresses, int problem) {
  struct words words = {call->function, {0}};
  int numbers[BLAS_MOST_ARGUMENTS];
  unsigned count = 0;
  for (unsigned i = 0; i < call->count; i++) {
    const struct blas_argument *argument = &call->arguments[i];
    intptr_t word = word_of_problem(call, argument, addresses, problem);
    numbers[i] = (int)word;
    if (argument->role == BLAS_NUMBER)
      words.at[count++] = (intptr_t)&numbers[i];
    else if (argument->role == BLAS_FLAG)
      words.at[count++] = (intptr_t)&argument->letter;
    else if (argument->role != BLAS_BATCHING)
      words.at[count++] = word;
  }
  void *last = (void *)word_of_problem(call, &call->arguments[call->count - 1], addresses, problem);
  call_fortran(&words, call->result, last);
}

UNTYPED_CALLS static ferry_status run_own(const struct blas_call *call, void *const *addresses,
                                          int problem) {
  struct words words = {call->function, {call->routine->type}};
  unsigned count = 1;
  for (unsigned i = 0; i < call->count; i++)
    if (call->arguments[i].role != BLAS_BATCHING)
      words.at[count++] = word_of_problem(call, &call->arguments[i], addresses, problem);
  return CALL(ferry_status, &words);
}

UNTYPED_CALLS static int call_vendor(cublasHandle_t handle, const void *data) {
  struct words words = *(const struct words *)data;
  words.at[0] = (intptr_t)handle;
  return CALL(int, &words);
}

static ferry_status run_on_gpu(const struct blas_call *call, void *stream, void *const *addresses) {
  struct words words = {call->function, {0}};
  for (unsigned i = 0; i < call->count; i++)
    words.at[1 + i] = word_of(call, &call->arguments[i], addresses);
  return blas_with_vendors_handle(call, stream, call_vendor, &words);
}

ferry_status blas_run(void *stream, const void *arguments, void *const *addresses) {
  const struct blas_call *call = arguments;
  if (!library_is_virtual(call->device))
    return run_on_gpu(call, stream, addresses);
  for (int problem = 0; problem < call->batch; problem++) {
    if (call->routine->own)
      FERRY_TRY(run_own(call, addresses, problem));
    else
      run_fortran(call, addresses, problem);
  }
  return NULL;
}
