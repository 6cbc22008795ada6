/* The intrinsics for strings of the default kind. Positions count from 1, and 0 means none. */
#include "openmp/fortran/descriptor.h"

#include <string.h>

/* The shorter string counts as padded with blanks. */
int FORTRAN(CharacterCompareScalar1)(const char *left, const char *right, size_t left_size,
                                     size_t right_size) {
  for (size_t i = 0; i < left_size || i < right_size; i++) {
    unsigned char a = i < left_size ? left[i] : ' ', b = i < right_size ? right[i] : ' ';
    if (a != b)
      return a < b ? -1 : 1;
  }
  return 0;
}

size_t FORTRAN(Index1)(const char *text, size_t size, const char *part, size_t part_size,
                       bool from_end) {
  for (size_t i = 0; i + part_size <= size; i++) {
    size_t at = from_end ? size - part_size - i : i;
    if (!memcmp(text + at, part, part_size))
      return at + 1;
  }
  return 0;
}

static size_t find_character(const char *text, size_t size, const char *set, size_t set_size,
                             bool from_end, bool is_in_set) {
  for (size_t i = 0; i < size; i++) {
    size_t at = from_end ? size - 1 - i : i;
    if ((memchr(set, text[at], set_size) != NULL) == is_in_set)
      return at + 1;
  }
  return 0;
}

size_t FORTRAN(Scan1)(const char *text, size_t size, const char *set, size_t set_size,
                      bool from_end) {
  return find_character(text, size, set, set_size, from_end, true);
}

size_t FORTRAN(Verify1)(const char *text, size_t size, const char *set, size_t set_size,
                        bool from_end) {
  return find_character(text, size, set, set_size, from_end, false);
}

static void allocate_string(struct descriptor *result, size_t size) {
  allocate_result(result, &(struct descriptor){.element_size = size, .type = TYPE_CHARACTER}, 0,
                  NULL);
}

void FORTRAN(Trim)(struct descriptor *result, const struct descriptor *text, SOURCE) {
  allocate_string(result, find_character(text->base, text->element_size, " ", 1, true, false));
  memcpy(result->base, text->base, result->element_size);
}

void FORTRAN(Repeat)(struct descriptor *result, const struct descriptor *text, int64_t count,
                     SOURCE) {
  allocate_string(result, text->element_size * count);
  for (int64_t i = 0; i < count; i++)
    memcpy(result->base + i * text->element_size, text->base, text->element_size);
}

static void adjust(struct descriptor *result, const struct descriptor *texts, bool to_right) {
  int64_t extents[MAX_RANK];
  for (int i = 0; i < texts->rank; i++)
    extents[i] = texts->dimensions[i].extent;
  allocate_result(result, texts, texts->rank, extents);
  size_t size = texts->element_size;
  for (int64_t i = 0; i < count_of(texts); i++) {
    const char *text = element_at(texts, i);
    char *adjusted = memset(element_at(result, i), ' ', size);
    size_t edge = find_character(text, size, " ", 1, to_right, false);
    if (edge && to_right)
      memcpy(adjusted + size - edge, text, edge);
    else if (edge)
      memcpy(adjusted, text + edge - 1, size - edge + 1);
  }
}

void FORTRAN(Adjustl)(struct descriptor *result, const struct descriptor *texts, SOURCE) {
  adjust(result, texts, false);
}

void FORTRAN(Adjustr)(struct descriptor *result, const struct descriptor *texts, SOURCE) {
  adjust(result, texts, true);
}
