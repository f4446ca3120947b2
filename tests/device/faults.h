/* What faults.c offers a test that links it instead of preloading it. */
#ifndef UPEND_TESTS_DEVICE_FAULTS_H
#define UPEND_TESTS_DEVICE_FAULTS_H

/* Counts calls from 1 again, for a test that changes UPEND_FAULT as it goes. */
void upend_faults_restart(void);

/* Buffers and events not yet released. A leak checker cannot tell them from the driver's own. */
long upend_faults_live_objects(void);

#endif
