#include "runtime/runtime.h"
#include "support/json.h"
#include "support/options.h"
#include "tool/command.h"

#include <stdio.h>
#include <string.h>

static bool is_broken(const struct ferry_platform *platform) {
  return platform->problem && ferry_status_code(platform->problem) != FERRY_UNAVAILABLE;
}

static void describe(const struct ferry_platform *platform, const struct ferry_device *chosen,
                     struct ferry_buffer *out) {
  if (platform->problem)
    ferry_buffer_printf(out, "  %-11s %s: %s\n", platform->name,
                        is_broken(platform) ? "BROKEN" : "unavailable",
                        ferry_status_message(platform->problem));
  for (size_t i = 0; i < platform->devices.count; i++) {
    const struct ferry_device *device = platform->devices.items[i];
    const struct ferry_device_info *info = ferry_device_info(device);
    ferry_buffer_printf(
        out, "%c %-11s %s (%s, %u %s, %s)\n", device == chosen ? '*' : ' ', info->id, info->name,
        info->caps & FERRY_CAP_BITCODE ? "any architecture" : ferry_arch_name(&info->arch).text,
        info->compute_units, info->caps & FERRY_CAP_CPU ? "cores" : "compute units",
        ferry_size_text(info->memory_bytes).text);
  }
}

static void describe_device(const struct ferry_device_info *info, bool is_default,
                            struct ferry_json *json) {
  ferry_json_begin_object(json, NULL);
  ferry_json_text(json, "id", info->id);
  ferry_json_text(json, "name", info->name);
  ferry_json_text(json, "driver", info->driver);
  ferry_json_text(json, "arch", ferry_arch_name(&info->arch).text);
  ferry_json_boolean(json, "default", is_default);
  ferry_json_integer(json, "compute_units", info->compute_units);
  ferry_json_integer(json, "warp_size", info->warp_size);
  ferry_json_integer(json, "max_block_threads", info->max_block_threads);
  ferry_json_integer(json, "shared_bytes", info->max_block_shared_bytes);
  ferry_json_integer(json, "memory_bytes", info->memory_bytes);
  ferry_json_end_object(json);
}

static void describe_as_json(const struct ferry_device *chosen, struct ferry_buffer *out) {
  struct ferry_json json = {.out = out};
  ferry_json_begin_object(&json, NULL);
  ferry_json_integer(&json, "version", 1);
  ferry_json_begin_array(&json, "backends");
  const struct ferry_platform *platform;
  for (size_t i = 0; (platform = ferry_platform_at(i)); i++) {
    ferry_json_begin_object(&json, NULL);
    ferry_json_text(&json, "name", platform->name);
    if (platform->problem) {
      ferry_json_text(&json, "state", is_broken(platform) ? "broken" : "unavailable");
      ferry_json_text(&json, "reason", ferry_status_message(platform->problem));
    } else {
      ferry_json_text(&json, "state", "available");
    }
    ferry_json_begin_array(&json, "devices");
    for (size_t j = 0; j < platform->devices.count; j++) {
      const struct ferry_device *device = platform->devices.items[j];
      describe_device(ferry_device_info(device), device == chosen, &json);
    }
    ferry_json_end_array(&json);
    ferry_json_end_object(&json);
  }
  ferry_json_end_array(&json);
  ferry_json_end_object(&json);
  ferry_buffer_printf(out, "\n");
}

static int run(int argc, char **argv) {
  bool json = false;
  int end;
  ferry_status status = ferry_options_parse_leading(
      (const struct ferry_option[]){{"--json", .flag = &json}, {0}}, argc, argv, &end);
  if (!status && end < argc)
    status =
        ferry_unknown_option(&ferry_devices_command, argv[end], (const char *[]){"--json", NULL});
  if (status)
    return ferry_status_report(status);
  /* The list says which device is the default, so it needs no notice of that. */
  ferry_devices_quiet();
  struct ferry_devices selected;
  ferry_status problem = ferry_devices_selected(&selected);
  const struct ferry_device *chosen = problem ? NULL : selected.items[selected.preferred];
  struct ferry_buffer text = {0};
  const struct ferry_platform *platform;
  for (size_t i = 0; !json && (platform = ferry_platform_at(i)); i++)
    describe(platform, chosen, &text);
  if (json)
    describe_as_json(chosen, &text);
  fputs(ferry_buffer_text(&text), stdout);
  fflush(stdout);
  ferry_buffer_free(&text);
  return ferry_status_report(problem);
}

const struct ferry_command ferry_devices_command = {
    .name = "devices",
    .summary = "list the devices, and explain a back end that has none",
    .help =
        "Usage: ferry devices [--json]\n\n"
        "Lists the devices, and marks the default with *. For a back end with none, it says why,\n"
        "and how to mend a broken set-up. It fails if programs would find no device to run on.\n\n"
        "Options:\n"
        "  --json  print JSON\n\n"
        "Examples:\n"
        "  ferry devices\n"
        "  FERRY_VIRTUAL_DEVICES=4 ferry devices --json\n",
    .run = run};
