/* What a source tree says about itself, without running any of it. */
#pragma once

#include "base/tree.h"
#include "io/source.h"
#include "sdist/sdist.h"

enum survey_file { SURVEY_PKG_INFO, SURVEY_PYPROJECT, SURVEY_SETUP_PY, SURVEY_SETUP_CFG, SURVEY_FILES };

extern const struct str survey_names[SURVEY_FILES];

struct survey {
	struct str files[SURVEY_FILES]; /* `data` is NULL for an absent one */
	struct tree *pyproject;
	/* The rest is known only of an archive. */
	bool is_archive;
	struct str top;          /* the one folder that holds everything, if there is one */
	bool has_payload;        /* anything to install, beside build scripts and notes */
	bool has_egg_info;       /* of this project, as the publisher's setuptools wrote it */
	struct str requires_txt; /* from there */
};

bool survey_folder(struct survey *out, struct arena *arena, struct str folder, struct error *err);
bool survey_archive(struct survey *out, struct arena *arena, struct source *source, struct str subdirectory,
		    struct error *err);
/* Writes the archive's files under `folder`, which must be new. Links that lead outside are left out. */
bool survey_extract(struct source *source, struct str folder, struct error *err);

/* Fills in all that the files settle. `*is_settled` tells whether that includes the metadata. */
bool survey_judge(struct sdist *out, bool *is_settled, struct arena *arena, struct survey *survey,
		  struct strs providers, struct error *err);
/* The requirements of the publisher's own build, which may have been for another machine. */
bool survey_recorded(struct metadata *out, struct arena *arena, const struct survey *survey);
