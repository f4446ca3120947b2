/* The check that a device passes before it is trusted with a job. */
#ifndef UPEND_DEVICE_KNOWN_ANSWER_H
#define UPEND_DEVICE_KNOWN_ANSWER_H
#include "device/device.h"

/* Runs every kernel, on a batch so small that it costs next to nothing. */
UPEND_MUST_CHECK enum upend_status known_answer_check(struct device *device, struct upend_error *err);

#endif
