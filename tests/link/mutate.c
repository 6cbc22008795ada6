/* Reads seeded mutations of each named file as the link and `ferry inspect` do. Any answer will do,
 * but for a sanitizer's report or more than five seconds of processor time. */
#include "check.h"
#include "image/archive.h"
#include "image/manifest.h"
#include "linker/link.h"
#include "support/file.h"

#include <sys/time.h>

enum { ROUNDS = 1200, SECONDS = 5 };

static bool succeeded(ferry_status status) {
  CHECK(!status || *ferry_status_message(status));
  ferry_status_free(status);
  return !status;
}

static bool read_symbols(struct ferry_bytes bytes) {
  struct ferry_symbols symbols = {0};
  bool sound = succeeded(ferry_object_symbols(bytes, &symbols));
  ferry_symbols_define(&symbols, "main");
  free(symbols.items);
  return sound;
}

static bool read_images(struct ferry_bytes bytes) {
  struct ferry_images images = {0};
  bool sound = !bytes.size || succeeded(ferry_images_parse(bytes, &images));
  for (size_t i = 0; i < images.count; i++) {
    struct ferry_manifest manifest = {0};
    sound &= succeeded(ferry_manifest_read(&images.items[i], &manifest));
    sound &= read_symbols(images.items[i].bytes);
    ferry_manifest_free(&manifest);
  }
  free(images.items);
  return sound;
}

static bool read_object(struct ferry_bytes bytes) {
  if (!ferry_is_host_object(bytes))
    return read_images(bytes);
  struct ferry_host_object object = {0};
  bool sound = succeeded(ferry_host_object_read(bytes, &object)) && read_symbols(bytes) &&
               read_images(object.unlinked) && read_images(object.linked);
  ferry_buffer_free(&object.storage);
  return sound;
}

static bool read_file(struct ferry_bytes bytes) {
  if (!ferry_is_archive(bytes))
    return read_object(bytes);
  struct ferry_archive archive = {0};
  bool sound = succeeded(ferry_archive_parse(bytes, &archive));
  for (size_t i = 0; i < archive.members.count; i++)
    sound &= read_object(archive.members.items[i].bytes);
  ferry_archive_free(&archive);
  return sound;
}

/* Headers and tables lie near the two ends, so most changes go there. */
static size_t pick_place(uint64_t *seed, size_t size) {
  size_t reach = (size_t)64 << random_below(seed, 12);
  size_t offset = random_below(seed, FERRY_MIN(size, reach));
  return random_below(seed, 2) ? offset : size - 1 - offset;
}

static void mutate(uint64_t *seed, uint8_t *data, size_t size) {
  const uint64_t extremes[] = {0,          1,         size,       size - 1,     INT32_MAX,
                               UINT32_MAX, INT64_MAX, UINT64_MAX, -(uint64_t)16};
  for (uint64_t left = 1 + random_below(seed, 4); left; left--) {
    size_t at = pick_place(seed, size);
    uint64_t extreme = extremes[random_below(seed, FERRY_COUNT(extremes))];
    size_t width = (size_t)2 << random_below(seed, 3);
    switch (random_below(seed, 4)) {
    case 0:
      data[at] ^= 1 << random_below(seed, 8);
      break;
    case 1:
      data[at] = (uint8_t)random_next(seed);
      break;
    case 2:
      data[at] = data[random_below(seed, size)];
      break;
    default:
      at &= ~(size_t)3;
      memcpy(data + at, &extreme, FERRY_MIN(size - at, width));
    }
  }
}

/* Whatever a link does not recognise, it reads as a linker script. */
static void mutate_scripts(void) {
  static const char original[] = "/* a comment */ OUTPUT_FORMAT(elf64) GROUP ( script, \"a b\" "
                                 "-lnone AS_NEEDED ( bundle ) )\nINPUT(thin.a)";
  static struct ferry_link links[ROUNDS / 4]; /* a link frees nothing */
  size_t found = 0;
  for (uint64_t round = 0; round < FERRY_COUNT(links); round++) {
    uint64_t seed = round;
    uint8_t text[sizeof original - 1];
    memcpy(text, original, sizeof text);
    mutate(&seed, text, sizeof text);
    CHECK_OK(ferry_file_write("script", text, sizeof text, 0666));
    ferry_strings_add(&links[round].options.host, "script");
    succeeded(ferry_inputs_gather(&links[round]));
    found += links[round].inputs.count == 2;
  }
  CHECK(found > 0 && found < FERRY_COUNT(links));
}

int main(int argc, char **argv) {
  mutate_scripts();
  for (int i = 1; i < argc; i++) {
    struct ferry_bytes original;
    CHECK_OK(ferry_file_map(argv[i], &original));
    CHECK(read_file(original));
    size_t refused = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
      /* An exact allocation, so that the sanitizer sees any read past the end. */
      uint64_t seed = round * 1000 + (uint64_t)i;
      size_t size = round % 8 ? original.size : 1 + pick_place(&seed, original.size);
      uint8_t *data = ferry_alloc(size, 1);
      memcpy(data, original.data, size);
      mutate(&seed, data, size);
      setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = SECONDS}, NULL);
      refused += !read_file((struct ferry_bytes){data, size});
      free(data);
    }
    printf("%s: %zu of %d refused\n", argv[i], refused, ROUNDS);
    CHECK(refused > 0);
  }
}
