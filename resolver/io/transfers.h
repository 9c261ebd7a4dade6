/* One thread drives every libcurl transfer, so that they share HTTP/2 connections. */
#pragma once

#include <curl/curl.h>

#include "base/error.h"

/* Loads and starts nothing yet. Lasts as long as the arena. */
struct transfers *transfers_new(struct arena *arena);
/* Must have succeeded before any handle is made. */
bool transfers_start(struct transfers *transfers, struct error *err);
/* Waits for the transfer's end. Its callbacks run on the driving thread. */
CURLcode transfers_perform(struct transfers *transfers, CURL *easy);
/* Ends present and later transfers with CURLE_ABORTED_BY_CALLBACK, and cuts pauses short. */
void transfers_cancel(struct transfers *transfers);
void transfers_pause(struct transfers *transfers, uint64_t milliseconds);
