/* A line of flags, a keys file up to an empty line, and then the bytes of one connection to a real
 * server with those origins, hosts and keys: paths, queries, headers, framing and gzip. */
#include "server/http/server.h"
#include "server/process/flags.h"
#include "support/serve.h"

#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MAX_FLAGS = 32, MAX_BODY = 2000, REPLY_MILLISECONDS = 2 };

static const struct sockaddr_un ADDRESS = {AF_UNIX, "socket"};
static struct settings settings;
static struct keys keys;
static int keys_file;
static struct service service;

static struct server *start_server(struct memory_budget *budget)
{
    static char keys_path[32];
    static struct job_changes changes = {.lock = PTHREAD_MUTEX_INITIALIZER};
    keys_file = memfd_create("keys", 0);
    (void)snprintf(keys_path, sizeof keys_path, "/proc/self/fd/%d", keys_file);
    keys_init(&keys, keys_path, &(struct failure){0});
    const struct listener listener = {.socket = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0)};
    REQUIRE(bind(listener.socket, (const struct sockaddr *)&ADDRESS, sizeof ADDRESS) == 0);
    REQUIRE(listen(listener.socket, 1) == 0);
    service = *shared_service(budget);
    service.max_body = MAX_BODY;
    const struct server_options options = {
        .connections = 8,
        .transfer_seconds = 60,
        .logs_requests = true,
        .keys = &keys,
        .sites = {.origins = settings.cors_origins, .hosts = settings.allowed_hosts}};
    return server_start(&listener, &service, &changes, options);
}

static bool read_flags(char *line)
{
    char *words[MAX_FLAGS] = {"convexd"};
    int count = 1;
    while (line && count < MAX_FLAGS)
        words[count++] = strsep(&line, " ");
    const struct site_policy sites = {.origins = settings.cors_origins,
                                      .hosts = settings.allowed_hosts};
    struct failure failure = {0};
    return flags_parse(count, words, &settings, &failure) == ERR_NONE &&
           sites_check_policy(&sites, &failure) == ERR_NONE;
}

static bool read_keys(const char *text, size_t size)
{
    REQUIRE(ftruncate(keys_file, 0) == 0 && pwrite(keys_file, text, size, 0) == (ssize_t)size);
    return keys_reload(&keys, &(struct failure){0}) == ERR_NONE;
}

/* After a moment for the reply, closing the sending half ends an incomplete or long request. */
static void converse(struct server *server, const char *request, size_t size)
{
    static const char INTERNAL_ERROR[] = "HTTP/1.1 500";
    struct pollfd peer = {.fd = socket(AF_UNIX, SOCK_STREAM, 0), .events = POLLIN};
    REQUIRE(connect(peer.fd, (const struct sockaddr *)&ADDRESS, sizeof ADDRESS) == 0);
    send(peer.fd, request, size, MSG_NOSIGNAL);
    poll(&peer, 1, REPLY_MILLISECONDS);
    shutdown(peer.fd, SHUT_WR);
    for (ssize_t count = 1; count > 0;) {
        char reply[1 << 16];
        while (poll(&peer, 1, SERVER_TICK_MILLISECONDS) <= 0)
            server_tick(server);
        count = recv(peer.fd, reply, sizeof reply, 0);
        REQUIRE(count < (ssize_t)sizeof INTERNAL_ERROR ||
                memcmp(reply, INTERNAL_ERROR, strlen(INTERNAL_ERROR)) != 0);
    }
    close(peer.fd);
}

void fuzz_one(char *input, size_t size, struct memory_budget *budget)
{
    static struct server *server;
    if (!server)
        server = start_server(budget);
    REQUIRE(server);
    const char *end = input + size;
    char *rest = input;
    if (!read_flags(strsep(&rest, "\n")) || !rest)
        return;
    const char *gap = memmem(rest, end - rest, "\n\n", 2);
    if (gap && read_keys(rest, gap - rest))
        converse(server, gap + 2, end - (gap + 2));
    while (server_tick(server) || budget->used > 0)
        cache_shed(service.cache); /* what is never given back shows as a hang */
}
