/* How many of a kernel's warps fit on one compute unit. */
#include "observers/profile/counts.h"
#include "support/text.h"

/* A compute unit of AMD's, or from gfx10 on the pair of them that a block may use. */
struct amd_unit {
  const char *processors; /* the start of their names */
  uint32_t waves;         /* on each SIMD */
  uint32_t registers;     /* of each SIMD, for one lane */
  uint32_t register_step; /* they are handed out in multiples of this */
  uint32_t barriers;      /* a block of more than one wave needs one */
  uint32_t shared_kib;
};

enum { SIMDS = 4, SHARED_STEP = 512 };

/* The first row that matches counts. */
static const struct amd_unit amd_units[] = {
    {"gfx90a", 8, 512, 8, 16, 64},      {"gfx90", 10, 256, 4, 16, 64},
    {"gfx94", 8, 512, 8, 16, 64},       {"gfx950", 8, 512, 8, 16, 160},
    {"gfx101", 20, 1024, 8, 32, 128},   {"gfx103", 16, 1024, 16, 32, 128},
    {"gfx1100", 16, 1536, 24, 32, 128}, {"gfx1101", 16, 1536, 24, 32, 128},
    {"gfx1151", 16, 1536, 24, 32, 128}, {"gfx11", 16, 1024, 16, 32, 128},
    {"gfx120", 16, 1536, 24, 32, 128},
};

static const struct amd_unit *amd_unit_of(const struct ferry_arch *arch) {
  for (size_t i = 0; i < FERRY_COUNT(amd_units); i++)
    if (ferry_after_prefix(arch->processor, amd_units[i].processors))
      return &amd_units[i];
  return NULL;
}

static uint32_t waves_on_simd(const struct amd_unit *unit,
                              const struct ferry_native_kernel *native) {
  enum { SCALAR_REGISTERS = 800 };
  uint32_t registers = ferry_round_up(FERRY_MAX(native->info.registers, 1), unit->register_step);
  uint32_t waves = FERRY_MIN(unit->waves, unit->registers / registers);
  /* From gfx10 on, each wave has scalar registers of its own. */
  if (ferry_after_prefix(native->device.arch.processor, "gfx9") && native->scalar_registers)
    waves = FERRY_MIN(waves, SCALAR_REGISTERS / native->scalar_registers);
  return waves;
}

static uint32_t amd_blocks(const struct amd_unit *unit, const struct ferry_native_kernel *native,
                           uint32_t block_waves, size_t dynamic_shared_bytes) {
  uint32_t blocks = SIMDS * waves_on_simd(unit, native) / block_waves;
  if (block_waves > 1)
    blocks = FERRY_MIN(blocks, unit->barriers);
  size_t shared = ferry_round_up(native->info.shared_bytes + dynamic_shared_bytes, SHARED_STEP);
  return shared ? FERRY_MIN(blocks, ((size_t)unit->shared_kib << 10) / shared) : blocks;
}

struct occupancy ferry_profile_occupancy(const struct kernel_profile *kernel,
                                         const struct ferry_native_kernel *native) {
  struct occupancy occupancy = {.native = native};
  if (!native || !kernel->block_threads)
    return occupancy;
  uint32_t warp_size = native->info.warp_size;
  uint32_t block_warps = (kernel->block_threads + warp_size - 1) / warp_size;
  const struct amd_unit *unit = amd_unit_of(&native->device.arch);
  if (unit) {
    occupancy.blocks = amd_blocks(unit, native, block_warps, kernel->dynamic_shared_bytes);
    occupancy.most_warps = SIMDS * unit->waves;
  } else if (native->occupancy) {
    occupancy.blocks = native->occupancy(&native->device, &native->info, kernel->block_threads,
                                         kernel->dynamic_shared_bytes);
    occupancy.most_warps = native->device.unit_threads / warp_size;
  }
  occupancy.warps = occupancy.blocks * block_warps;
  return occupancy;
}
