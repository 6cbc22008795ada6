/* Only the chevrons of launches move, and only within their own span. */
#include "plugin/chevrons.h"
#include "check.h"
#include "support/alloc.h"

static bool becomes(const char *source, const char *wanted) {
  FERRY_AUTO_FREE char *text = ferry_strdup(source);
  bool changed = ferry_chevrons_join(text);
  return changed == (wanted != NULL) && strcmp(text, wanted ?: source) == 0;
}

static void drop_spaces(char *text) {
  char *out = text;
  for (; *text; text++)
    if (*text != ' ')
      *out++ = *text;
  *out = 0;
}

int main(void) {
  CHECK(becomes("k<int> << <1'000, n >> 1 >> > (a);", "k<int> <<< 1'000, n >> 1 >>>  (a);"));
  CHECK(becomes("k<<<1, 2> > >();", "k<<<1, 2>>>  ();"));
  CHECK(becomes("k<<<1, 2>>>(a);", NULL));
  CHECK(becomes("operator << <A<B<C> > >(x);", NULL));
  CHECK(becomes("puts(\"\\\" k << <1 >> >()\"); // k << <1 >> >()\n/* k << <1 >> >() */", NULL));
  CHECK(becomes("R\"x()\" k << <1 >> >() )x\"", NULL));

  uint64_t seed = 1;
  static const char letters[] = "<<<>>>  (;R\"'/*\\\n1";
  for (int round = 0; round < 50000; round++) {
    char text[24] = "";
    for (size_t i = random_below(&seed, sizeof text); i--;)
      text[i] = letters[random_below(&seed, sizeof letters - 1)];
    FERRY_AUTO_FREE char *joined = ferry_strdup(text);
    ferry_chevrons_join(joined);
    CHECK(strlen(joined) == strlen(text));
    drop_spaces(joined);
    drop_spaces(text);
    CHECK(strcmp(joined, text) == 0);
  }
  return 0;
}
