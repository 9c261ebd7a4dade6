/*
 * Fetches what the solver will probably ask for, on other threads, by following each requirement
 * to its best release. This changes how long a run takes and never its answer.
 */
#pragma once

#include "resolve/pypi.h"

/* Does nothing until `ahead_start`. It stops, and cancels `http`, when the arena is released. */
void ahead_prepare(struct pypi *pypi, struct http *http);
/* Starts from the roots and the preferred pins. Safe from any thread, and to repeat. */
void ahead_start(struct pypi *pypi);
/* Follows the requirements of a described distribution, if fetching has started. */
void ahead_follow(struct pypi *pypi, const struct distribution *distribution, struct name extra);
/* These two do nothing unless it costs little: fetch the metadata, and read what a described wheel links. */
void ahead_describe(struct pypi *pypi, struct distribution *distribution);
void ahead_read(struct pypi *pypi, struct distribution *distribution);
