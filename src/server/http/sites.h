/* Keeps web pages of other sites out: by Origin, and by Host against DNS rebinding. */
#pragma once

#include "server/base/failure.h"
#include "server/http/headers.h"

/* Each list has commas between its entries, and may be empty. "*" stands for any. */
struct site_policy {
    const char *origins; /* whose pages may call, beside the daemon's own */
    const char *hosts;   /* the daemon's names, beside localhost and addresses */
    bool local;          /* on loopback without keys, where only these checks protect it */
};

/* Refuses an entry that could never match. */
enum error_code sites_check_policy(const struct site_policy *policy, struct failure *failure);

enum error_code sites_guard(const struct site_policy *policy, const struct headers *headers,
                            struct failure *failure);

/* Whether pages of this origin, which may be NULL, get CORS headers. */
bool sites_admit(const struct site_policy *policy, const char *origin);
