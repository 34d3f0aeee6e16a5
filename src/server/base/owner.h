/* An owner is the name beside an API key. It sees only what it has stored, and takes turns with the
 * others. Without keys there is one owner, whose name is empty. */
#pragma once

enum { OWNER_SIZE = 65 }; /* with the NUL */

#define NO_OWNER ""

/* How the keys file writes NO_OWNER. */
#define ANONYMOUS "anonymous"
