/* printf for the device. The host reads the format, asks for the arguments and the strings that
 * they point to, and writes each lane's text in one piece. */
#include "abi/format.h"
#include "runtime/rpc/call.h"
#include "support/alloc.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static bool is_assertion(const struct ferry_rpc_call *call) {
  return call->opcode == FERRY_RPC_ASSERT || call->opcode == FERRY_RPC_ASSERT_PACKED;
}

static FILE *destination(const struct ferry_rpc_call *call) {
  switch (call->opcode) {
  case FERRY_RPC_PRINTF_STDOUT:
  case FERRY_RPC_PRINTF_STDOUT_PACKED:
    return stdout;
  case FERRY_RPC_FPRINTF:
  case FERRY_RPC_FPRINTF_PACKED:
    return ferry_rpc_stream(call->words[0]);
  default:
    return stderr;
  }
}

/* The format is the first frame. Once the arguments have arrived, they follow it and its NUL. */
static size_t arguments_start(const struct ferry_rpc_call *call) {
  return ferry_round_up(strlen(call->frames[0].data) + 1, 8);
}

static struct ferry_format_arguments arguments_of(const struct ferry_rpc_call *call) {
  const char *format = call->frames[0].data;
  return (struct ferry_format_arguments){
      .format = format,
      .data = (const unsigned char *)format + arguments_start(call),
      .packed = call->opcode == FERRY_RPC_ASSERT_PACKED ||
                (call->opcode >= FERRY_RPC_PRINTF_STDOUT_PACKED &&
                 call->opcode <= FERRY_RPC_FPRINTF_PACKED),
      .slotted = call->flags & FERRY_RPC_SLOTTED,
  };
}

static void measure_arguments(struct ferry_rpc_call *call) {
  struct ferry_format_arguments arguments = arguments_of(call);
  arguments.data = NULL;
  struct ferry_conversion conversion;
  for (const char *at = arguments.format; (at = strchr(at, '%'));)
    at = ferry_format_next(at + 1, &arguments, &conversion);
  call->reply[0] = arguments.end;
}

static void keep_arguments(struct ferry_rpc_call *call) {
  struct ferry_buffer *format = &call->frames[0], *arguments = &call->frames[1];
  /* Only a broken client sends fewer bytes than it was asked for. */
  while (arguments->size < call->reply[0])
    ferry_buffer_append(arguments, "", 1);
  format->size = strlen(format->data);
  ferry_buffer_append(format, "", 1);
  ferry_buffer_align(format, 8);
  ferry_buffer_append(format, arguments->data, arguments->size);
  call->format_offset = call->argument_offset = 0;
}

/* Finds the next conversion called `name` whose argument is not null. */
static bool find_pointer(struct ferry_rpc_call *call, char name, struct ferry_conversion *out) {
  struct ferry_format_arguments arguments = arguments_of(call);
  arguments.next = call->argument_offset;
  const char *at = arguments.format + call->format_offset;
  bool found = false;
  while (!found && *(at = strchrnul(at, '%'))) {
    at = ferry_format_next(at + 1, &arguments, out);
    found = out->name == name && out->value;
  }
  call->format_offset = at - arguments.format;
  call->argument_offset = arguments.next;
  call->reply[FERRY_RPC_PRINTF_ADDRESS] = found ? out->value : 0;
  return found;
}

static bool request_string(struct ferry_rpc_call *call) {
  struct ferry_conversion string;
  if (!find_pointer(call, 's', &string))
    return false;
  call->reply[FERRY_RPC_PRINTF_UNIT] = string.size == 8 ? sizeof(uint32_t) : 1;
  call->reply[FERRY_RPC_PRINTF_LIMIT] = string.precision < 0 ? INT_MAX : string.precision;
  return true;
}

static void keep_string(struct ferry_rpc_call *call) {
  if (!call->reply[FERRY_RPC_PRINTF_ADDRESS])
    return;
  const struct ferry_buffer *string = &call->frames[1];
  ferry_buffer_append(&call->strings, &string->size, sizeof string->size);
  ferry_buffer_append(&call->strings, string->data, string->size);
}

/* The counts for %n wait in `output`, in order. */
static bool request_store(struct ferry_rpc_call *call) {
  struct ferry_conversion store;
  call->reply[FERRY_RPC_PRINTF_ADDRESS] = 0;
  if (!call->output.size || !find_pointer(call, 'n', &store))
    return false;
  call->reply[FERRY_RPC_PRINTF_UNIT] = 0;
  call->reply[FERRY_RPC_PRINTF_LIMIT] = store.size;
  memcpy(&call->reply[FERRY_RPC_PRINTF_VALUE], call->output.data, sizeof(uint64_t));
  call->output.size -= sizeof(uint64_t);
  memmove(call->output.data, call->output.data + sizeof(uint64_t), call->output.size);
  return true;
}

static void append_spaces(struct ferry_buffer *text, int64_t count) {
  static const char spaces[] = "                                ";
  for (; count > 0; count -= sizeof spaces - 1)
    ferry_buffer_append(text, spaces, FERRY_MIN((size_t)count, sizeof spaces - 1));
}

static void append_padded(struct ferry_buffer *text, const struct ferry_conversion *conversion,
                          const char *data, size_t size) {
  bool left = conversion->flags & FERRY_FORMAT_LEFT;
  append_spaces(text, left ? 0 : conversion->width - (int64_t)size);
  ferry_buffer_append(text, data, size);
  append_spaces(text, left ? conversion->width - (int64_t)size : 0);
}

static bool append_wide(struct ferry_buffer *text, const struct ferry_conversion *conversion,
                        const char *characters, size_t count, size_t limit) {
  struct ferry_buffer encoded = {0};
  unsigned length = 1;
  for (size_t i = 0; i < count && length; i++) {
    uint32_t character;
    memcpy(&character, characters + i * sizeof character, sizeof character);
    char bytes[4];
    length = ferry_format_utf8(character, bytes);
    if (encoded.size + length > limit)
      break;
    ferry_buffer_append(&encoded, bytes, length);
  }
  append_padded(text, conversion, ferry_buffer_text(&encoded), encoded.size);
  ferry_buffer_free(&encoded);
  return length;
}

static bool append_string(struct ferry_buffer *text, const struct ferry_conversion *conversion,
                          const char **strings) {
  size_t limit = conversion->precision < 0 ? SIZE_MAX : (size_t)conversion->precision;
  if (!conversion->value) {
    append_padded(text, conversion, "(null)", limit < 6 ? 0 : 6);
    return true;
  }
  size_t size;
  memcpy(&size, *strings, sizeof size);
  const char *string = *strings + sizeof size;
  *strings = string + size;
  if (conversion->size == 8)
    return append_wide(text, conversion, string, size / sizeof(uint32_t), limit);
  append_padded(text, conversion, string, strnlen(string, FERRY_MIN(size, limit)));
  return true;
}

/* Hands one number to the host's printf, in a format made only of checked parts. */
static void append_number(struct ferry_buffer *text, const struct ferry_conversion *conversion) {
  char format[16] = "%", *at = format + 1;
  for (unsigned flag = 0; 1u << flag <= FERRY_FORMAT_ZERO; flag++)
    if (conversion->flags & 1 << flag)
      *at++ = FERRY_FORMAT_FLAGS[flag];
  bool is_float = ferry_format_is_float(conversion->name);
  at = stpcpy(at, is_float || conversion->name == 'p' ? "*.*" : "*.*l");
  *at = conversion->name;
  int width = conversion->width, precision = conversion->precision;
  double real;
  memcpy(&real, &conversion->value, sizeof real);
  /* Most numbers are short, and this saves them an allocation. */
  char room[64];
  int length = is_float ? snprintf(room, sizeof room, format, width, precision, real)
                        : snprintf(room, sizeof room, format, width, precision, conversion->value);
  if ((size_t)length < sizeof room)
    ferry_buffer_append(text, room, length);
  else if (is_float)
    ferry_buffer_printf(text, format, width, precision, real);
  else
    ferry_buffer_printf(text, format, width, precision, conversion->value);
}

/* Returns an errno value, or 0. */
static int render(struct ferry_rpc_call *call, struct ferry_buffer *text) {
  struct ferry_format_arguments arguments = arguments_of(call);
  const char *strings = call->strings.data;
  for (const char *at = arguments.format;;) {
    const char *percent = strchrnul(at, '%');
    ferry_buffer_append(text, at, percent - at);
    if (!*percent)
      return 0;
    struct ferry_conversion conversion;
    at = ferry_format_next(percent + 1, &arguments, &conversion);
    int digits = conversion.name == 's' ? 0 : conversion.precision;
    if (text->size + FERRY_MAX(conversion.width, digits) >= INT_MAX - 1024)
      return EOVERFLOW;
    if (!conversion.name) {
      return EINVAL;
    } else if (conversion.name == 'm') {
      ferry_warn("printf's %%m is not supported on the device; print strerror(errno) with %%s");
      return EINVAL;
    } else if (conversion.name == '%') {
      ferry_buffer_append(text, "%", 1);
    } else if (!conversion.arguments[2]) {
      ferry_buffer_append(text, percent, at - percent);
    } else if (conversion.name == 's') {
      if (!append_string(text, &conversion, &strings))
        return EILSEQ;
    } else if (conversion.name == 'c' && conversion.size == 8) {
      if (!append_wide(text, &conversion, (char *)&conversion.value, 1, SIZE_MAX))
        return EILSEQ;
    } else if (conversion.name == 'c') {
      append_padded(text, &conversion, &(char){(char)conversion.value}, 1);
    } else if (conversion.name != 'n') {
      append_number(text, &conversion);
    } else if (conversion.value && call->flags & FERRY_RPC_EXTENDED) {
      ferry_buffer_append(&call->output, &(uint64_t){text->size}, sizeof(uint64_t));
    }
  }
}

/* Lanes that fail the same assertion report it once. */
static void report_assertion(struct ferry_rpc_call *call, const struct ferry_rpc_call *previous) {
  const char *text = call->frames[1].data;
  call->program->asserted = true;
  if (previous && !strcmp(text, previous->frames[1].data))
    return;
  fflush(stdout);
  fprintf(stderr, "%s: %s", program_invocation_short_name, text);
}

static void print(struct ferry_rpc_call *call, const struct ferry_rpc_call *previous) {
  struct ferry_buffer *text = &call->frames[1];
  text->size = 0;
  int error = render(call, text);
  FILE *stream = destination(call);
  if (!stream)
    error = EBADF;
  else if (is_assertion(call))
    report_assertion(call, previous);
  else if (fwrite(text->data, 1, text->size, stream) != text->size)
    error = errno ? errno : EIO;
  call->reply[FERRY_RPC_PRINTF_RESULT] = error ? (uint64_t)-1 : text->size;
  call->reply[FERRY_RPC_ERRNO] = error;
  call->format_offset = call->argument_offset = 0;
}

static const char *steer(struct ferry_rpc_exchange *exchange) {
  struct ferry_rpc_call *calls = exchange->calls;
  bool more = false, printed = false;
  if (!exchange->round) {
    for (unsigned i = 0; i < exchange->count; i++)
      measure_arguments(&calls[i]);
    return "sR*";
  }

  for (unsigned i = 0; i < exchange->count; i++)
    printed |= calls[i].reply[FERRY_RPC_PRINTF_ADDRESS] && !calls[i].reply[FERRY_RPC_PRINTF_UNIT];
  for (unsigned i = 0; i < exchange->count && !printed; i++) {
    (exchange->round == 1 ? keep_arguments : keep_string)(&calls[i]);
    more |= request_string(&calls[i]);
  }
  if (more)
    return "sR*";

  for (unsigned i = 0; i < exchange->count; i++) {
    if (!printed)
      print(&calls[i], i ? &calls[i - 1] : NULL);
    more |= request_store(&calls[i]);
  }
  return more ? "sR*" : "s";
}

const struct ferry_rpc_service *ferry_rpc_printf_service(uint32_t opcode) {
  switch (opcode) {
  case FERRY_RPC_PRINTF_STDOUT_PACKED:
    FERRY_RPC_SERVE(FERRY_RPC_PRINTF_STDOUT, "R*", .steer = steer)
  case FERRY_RPC_PRINTF_STDERR_PACKED:
    FERRY_RPC_SERVE(FERRY_RPC_PRINTF_STDERR, "R*", .steer = steer)
  case FERRY_RPC_ASSERT_PACKED:
    FERRY_RPC_SERVE(FERRY_RPC_ASSERT, "R*", .steer = steer)
  case FERRY_RPC_FPRINTF_PACKED:
    FERRY_RPC_SERVE(FERRY_RPC_FPRINTF, "rR*", .steer = steer)
  }
  return NULL;
}
