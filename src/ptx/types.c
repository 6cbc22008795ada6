#include "ptx/ptx.h"

#include <string.h>

const struct ptx_type *ferry_ptx_type(const char *name) {
  static const struct ptx_type types[] = {
      {"b32", PTX_BITS, 32, 1, 0},          {"b64", PTX_BITS, 64, 1, 0},
      {"b16", PTX_BITS, 16, 1, 0},          {"b8", PTX_BITS, 8, 1, 0},
      {"b128", PTX_BITS, 128, 1, 0},        {"b1", PTX_BITS, 1, 1, 0},
      {"u32", PTX_UNSIGNED, 32, 1, 0},      {"s32", PTX_SIGNED, 32, 1, 0},
      {"u64", PTX_UNSIGNED, 64, 1, 0},      {"s64", PTX_SIGNED, 64, 1, 0},
      {"u16", PTX_UNSIGNED, 16, 1, 0},      {"s16", PTX_SIGNED, 16, 1, 0},
      {"u8", PTX_UNSIGNED, 8, 1, 0},        {"s8", PTX_SIGNED, 8, 1, 0},
      {"u4", PTX_UNSIGNED, 4, 1, 0},        {"s4", PTX_SIGNED, 4, 1, 0},
      {"u2", PTX_UNSIGNED, 2, 1, 0},        {"s2", PTX_SIGNED, 2, 1, 0},
      {"u16x2", PTX_UNSIGNED, 32, 2, 0},    {"s16x2", PTX_SIGNED, 32, 2, 0},
      {"f32", PTX_FLOAT, 32, 1, 8},         {"f64", PTX_FLOAT, 64, 1, 11},
      {"f16", PTX_FLOAT, 16, 1, 5},         {"f16x2", PTX_FLOAT, 32, 2, 5},
      {"bf16", PTX_FLOAT, 16, 1, 8},        {"bf16x2", PTX_FLOAT, 32, 2, 8},
      {"e4m3", PTX_FLOAT, 8, 1, 4},         {"e4m3x2", PTX_FLOAT, 16, 2, 4},
      {"e5m2", PTX_FLOAT, 8, 1, 5},         {"e5m2x2", PTX_FLOAT, 16, 2, 5},
      {"tf32", PTX_FLOAT, 32, 1, 8},        {"pred", PTX_PREDICATE, 1, 1, 0},
      {"texref", PTX_HANDLE, 64, 1, 0},     {"surfref", PTX_HANDLE, 64, 1, 0},
      {"samplerref", PTX_HANDLE, 64, 1, 0},
  };
  for (size_t i = 0; i < FERRY_COUNT(types); i++)
    if (*name == *types[i].name && strcmp(name, types[i].name) == 0)
      return &types[i];
  return NULL;
}
