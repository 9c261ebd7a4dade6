#pragma once

#include "diagnose/diagnose.h"
#include "report.h"

bool findings_report(struct findings faults, struct findings risks, struct arena *arena, struct error *err);
void findings_tree(struct tree *root, struct arena *arena, const char *key, struct findings findings);

/* Prints the faults as results, and the rest as messages. */
bool diagnosis_report(const struct diagnosis *diagnosis, struct arena *arena, struct error *err);
/* Adds the members of `--json` to a map. */
void diagnosis_tree(struct tree *root, struct arena *arena, const struct diagnosis *diagnosis);
