/* The main thread's life, from the first request to the end of the drain. */
#pragma once

#include "server/http/server.h"
#include "server/process/flags.h"

struct daemon {
    /* Opened before it serves, and closed after: */
    const struct settings *settings;
    struct keys keys;
    struct listener listener;
    struct database *database;

    /* daemon_serve()'s own: */
    struct server *server;
    atomic_bool stopping;
};

struct site_policy site_policy_of(const struct settings *settings, bool loopback);

/* Returns once a signal has stopped it. */
enum error_code daemon_serve(struct daemon *daemon, struct failure *failure);
