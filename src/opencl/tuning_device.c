/* An OpenCL device in the terms of the tuning database. */
#include "src/opencl/spaces.h"

#include <stdio.h>
#include <string.h>

static const char *vendor_word(const char *vendor)
{
    static const char *const words[][2] = {
        {"nvidia", "nvidia"}, {"advanced micro", "amd"}, {"amd", "amd"}, {"intel", "intel"},
        {"apple", "apple"},   {"qualcomm", "qualcomm"},  {"arm", "arm"}};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasestr(vendor, words[i][0]))
            return words[i][1];
    return "other";
}

void tuning_device_of(const struct device_facts *facts, struct tuning_device *device)
{
    /* OpenCL does not report registers. These are NVIDIA's and AMD's; a CPU spills to its cache. */
    const bool cpu = !strcmp(facts->type, "cpu");
    *device = (struct tuning_device){
        .work_group_size = facts->work_group_size < 1024 ? (int)facts->work_group_size : 1024,
        .local_bytes = facts->local_bytes < 1 << 20 ? (int)facts->local_bytes : 1 << 20,
        .registers_per_item = cpu ? 1024 : 255,
        .registers_per_group = cpu ? 1 << 20 : 1 << 16,
        .details = facts,
    };
    snprintf(device->name, sizeof device->name, "%s", facts->name);
    snprintf(device->vendor, sizeof device->vendor, "%s", vendor_word(facts->vendor));
    snprintf(device->type, sizeof device->type, "%s", facts->type);
    if (facts->nvidia_capability)
        snprintf(device->architecture, sizeof device->architecture, "sm_%d", facts->nvidia_capability);
}
