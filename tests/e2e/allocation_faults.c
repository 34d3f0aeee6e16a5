/* Preloaded into the daemon by test_allocation.py, so that malloc() fails on demand, in the
 * libraries too. The two processes share a struct plan through the file ALLOCATION_PLAN. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct plan {
    atomic_long failing; /* the number of the allocation that fails, from 1; 0 for none */
    atomic_long lasting; /* so do all later ones, but only the daemon's own code is counted */
    atomic_long seen;
};

static struct plan *plan;
static struct dl_find_object program;
static _Thread_local bool spared;

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv("ALLOCATION_PLAN");
    const int file = path ? open(path, O_RDWR) : -1;
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands addresses over as integers */
    if (plan == MAP_FAILED || _dl_find_object((void *)getauxval(AT_ENTRY), &program) != 0)
        abort();
    close(file);
}

static bool fails(const void *caller)
{
    const long failing = plan ? plan->failing : 0;
    const bool own = caller >= program.dlfo_map_start && caller < program.dlfo_map_end;
    if (!failing || spared || (plan->lasting && !own))
        return false;
    const long number = ++plan->seen;
    if (number < failing || (number > failing && !plan->lasting))
        return false;
    errno = ENOMEM;
    return true;
}

#define CALLER __builtin_return_address(0)

void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        next = dlsym(RTLD_NEXT, "malloc");
    return fails(CALLER) ? NULL : next(size);
}

/* libmicrohttpd's array for poll() is spared. It belongs to no request, and when it is refused the
 * library forgets a connection that was just resumed until the idle time-out. */
void *calloc(size_t nmemb, size_t size)
{
    static void *(*next)(size_t, size_t);
    if (!next)
        next = dlsym(RTLD_NEXT, "calloc");
    return size != sizeof(struct pollfd) && fails(CALLER) ? NULL : next(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    static void *(*next)(void *, size_t);
    if (!next)
        next = dlsym(RTLD_NEXT, "realloc");
    return fails(CALLER) ? NULL : next(ptr, size);
}

/* AddressSanitizer calls this as a thread starts, and aborts if it fails. */
int pthread_getattr_np(pthread_t th, pthread_attr_t *attr)
{
    spared = true;
    int (*next)(pthread_t, pthread_attr_t *) = dlsym(RTLD_NEXT, "pthread_getattr_np");
    const int result = next(th, attr);
    spared = false;
    return result;
}
