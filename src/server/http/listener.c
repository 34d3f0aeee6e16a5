#include "server/http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HOST_SIZE = 80, PORT_SIZE = 8 };

static bool bind_and_listen(int fd, const struct addrinfo *address)
{
    const int on = 1;
    /* Accepted sockets inherit TCP_NODELAY; without it a short exchange can stall for 40 ms. */
    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
           bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0;
}

/* Writes an address as a Host header would have it. */
static void print_authority(const struct addrinfo *address, char *out, size_t size)
{
    char host[HOST_SIZE] = "";
    char port[PORT_SIZE] = "";
    getnameinfo(address->ai_addr, address->ai_addrlen, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    (void)snprintf(out, size, address->ai_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    const in_addr_t four = ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr);
    return four >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static enum error_code open_at(struct addrinfo *address, bool exposed, struct listener *listener,
                               struct failure *failure)
{
    char authority[HOST_SIZE + PORT_SIZE + 4];
    print_authority(address, authority, sizeof authority);
    listener->loopback = is_loopback(address->ai_addr);
    if (!listener->loopback && !exposed)
        return failure_set(
            failure, FAILURE_FORBIDDEN, "",
            "%s is open to other machines, and no keys are set. Pass --api-keys-file, or "
            "--no-auth if a gateway in front checks who calls.",
            authority);
    listener->socket = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener->socket < 0 || !bind_and_listen(listener->socket, address)) {
        failure_set(failure, FAILURE_UNAVAILABLE, "",
                    "Cannot listen on %s: %s. Choose another --port or --host.", authority,
                    strerror(errno));
        close(listener->socket);
        return ERR_INVALID;
    }
    getsockname(listener->socket, address->ai_addr, &address->ai_addrlen);
    print_authority(address, authority, sizeof authority);
    (void)snprintf(listener->url, sizeof listener->url, "http://%s", authority);
    return ERR_NONE;
}

enum error_code listener_open(const char *host, int port, bool exposed, struct listener *listener,
                              struct failure *failure)
{
    char service[PORT_SIZE];
    (void)snprintf(service, sizeof service, "%d", port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses = NULL;
    const int result = getaddrinfo(host, service, &hints, &addresses);
    if (result != 0)
        return failure_set(failure, FAILURE_WRONG, "", "Cannot resolve --host %s: %s.", host,
                           gai_strerror(result));
    const enum error_code code = open_at(addresses, exposed, listener, failure);
    freeaddrinfo(addresses);
    return code;
}
