#pragma once

#include "base/error.h"

/* `attributes` alternates lowercase names and decoded values, which may be NULL, up to a NULL name. */
typedef void html_handler(void *self, const char *tag, const char *const *attributes);

/* Reports each start tag, as a browser would read the UTF-8 text. */
bool html_scan(struct str text, html_handler *handler, void *self, struct error *err);
