#include "server/store/ids.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void id_create(char id[ID_SIZE])
{
    unsigned long long random[2];
    arc4random_buf(random, sizeof random);
    (void)snprintf(id, ID_SIZE, "%016llx%016llx", random[0], random[1]);
}

int64_t microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
