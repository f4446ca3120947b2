/* Asking about, and waiting for, an OpenCL event. */
#ifndef UPEND_DEVICE_EVENT_H
#define UPEND_DEVICE_EVENT_H
#include "device/opencl.h"

/* Above CL_COMPLETE while the command is pending; below it, an error code. */
cl_int event_status(cl_event event);

/* How long a finished command ran on the device's clock; 0 if the driver does not say. */
uint64_t event_nanoseconds(cl_event event);

/* Sleeps until a flushed command completes or fails. GPU drivers' own waits spin a core. */
void event_sleep(cl_event event);

#endif
