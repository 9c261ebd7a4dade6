#include "resolve/survey.h"

#include "base/path.h"
#include "base/url.h"
#include "catalog/reading.h"
#include "input/inputs.h"
#include "input/secrets.h"
#include "input/settings.h"
#include "io/file.h"
#include "python/filename.h"
#include "resolve/session.h"

enum { WIDTH = 8 };

struct survey {
	struct session session;
	const struct survey_request *request;
	bool for_any_python;
	struct links wheels;
	struct catalog_writer *writer;
};

static bool suits_target(const struct survey *survey, const struct link *link, struct name project)
{
	const struct tags *tags = &survey->session.target.tags;
	int64_t cutoff = survey->session.exclude_newer;
	struct filename filename;
	struct str platforms, platform;
	if (!filename_parse(&filename, link->filename, project) || !filename.is_wheel ||
	    (cutoff && link->uploaded >= cutoff))
		return false;
	str_cut_last(NULL, &platforms, filename.tags, '-');
	while (str_split(&platform, &platforms, '.'))
		if (strs_contain(tags->platforms, platform))
			return survey->for_any_python || tags_rank(tags, filename.tags) >= 0;
	return false;
}

static bool add_releases(struct survey *survey, const struct requirement *requirement, struct error *err)
{
	struct arena *arena = survey->session.arena;
	struct project *project = index_project(survey->session.index, requirement->name);
	struct links files = { 0 };
	size_t before = survey->wheels.count;
	if (!index_list(survey->session.index, project, err))
		return false;
	struct bits releases = project_match(project, arena, requirement->specifier);
	if (!name_choice_has(&survey->session.settings.all_releases, requirement->name) &&
	    !specifier_pin(requirement->specifier))
		bits_subtract(releases, project->prereleases);
	bits_each (release, releases)
		if (!index_files(&files, arena, project, release, err))
			return false;
	vec_each (file, files)
		if (suits_target(survey, file, requirement->name))
			vec_push(arena, &survey->wheels, *file);
	return survey->wheels.count > before ||
	       error_set(err, "the index has no wheel of `%.*s` for this platform",
			 STR_ARG(requirement_format(arena, requirement)));
}

static bool add_wish(struct survey *survey, const struct requirement *requirement, struct error *err)
{
	struct arena *arena = survey->session.arena;
	if (!requirement->url.size)
		return add_releases(survey, requirement, err);
	struct link link = link_from_url(arena, http_adopt(survey->session.http, arena, requirement->url));
	struct filename filename;
	vec_push(arena, &survey->wheels, link);
	return (filename_parse(&filename, link.filename, (struct name){ 0 }) && filename.is_wheel) ||
	       error_set(err, "`%.*s` is not a wheel", STR_ARG(url_public(arena, link.url)));
}

static bool add_item(struct survey *survey, struct str item, struct error *err)
{
	struct arena *arena = survey->session.arena;
	struct links files = { 0 };
	if (!str_contains(item, STR("/")) || !file_is_folder(item))
		return input_read_argument(&survey->session.wishes.requirements, arena, item, err);
	if (!links_from_folder(&files, arena, path_absolute(arena, item), err))
		return false;
	vec_each (file, files) {
		link_complete(file, arena);
		if (str_ends_with(file->filename, STR(".whl")))
			vec_push(arena, &survey->wheels, *file);
	}
	return true;
}

static bool read_wheel(void *self, size_t index, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct survey *survey = self;
	const struct link *link = &survey->wheels.items[index];
	const struct observer *observer = survey->session.options->observer;
	struct reading_request request = {
		.http = survey->session.http,
		.cache = &survey->session.cache,
		.url = link->url,
		.sha256 = link->sha256,
		.families = survey->request->families,
		.with_usage = survey->request->with_usage,
	};
	struct catalog_wheel wheel = { .filename = link->filename };
	observer->working(observer->self, request.http, "reading", link->filename);
	return (catalog_read_wheel(&wheel, &scratch, &request, err) ||
		error_wrap(err, "cannot read `%.*s`", STR_ARG(link->filename))) &&
	       catalog_writer_add(survey->writer, &wheel, err);
}

static bool read_all(struct str *catalog, struct survey *survey, struct error *err)
{
	struct session *session = &survey->session;
	if (!session_start(session, err) || !session_read(session, err))
		return false;
	vec_each (item, survey->request->items)
		if (!add_item(survey, *item, err))
			return false;
	vec_each (wish, session->wishes.requirements)
		if (!add_wish(survey, &wish->requirement, err))
			return false;
	size_t count = survey->wheels.count;
	if (!count)
		return error_set(err, "no wheels were named, or found in those folders");
	survey->writer = catalog_writer_new(session->arena, count);
	return tasks_each(count, WIDTH, read_wheel, survey, err) &&
	       catalog_writer_finish(catalog, survey->writer, err);
}

bool abilock_survey(struct str *catalog, size_t *wheel_count, struct arena *arena,
		    const struct abilock_options *given, const struct survey_request *request,
		    struct error *err)
{
	struct abilock_options *options = arena_new(arena, struct abilock_options);
	struct survey *survey = arena_new(arena, struct survey);
	struct session *session = &survey->session;
	*options = *given;
	*survey = (struct survey){
		.session = { arena, options, abilock_cache(arena, options) },
		.request = request,
		.for_any_python = !options->target.python.size && !options->target.version.size,
	};
	/* Any version will do to find the platform's tags without an interpreter. */
	if (survey->for_any_python)
		options->target.version = STR("3.12");
	options->cuda = STR("none");
	bool is_done = read_all(catalog, survey, err) || secrets_hide_error(&session->wishes, err);
	*wheel_count = survey->wheels.count;
	return is_done;
}
