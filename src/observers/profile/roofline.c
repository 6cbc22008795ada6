/* A roofline: the most operations that a GPU can do in a second, against those that a kernel does
 * for each byte that it moves. With no times to go by, each kernel is drawn on the roof. */
#include "observers/profile/report.h"
#include "observers/source.h"
#include "support/alloc.h"

/* From the vendors' data sheets, without tensor units: TFLOP/s and TB/s. */
struct machine {
  const char *name;
  double floats, doubles, bytes;
};
static const struct machine nvidia = {"NVIDIA H100 SXM", 67, 34, 3.35},
                            amd = {"AMD MI300X", 163.4, 81.7, 5.3};

/* Both axes are logarithmic. These are the powers of ten at their ends, and their places in the
 * picture. */
enum { LEAST_X = -2, MOST_X = 3, LEAST_Y = -2, MOST_Y = 3 };
enum {
  LEFT = 56,
  RIGHT = 540,
  TOP = 10,
  BOTTOM = 220,
  WIDTH = 560,
  HEIGHT = 262,
  DRAWN_KERNELS = 20
};

/* These two keep libm out of every program's start. A pixel is no finer than their steps. */
static double power_of_ten(int power) {
  double value = 1;
  for (int i = 0; i < abs(power); i++)
    value *= 10;
  return power < 0 ? 1 / value : value;
}

static double clamp_power(double value, int least, int most) {
  const double hundredth_root_of_ten = 1.023292992280754;
  int steps = 0;
  for (double reached = power_of_ten(least); steps < 100 * (most - least); steps++)
    if ((reached *= hundredth_root_of_ten) > value * 1.01)
      break;
  return least + steps / 100.0;
}

static int x_of(double intensity) {
  return (int)(LEFT + (clamp_power(intensity, LEAST_X, MOST_X) - LEAST_X) / (MOST_X - LEAST_X) *
                          (RIGHT - LEFT));
}

static int y_of(double rate) {
  return (int)(BOTTOM - (clamp_power(rate, LEAST_Y, MOST_Y) - LEAST_Y) / (MOST_Y - LEAST_Y) *
                            (BOTTOM - TOP));
}

static int roof_at(const struct machine *machine, double peak, double intensity) {
  return y_of(FERRY_MIN(peak, FERRY_MAX(intensity, power_of_ten(LEAST_X)) * machine->bytes));
}

static void add_axes(struct ferry_buffer *out) {
  static const char *const labels[] = {"0.01", "0.1", "1", "10", "100", "1000"};
  for (int power = LEAST_X; power <= MOST_X; power++) {
    int x = x_of(power_of_ten(power)), y = y_of(power_of_ten(power));
    const char *label = labels[power - LEAST_X];
    ferry_buffer_printf(out, "<path class=\"grid\" d=\"M%d %dV%dM%d %dH%d\"/>", x, TOP, BOTTOM,
                        LEFT, y, RIGHT);
    ferry_buffer_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>", x,
                        BOTTOM + 16, label);
    ferry_buffer_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", LEFT - 12,
                        y + 4, label);
  }
  ferry_buffer_printf(out,
                      "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">floating-point operations "
                      "for each byte of sectors</text>\n",
                      (LEFT + RIGHT) / 2, HEIGHT - 8);
  ferry_buffer_printf(
      out,
      "<text transform=\"translate(11 %d) rotate(-90)\" text-anchor=\"middle\">TFLOP/s</text>\n",
      (TOP + BOTTOM) / 2);
}

static void add_roof(struct ferry_buffer *out, const struct machine *machine, double peak,
                     const char *type, int label_shift) {
  ferry_buffer_printf(out, "<path class=\"roof %s\" d=\"M%d %dL%d %dH%d\"/>", type, LEFT,
                      roof_at(machine, peak, 0), x_of(peak / machine->bytes), y_of(peak), RIGHT);
  ferry_buffer_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", RIGHT - 4,
                      y_of(peak) + label_shift, type);
}

static void add_kernel(struct ferry_buffer *out, const struct machine *machine,
                       const struct kernel_profile *kernel, size_t number) {
  const uint64_t *of = kernel->total.of;
  uint64_t operations = of[FLOAT_OPERATIONS] + of[DOUBLE_OPERATIONS];
  if (!operations)
    return;
  double peak = of[DOUBLE_OPERATIONS] > of[FLOAT_OPERATIONS] ? machine->doubles : machine->floats;
  uint64_t bytes = FERRY_MAX(of[SECTORS] * kernel->sector_size, 1),
           least_bytes = FERRY_MAX(of[LEAST_SECTORS] * kernel->sector_size, 1);
  double intensity = (double)operations / (double)bytes,
         best = (double)operations / (double)least_bytes;
  int x = x_of(intensity), y = roof_at(machine, peak, intensity);
  ferry_buffer_printf(out, "<a href=\"#k%zu\"><title>", number);
  ferry_html_text(out,
                  ferry_phrase("%s: %s operations for each byte", ferry_short_name(kernel->name),
                               ferry_say_ratio(operations, bytes)));
  ferry_buffer_printf(out, "</title><circle class=\"best\" cx=\"%d\" cy=\"%d\" r=\"4\"/>",
                      x_of(best), roof_at(machine, peak, best));
  ferry_buffer_printf(out, "<circle class=\"dot\" cx=\"%d\" cy=\"%d\" r=\"9\"/>", x, y);
  ferry_buffer_printf(
      out, "<text class=\"label\" x=\"%d\" y=\"%d\" text-anchor=\"middle\">%zu</text></a>\n", x,
      y + 4, number);
}

void ferry_profile_write_roofline(const kernel_list *kernels, struct ferry_buffer *out) {
  const struct machine *machine = kernels->count && kernels->items[0]->is_amd ? &amd : &nvidia;
  ferry_buffer_printf(out,
                      "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"roofline\">\n",
                      WIDTH, HEIGHT);
  add_axes(out);
  add_roof(out, machine, machine->floats, "float", -6);
  add_roof(out, machine, machine->doubles, "double", 14);
  /* The busiest is drawn last, so that nothing hides it. */
  for (size_t i = FERRY_MIN(kernels->count, DRAWN_KERNELS); i--;)
    add_kernel(out, machine, kernels->items[i], i + 1);
  ferry_buffer_printf(out,
                      "</svg><figcaption>The roofline of an %s. Under the slope, memory limits a "
                      "kernel. A ring shows where it "
                      "would be with the least sectors. Caches are not modelled, and they move a "
                      "kernel to the right. Kernels "
                      "without floating-point work are left out.</figcaption></figure>\n",
                      machine->name);
}
