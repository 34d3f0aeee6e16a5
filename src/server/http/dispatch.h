/* Runs a request whose body is complete, in its endpoint's lane. */
#pragma once

#include "server/http/exchange_state.h"

/* True if a worker has it, and will resume the connection. Otherwise the reply is due now. */
bool dispatch(struct exchange *exchange);
