#pragma once

#include "api/driver/call.h"
#include "image/image.h"

/* As ferry_images_parse, with a way out for what only NVIDIA's driver can read. */
ferry_status driver_images_parse(struct ferry_bytes bytes, const char *name,
                                 struct ferry_images *out_images);
