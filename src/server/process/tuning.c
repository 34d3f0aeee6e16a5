#include "server/process/tuning.h"

#include "core/linalg/blas.h"

#include <malloc.h>
#include <sys/resource.h>

/* OpenBLAS exports this and calls it before a fork, but no public header declares it. */
int blas_thread_shutdown_(void);

bool tune_blas(void)
{
    if (!blas_setup())
        return false;
    /* The library starts its pool when it is loaded. Left alone, those threads would spin for a
     * while, and would take signals that are meant for the main thread. */
    blas_thread_shutdown_();
    return true;
}

void tune_allocator(size_t memory_limit)
{
    enum { LARGEST_KEPT_BLOCK = 32 << 20 }; /* glibc's maximum */
    enum { MOST_KEPT = 256 << 20 };
    const size_t share = memory_limit / 8;
    const int kept = share < MOST_KEPT ? (int)share : MOST_KEPT;
    /* One heap, so that what a worker frees serves any other, and the bound holds for all. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, kept < LARGEST_KEPT_BLOCK ? kept : LARGEST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, kept);
}

void release_spare_memory(void)
{
    malloc_trim(0);
}

size_t raise_file_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    const bool raised =
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0;
    return raised ? files.rlim_max : files.rlim_cur;
}
