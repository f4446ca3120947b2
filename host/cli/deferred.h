/* Four libraries would take two thirds of the time of a command that reads an index, just to load. So the
 * command defines the functions that libupend calls in them, and the first call loads the real ones.
 * If a function is missing there, the linker has its library loaded at the start, as any other is. */
#ifndef UPEND_CLI_DEFERRED_H
#define UPEND_CLI_DEFERRED_H

/* Loads them now. A job does so first: later, its threads would wait while the OpenCL driver loads. */
void deferred_load_all(void);

#endif
