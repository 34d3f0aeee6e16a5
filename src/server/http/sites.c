#include "server/http/sites.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { NAME_SIZE = 300 }; /* holds any DNS name with a scheme and a port */

/* Copies the entry at *list and moves past it. False after the last. */
static bool next_entry(const char **list, char entry[NAME_SIZE])
{
    *list += strspn(*list, ", ");
    const size_t length = strcspn(*list, ", ");
    (void)snprintf(entry, NAME_SIZE, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

/* optional_port, such as ":80" or "", may follow the name. */
static bool is_written_as(const char *name, const char *optional_port, const char *text)
{
    const size_t length = strlen(name);
    return strncasecmp(text, name, length) == 0 &&
           (!text[length] || strcmp(text + length, optional_port) == 0);
}

static bool is_listed(const char *list, const char *name, const char *optional_port)
{
    for (char entry[NAME_SIZE]; next_entry(&list, entry);)
        if (strcmp(entry, "*") == 0 || is_written_as(name, optional_port, entry))
            return true;
    return false;
}

/* Browsers leave it out of an origin. */
static const char *implied_port(const char *origin)
{
    return strncasecmp(origin, "https:", strlen("https:")) == 0 ? ":443" : ":80";
}

/* What follows an origin's scheme, or NULL. */
static const char *authority_of(const char *origin)
{
    const char *separator = strstr(origin, "://");
    return separator && separator > origin ? separator + strlen("://") : NULL;
}

static bool is_origin(const char *text)
{
    return header_is_plain(text, "+.-_:/[]", NAME_SIZE - 1) &&
           header_is_plain(authority_of(text), ".-_:[]", NAME_SIZE);
}

enum error_code sites_check_policy(const struct site_policy *policy, struct failure *failure)
{
    char entry[NAME_SIZE];
    for (const char *list = policy->origins; next_entry(&list, entry);)
        if (strcmp(entry, "*") != 0 && !is_origin(entry))
            return failure_set(failure, FAILURE_WRONG, "",
                               "--cors-origin must be * or an origin such as "
                               "https://app.example:8443, without a path or a last slash, not "
                               "\"%s\".",
                               entry);
    for (const char *list = policy->hosts; next_entry(&list, entry);)
        if (strcmp(entry, "*") != 0 && !header_is_plain(entry, ".-_", NAME_SIZE))
            return failure_set(failure, FAILURE_WRONG, "",
                               "--allowed-host must be * or a name such as solver.example, without "
                               "a scheme or a port, not \"%s\".",
                               entry);
    return ERR_NONE;
}

/* Rebinding takes a name whose DNS a stranger runs, so an address is always safe. */
static bool is_own_host(const struct site_policy *policy, const char *host)
{
    const bool bracketed = *host == '[';
    const char *start = host + bracketed;
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(start, bracketed ? "]" : ":"), start);
    return inet_pton(bracketed ? AF_INET6 : AF_INET, name, &(struct in6_addr){0}) == 1 ||
           strcasecmp(name, "localhost") == 0 || is_listed(policy->hosts, name, "");
}

/* The scheme does not count, since a gateway may have ended TLS. */
static bool origin_is_at(const char *origin, const char *hosts)
{
    const char *authority = authority_of(origin);
    char host[NAME_SIZE];
    return authority && hosts && next_entry(&hosts, host) &&
           is_written_as(authority, implied_port(origin), host);
}

/* A gateway may change Host. No page can forge the other two headers: Sec-Fetch-Site is the
 * browser's, and X-Forwarded-Host would take a preflight, which comes without it. */
static bool is_own_origin(const struct site_policy *policy, const struct headers *headers)
{
    if (origin_is_at(headers->origin, headers->host))
        return true;
    const bool may_have_gateway = !policy->local || *policy->hosts;
    return may_have_gateway &&
           (origin_is_at(headers->origin, headers->forwarded_host) ||
            (headers->fetch_site && strcmp(headers->fetch_site, "same-origin") == 0));
}

bool sites_admit(const struct site_policy *policy, const char *origin)
{
    return origin && (is_origin(origin) || strcmp(origin, "null") == 0) &&
           is_listed(policy->origins, origin, implied_port(origin));
}

enum error_code sites_guard(const struct site_policy *policy, const struct headers *headers,
                            struct failure *failure)
{
    if ((policy->local || *policy->hosts) && headers->host && !is_own_host(policy, headers->host))
        return failure_set(failure, FAILURE_FORBIDDEN, "",
                           "The Host \"%.100s\" is not this daemon's name. Call it as localhost or "
                           "by its address, or list the name in --allowed-host.",
                           headers->host);
    if (headers->origin && !is_own_origin(policy, headers) && !sites_admit(policy, headers->origin))
        return failure_set(failure, FAILURE_FORBIDDEN, "",
                           "Web pages from the Origin \"%.100s\" may not call this daemon. List it "
                           "in --cors-origin, or call from your server.",
                           headers->origin);
    return ERR_NONE;
}
