/* Everything that is printed. Outside text is made harmless on its way to a terminal. */
#pragma once

#include "base/tree.h"
#include "options.h"

/* Sets how much is said, and gives the observer that shows progress until `report_finish`. */
const struct observer *report_start(const struct arguments *arguments);
/* Removes the progress line. Call it before the HTTP client is released. */
void report_finish(void);
struct http_totals report_traffic(void);

enum tone { TONE_PLAIN, TONE_NOTE, TONE_HINT, TONE_WARNING, TONE_ERROR, TONE_DETAIL };

/* One message on standard error. `--quiet` keeps errors and their details. */
PRINTF(2, 3) void report(enum tone tone, const char *format, ...);
void report_each(enum tone tone, struct strs lines);
/* Results, on standard output. */
bool report_output(struct str text, struct error *err);
bool report_json(const struct tree *tree, struct error *err);
