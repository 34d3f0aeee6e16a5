/* Collects a body. While there is no memory for it, the connection is not read, and TCP holds the
 * client back. */
#pragma once

#include "server/endpoints/gate.h"
#include "server/http/watch.h"

#include <microhttpd.h>

struct upload {
    struct MHD_Connection *connection;
    struct watched *watched;
    struct share *share;
    struct buffer *body;
    size_t declared; /* 0 if it comes in chunks */
    bool parked;
};

/* Keeps all the bytes, or sets *count to 0 and suspends the connection until they may fit. */
enum error_code upload_keep(struct upload *upload, const char *bytes, size_t *count,
                            struct failure *failure);

/* Call after the last byte. A small body that inflates to a large one takes its turn now, and may
 * be parked for it; then call again. */
enum error_code upload_end(struct upload *upload, bool compressed, struct failure *failure);
