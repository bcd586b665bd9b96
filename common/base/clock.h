/* Time, for programs to read and hand down. Core code takes it as an argument. */
#pragma once

#include <stdint.h>

/* Monotonic, from an arbitrary start. */
double clock_seconds(void);
uint64_t clock_ms(void);

/* Since 1970, for the record only. */
int64_t clock_wall_ms(void);

/* How long the calling thread has run, which other load on the machine does not lengthen. */
double clock_cpu_seconds(void);

/* A signal may end it early. */
void clock_sleep_ms(int duration_ms);
