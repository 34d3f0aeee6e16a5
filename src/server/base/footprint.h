/* The memory of the whole process. */
#pragma once

/* 0 if the system does not say. */
double resident_bytes(void);
