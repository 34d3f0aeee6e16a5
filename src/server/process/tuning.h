/* State that belongs to the whole process. Set it before any thread starts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Leaves OpenBLAS without threads of its own. False if this build of it cannot be shared. */
bool tune_blas(void);

/* Makes malloc keep freed blocks for the next request, which saves faulting their pages in. */
void tune_allocator(size_t memory_limit);

/* Gives kept blocks back to the system. */
void release_spare_memory(void);

/* Allows as many open files as the system does, and returns that number. */
size_t raise_file_limit(void);
