/* NVTX's marks and ranges. They show in the timeline of FERRY_TRACE, and need no library. Colours,
 * categories, payloads and the names of resources are accepted and not shown. */
#ifndef NVTX_VERSION /* programs test for this name */
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define NVTX_API
#define NVTX_DECLSPEC static __inline__ __attribute__((unused))
#define NVTX_SUCCESS 0
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char *ascii;
  const wchar_t *unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

struct nvtxStringRegistration_st {
  int type;
  const void *text;
};

enum __ferry_annotation { __FERRY_MARK, __FERRY_PUSH, __FERRY_POP, __FERRY_START, __FERRY_END };

#ifdef __cplusplus
extern "C" {
#endif

/* In ferry's runtime, which a program that only marks ranges need not link. `key` is the domain, or
 * for __FERRY_END the range. At most one text is set. */
__attribute__((weak, visibility("default"))) int64_t ferry_host_annotate(int action, uint64_t key,
                                                                         const char *text,
                                                                         const wchar_t *wide_text);

NVTX_DECLSPEC int64_t __ferry_annotate(int __action, uint64_t __key, int __type,
                                       const void *__text) {
  if (!ferry_host_annotate)
    return __action == __FERRY_START ? 0 : NVTX_NO_PUSH_POP_TRACKING;
  if (__type == NVTX_MESSAGE_TYPE_REGISTERED && __text) {
    __type = ((const struct nvtxStringRegistration_st *)__text)->type;
    __text = ((const struct nvtxStringRegistration_st *)__text)->text;
  }
  return ferry_host_annotate(__action, __key,
                             __type == NVTX_MESSAGE_TYPE_ASCII ? (const char *)__text : NULL,
                             __type == NVTX_MESSAGE_TYPE_UNICODE ? (const wchar_t *)__text : NULL);
}

#define __FERRY_EVENTS(Result, name, action)                                                       \
  NVTX_DECLSPEC Result nvtxDomain##name##Ex(nvtxDomainHandle_t __domain,                           \
                                            const nvtxEventAttributes_t *__event) {                \
    __FERRY_RESULT(Result)                                                                         \
    __ferry_annotate(action, (uintptr_t)__domain, __event->messageType, __event->message.ascii);   \
  }                                                                                                \
  NVTX_DECLSPEC Result nvtx##name##Ex(const nvtxEventAttributes_t *__event) {                      \
    __FERRY_RESULT(Result) nvtxDomain##name##Ex(NULL, __event);                                    \
  }                                                                                                \
  NVTX_DECLSPEC Result nvtx##name##A(const char *__text) {                                         \
    __FERRY_RESULT(Result) __ferry_annotate(action, 0, NVTX_MESSAGE_TYPE_ASCII, __text);           \
  }                                                                                                \
  NVTX_DECLSPEC Result nvtx##name##W(const wchar_t *__text) {                                      \
    __FERRY_RESULT(Result) __ferry_annotate(action, 0, NVTX_MESSAGE_TYPE_UNICODE, __text);         \
  }
#define __FERRY_RESULT(Result)
__FERRY_EVENTS(void, Mark, __FERRY_MARK)
#undef __FERRY_RESULT
#define __FERRY_RESULT(Result) return (Result)
__FERRY_EVENTS(int, RangePush, __FERRY_PUSH)
__FERRY_EVENTS(nvtxRangeId_t, RangeStart, __FERRY_START)
#undef __FERRY_RESULT
#undef __FERRY_EVENTS

NVTX_DECLSPEC int nvtxDomainRangePop(nvtxDomainHandle_t __domain) {
  return (int)__ferry_annotate(__FERRY_POP, (uintptr_t)__domain, NVTX_MESSAGE_UNKNOWN, NULL);
}
NVTX_DECLSPEC int nvtxRangePop(void) { return nvtxDomainRangePop(NULL); }
NVTX_DECLSPEC void nvtxRangeEnd(nvtxRangeId_t __range) {
  __ferry_annotate(__FERRY_END, __range, NVTX_MESSAGE_UNKNOWN, NULL);
}

/* A domain's handle is a hash of its name. A registered string lasts as long as the process. */
#define __FERRY_NAMES(suffix, Char, length, kind)                                                  \
  NVTX_DECLSPEC nvtxDomainHandle_t nvtxDomainCreate##suffix(const Char *__name) {                  \
    uintptr_t __hash = 1;                                                                          \
    for (; *__name; __name++)                                                                      \
      __hash = __hash * 131 + (uintptr_t)*__name;                                                  \
    return (nvtxDomainHandle_t)__hash;                                                             \
  }                                                                                                \
  NVTX_DECLSPEC nvtxStringHandle_t nvtxDomainRegisterString##suffix(nvtxDomainHandle_t __domain,   \
                                                                    const Char *__text) {          \
    size_t __size = (length(__text) + 1) * sizeof *__text;                                         \
    nvtxStringHandle_t __copy = (nvtxStringHandle_t)malloc(sizeof *__copy + __size);               \
    (void)__domain;                                                                                \
    if (__copy) {                                                                                  \
      __copy->type = kind;                                                                         \
      __copy->text = memcpy(__copy + 1, __text, __size);                                           \
    }                                                                                              \
    return __copy;                                                                                 \
  }
__FERRY_NAMES(A, char, strlen, NVTX_MESSAGE_TYPE_ASCII)
__FERRY_NAMES(W, wchar_t, wcslen, NVTX_MESSAGE_TYPE_UNICODE)
#undef __FERRY_NAMES

#define __FERRY_UNUSED(name) name __attribute__((unused))
NVTX_DECLSPEC void nvtxDomainRangeEnd(nvtxDomainHandle_t __FERRY_UNUSED(__domain),
                                      nvtxRangeId_t __range) {
  nvtxRangeEnd(__range);
}
NVTX_DECLSPEC void nvtxInitialize(const void *__FERRY_UNUSED(__reserved)) {}
NVTX_DECLSPEC void nvtxDomainDestroy(nvtxDomainHandle_t __FERRY_UNUSED(__domain)) {}

/* Declares the calls that give a thing a name. */
#define __FERRY_NAMING(name, ...)                                                                  \
  NVTX_DECLSPEC void name##A(__VA_ARGS__, const char *__FERRY_UNUSED(__name)) {}                   \
  NVTX_DECLSPEC void name##W(__VA_ARGS__, const wchar_t *__FERRY_UNUSED(__name)) {}
__FERRY_NAMING(nvtxNameOsThread, uint32_t __FERRY_UNUSED(__id))
__FERRY_NAMING(nvtxNameCategory, uint32_t __FERRY_UNUSED(__category))
__FERRY_NAMING(nvtxDomainNameCategory, nvtxDomainHandle_t __FERRY_UNUSED(__domain),
               uint32_t __FERRY_UNUSED(__category))

#ifdef __cplusplus
}
#endif

#endif
