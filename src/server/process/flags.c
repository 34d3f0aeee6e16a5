#include "server/process/flags.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define MEBIBYTE ((size_t)1 << 20)

/* A list grows each time its flag is given. An action has no variable. */
enum flag_kind { TEXT, LIST, COUNT, SIZE, SWITCH, ACTION };

struct flag {
    const char *name;
    enum flag_kind kind;
    size_t offset;
    const char *initial;
    const char *help;
    size_t least, most;
};

#define AT(member) offsetof(struct settings, member)

static const struct flag FLAGS[] = {
    {"host", TEXT, AT(host), .initial = "127.0.0.1", "address to listen on"},
    {"port", COUNT, AT(port), .initial = "8080", "port to listen on; 0 picks a free one", 0, 65535},
    {"threads", COUNT, AT(threads),
     .help = "cores for solving (default: what affinity and the cgroup allow)", 1, MAX_THREADS},
    {"queue", COUNT, AT(queue), .initial = "256", "requests that may wait for a core", 0, 100000},
    /* Up to this size, no array in a body can have more entries than an int counts. */
    {"max-body", SIZE, AT(max_body), .initial = "512M", "largest request body", 1, 4096 * MEBIBYTE},
    {"memory-limit", SIZE, AT(memory_limit),
     .help = "memory for requests and cached models (default: 3/4 of what is allowed)", MEBIBYTE,
     (size_t)1 << 50},
    {"memory-wait", COUNT, AT(memory_wait), .initial = "300",
     "seconds for which a request may wait for memory", 0, 86400},
    {"time-limit", COUNT, AT(time_limit), .initial = "300",
     "seconds of solving for a request that sets no limit", 1, 3000000000},
    {"max-time-limit", COUNT, AT(max_time_limit), .initial = "86400",
     "seconds of solving that no request gets beyond", 1, 3000000000},
    {"transfer-timeout", COUNT, AT(transfer_timeout), .initial = "300",
     "seconds for sending a whole body, or reading a whole reply", 1, 86400},
    {"max-connections", COUNT, AT(max_connections),
     .help = "open connections (default: 1024 more than three times --queue, if memory allows)", 1,
     1000000},
    {"data-dir", TEXT, AT(data_dir), .initial = "convexd-data",
     "directory of the stored models and jobs"},
    {"database", TEXT, AT(database),
     .help = "a postgresql:// URL, to share them between replicas instead"},
    {"model-quota", SIZE, AT(model_quota),
     .help = "space for all stored models (default: no limit)", 1, (size_t)1 << 60},
    {"job-queue", COUNT, AT(job_queue), .initial = "10000",
     "jobs that each caller may have waiting", 1, 1000000},
    {"job-retention", COUNT, AT(job_retention), .initial = "604800",
     "seconds for which a finished job is kept", 1, 3000000000},
    {"job-lease", COUNT, AT(job_lease), .initial = "30",
     "seconds of silence after which a replica loses its jobs", 2, 86400},
    {"api-keys-file", TEXT, AT(api_keys_file),
     .help = "callers need a key from this file of name:key lines; SIGHUP reads it again"},
    {"no-auth", SWITCH, AT(no_auth),
     .help = "allow a --host beyond loopback without keys: a gateway guards it"},
    {"cors-origin", LIST, AT(cors_origins), .help = "origins whose web pages may call, or *"},
    {"allowed-host", LIST, AT(allowed_hosts),
     .help = "names by which it may be called, beside localhost and addresses"},
    {"drain-delay", COUNT, AT(drain_delay), .initial = "0",
     "seconds after SIGTERM for which it still takes requests", 0, 3600},
    {"drain-timeout", COUNT, AT(drain_timeout), .initial = "5",
     "seconds that requests under way then get to finish", 0, 86400},
    {"no-request-log", SWITCH, AT(no_request_log),
     .help = "leave out the log's line for each request"},
    {"help", ACTION, AT(help), .help = "print this text"},
    {"version", ACTION, AT(version), .help = "print the version"},
    {0},
};

static bool takes_value(const struct flag *flag)
{
    return flag->kind != SWITCH && flag->kind != ACTION;
}

static bool parse_amount(const struct flag *flag, const char *text, size_t *amount)
{
    static const char UNITS[] = "KMGT";
    char *rest = NULL;
    const size_t number = strtoull(text, &rest, 10);
    const char *unit = flag->kind == SIZE && *rest ? strchr(UNITS, toupper(*rest)) : NULL;
    const int shift = unit ? 10 * (int)(unit - UNITS + 1) : 0;
    *amount = number << shift;
    return isdigit((unsigned char)*text) && rest[unit ? 1 : 0] == '\0' &&
           number <= flag->most >> shift && *amount >= flag->least;
}

static enum error_code append(char *list, const char *source, const char *text,
                              struct failure *failure)
{
    const size_t used = strlen(list), room = FLAG_LIST_SIZE - used;
    if ((size_t)snprintf(list + used, room, "%s,", text) < room)
        return ERR_NONE;
    return failure_set(failure, FAILURE_WRONG, "", "%s takes at most %d characters in all.", source,
                       FLAG_LIST_SIZE - 2);
}

/* source is the flag or the variable, as the user wrote it. */
static enum error_code assign(const struct flag *flag, const char *source, const char *text,
                              struct settings *settings, struct failure *failure)
{
    void *member = (char *)settings + flag->offset;
    if (!*text && (flag->kind == TEXT || flag->kind == LIST))
        return failure_set(failure, FAILURE_WRONG, "", "%s needs a value.", source);
    if (flag->kind == LIST)
        return append(member, source, text, failure);
    if (flag->kind == TEXT) {
        *(const char **)member = text;
        return ERR_NONE;
    }
    if (takes_value(flag)) {
        if (parse_amount(flag, text, member))
            return ERR_NONE;
        return failure_set(
            failure, FAILURE_WRONG, "", "%s must be %s from %zu to %zu, not \"%s\".", source,
            flag->kind == SIZE ? "a size such as 256M or 4G, in bytes" : "a whole number",
            flag->least, flag->most, text);
    }
    *(bool *)member = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
    if (*(bool *)member || strcmp(text, "false") == 0 || strcmp(text, "0") == 0)
        return ERR_NONE;
    return failure_set(failure, FAILURE_WRONG, "", "%s must be true or false, not \"%s\".", source,
                       text);
}

static enum error_code assign_from_environment(const struct flag *flag, struct settings *settings,
                                               struct failure *failure)
{
    char variable[64];
    (void)snprintf(variable, sizeof variable, "CONVEXD_%s", flag->name);
    for (char *at = variable; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper(*at));
    const char *text = flag->kind == ACTION ? NULL : getenv(variable);
    if (!text || !*text)
        text = flag->initial;
    return text ? assign(flag, variable, text, settings, failure) : ERR_NONE;
}

static const struct flag *find(const char *written)
{
    for (const struct flag *flag = FLAGS; flag->name; flag++)
        if (strncmp(written, "--", 2) == 0 && strcmp(written + 2, flag->name) == 0)
            return flag;
    return NULL;
}

enum error_code flags_parse(int argc, char *const *argv, struct settings *settings,
                            struct failure *failure)
{
    bool given[sizeof FLAGS / sizeof *FLAGS] = {false};
    *settings = (struct settings){0};
    for (const struct flag *flag = FLAGS; flag->name; flag++)
        TRY(assign_from_environment(flag, settings, failure));
    for (int k = 1; k < argc; k++) {
        char written[64];
        (void)snprintf(written, sizeof written, "%.*s", (int)strcspn(argv[k], "="), argv[k]);
        const struct flag *flag = find(written);
        if (!flag) /* quoted only up to a colon, since a stray URL may hold a password */
            return failure_set(failure, FAILURE_WRONG, "",
                               "Unknown flag %.*s. --help lists the flags.",
                               (int)strcspn(written, ":"), written);
        const char *equals = strchr(argv[k], '=');
        const char *text = equals ? equals + 1 : "true";
        if (!equals && takes_value(flag))
            text = k + 1 < argc && strncmp(argv[k + 1], "--", 2) != 0 ? argv[++k] : "";
        if (flag->kind == LIST && !given[flag - FLAGS])
            *((char *)settings + flag->offset) = '\0'; /* the flag replaces the variable */
        given[flag - FLAGS] = true;
        TRY(assign(flag, written, text, settings, failure));
    }
    return ERR_NONE;
}

void flags_print_help(FILE *out)
{
    static const char *const VALUES[] = {"TEXT", "LIST", "N", "SIZE", "", ""};
    (void)fputs(
        "Usage: convexd [FLAGS]\nSolves convex problems that are posted to it as JSON or CSV.\n\n",
        out);
    for (const struct flag *flag = FLAGS; flag->name; flag++) {
        (void)fprintf(out, "  --%s %-*s %s", flag->name, 20 - (int)strlen(flag->name),
                      VALUES[flag->kind], flag->help);
        (void)fprintf(out, flag->initial ? " (default: %s)\n" : "\n", flag->initial);
    }
    (void)fputs(
        "\nA SIZE is in bytes, or ends in K, M, G or T. A LIST has commas, or repeats its flag.\n"
        "Each setting is also a variable: --data-dir is CONVEXD_DATA_DIR. The flag wins.\n",
        out);
}
