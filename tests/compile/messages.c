/* Requests, replies and outlines come back as they were written, and damaged ones do no harm. */
#include "check.h"
#include "image/outline.h"
#include "request/request.h"

static char *random_text(uint64_t *seed) {
  static const char letters[] = "ab-=@ \"\\\n\xc3";
  char *text = ferry_alloc(9, 1);
  for (size_t i = random_below(seed, 9); i-- > 0;)
    text[i] = letters[random_below(seed, sizeof letters - 1)];
  return text;
}

static void check_request(uint64_t *seed) {
  FERRY_AUTO_FREE char *path = random_text(seed), *kernel = random_text(seed);
  struct ferry_request sent = {
      .kind = FERRY_REQUEST_LOWER, .arch = "", .input = path, .output = "-"};
  sent.lower.block[1] = random_next(seed);
  sent.lower.huge_arrays = random_below(seed, 2);
  sent.lower.bypass_caches = random_below(seed, 2);
  FERRY_STRINGS_ADD(&sent.lower.kernels, kernel, "--core");
  struct ferry_strings command = {0};
  ferry_request_write(&sent, &command);

  struct ferry_request got;
  CHECK_OK(ferry_request_parse((int)command.count - 1, command.items + 1, &got));
  CHECK(got.kind == sent.kind && strcmp(got.input, path) == 0 && !got.lower.core);
  CHECK(memcmp(got.lower.block, sent.lower.block, sizeof got.lower.block) == 0);
  CHECK(got.lower.huge_arrays == sent.lower.huge_arrays && !got.lower.observer);
  CHECK(got.lower.bypass_caches == sent.lower.bypass_caches);
  CHECK(got.lower.kernels.count == 2 && strcmp(got.lower.kernels.items[0], kernel) == 0);
  ferry_strings_free(&got.lower.kernels);
  ferry_strings_free(&sent.lower.kernels);
  ferry_strings_free(&command);
}

static void check_reply(uint64_t *seed) {
  struct ferry_reply sent = {.outcome = FERRY_OUTCOME_UNDEFINED, .message = random_text(seed)}, got;
  ferry_reply_add_undefined(&sent, (struct ferry_undefined_use){"symbol", sent.message, ""});
  struct ferry_buffer text = {0};
  ferry_reply_write(&sent, &text);
  CHECK_OK(ferry_reply_read(ferry_fail(FERRY_SYSTEM, "status 1"), &text, &got));
  struct ferry_undefined_use use;
  CHECK(got.outcome == sent.outcome && strcmp(got.message, sent.message) == 0);
  CHECK(ferry_reply_undefined(&got, 0, &use) && strcmp(use.user, sent.message) == 0);
  CHECK(!ferry_reply_undefined(&got, 1, &use));
  ferry_reply_free(&got);

  /* A compiler that dies while it answers has not succeeded. */
  text.size = random_below(seed, text.size - 1);
  text.data[text.size] = 0;
  CHECK_FAILS(ferry_reply_read(NULL, &text, &got), FERRY_SYSTEM, "without a reply");
  ferry_reply_free(&got);
  ferry_reply_free(&sent);
  ferry_buffer_free(&text);
}

static void check_outline(uint64_t *seed) {
  const uint32_t parameters[] = {0, 8, 8, (uint32_t)random_next(seed)};
  struct ferry_outline written = {.header.warp_size = 64}, read;
  FERRY_PUSH(&written.kernels, (struct ferry_outline_kernel){"first", NULL, {.max_threads = 7}});
  FERRY_PUSH(&written.kernels,
             (struct ferry_outline_kernel){"next", parameters, {.parameter_count = 2}});
  FERRY_PUSH(&written.symbols, (struct ferry_outline_symbol){"tile", FERRY_ROLE_SHARED, 128});
  struct ferry_buffer image = {0};
  /* The outline need not be aligned. */
  ferry_buffer_append(&image, "BC\xc0\xde...", 4 + random_below(seed, 4));
  size_t start = image.size + 2 * sizeof(uint32_t);
  ferry_outline_append(&written, &image);

  CHECK(ferry_outline_read(ferry_buffer_bytes(&image), &read) && read.header.warp_size == 64);
  CHECK(memcmp(ferry_outline_kernel(&read, "next")->parameters, parameters, sizeof parameters) ==
        0);
  CHECK(ferry_outline_kernel(&read, "first")->facts.max_threads == 7);
  CHECK(ferry_outline_symbol(&read, "tile")->offset == 128 && !ferry_outline_symbol(&read, "next"));
  ferry_outline_free(&read);

  struct ferry_bytes cut = {(uint8_t *)image.data, random_below(seed, image.size)};
  CHECK(!ferry_outline_read(cut, &read));
  image.data[start + random_below(seed, image.size - start)] ^= 1 << random_below(seed, 8);
  CHECK(!ferry_outline_read(ferry_buffer_bytes(&image), &read));
  ferry_outline_free(&written);
  ferry_buffer_free(&image);
}

int main(void) {
  uint64_t seed = 1;
  for (int round = 0; round < 500; round++) {
    check_request(&seed);
    check_reply(&seed);
    check_outline(&seed);
  }
  return 0;
}
