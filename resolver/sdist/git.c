#include "sdist/git.h"

#include "base/path.h"
#include "io/file.h"
#include "io/process.h"

#define KIND "commits-1"

/* git gets a password from this helper, which reads variables, so that it is in no argument or file. */
#define HELPER \
	"!f() { printf 'username=%s\\npassword=%s\\n' \"$ABILOCK_GIT_USER\" \"$ABILOCK_GIT_PASSWORD\"; }; f"

static void add_credentials(struct process_request *step, struct arena *arena, struct url url)
{
	struct str user, password;
	if (!url.credentials.size || !str_starts_with(url.scheme, STR("http")))
		return;
	const char *setting =
		str_format(arena, "credential.%.*s://%.*s.helper=", STR_ARG(url.scheme), STR_ARG(url.host))
			.data;
	/* An empty value turns the user's helpers off, which might store the password. */
	if (str_cut(&user, &password, url.credentials, ':'))
		process_words(arena, &step->arguments, "-c", setting);
	process_words(arena, &step->arguments, "-c", str_format(arena, "%s%s", setting, HELPER).data);
	process_words(
		arena, &step->environment,
		str_format(arena, "ABILOCK_GIT_USER=%.*s", STR_ARG(url_decode(arena, user))).data,
		str_format(arena, "ABILOCK_GIT_PASSWORD=%.*s", STR_ARG(url_decode(arena, password))).data);
}

static bool run(struct str *output, const struct repository *repository, const char *const *words,
		struct error *err)
{
	struct arena *arena = repository->arena;
	struct process_request step = { 0 };
	struct process_result result;
	/* Inside a git hook, these would point it at the user's own repository. */
	process_words(arena, &step.environment, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
		      "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_TERMINAL_PROMPT=0",
		      "GIT_LFS_SKIP_SMUDGE=1");
	process_words(arena, &step.arguments, "git");
	if (repository->folder.size)
		process_words(arena, &step.arguments, "-C", repository->folder.data);
	add_credentials(&step, arena, repository->url);
	process_add_words(arena, &step.arguments, words);
	if (!process_run(&result, arena, &step, err))
		return error_set(err, "`git+` requirements need the `git` program, which cannot be run");
	if (output)
		*output = str_trim(result.output);
	return !result.status ||
	       error_set(err, "`git %s` failed for `%s`:%.*s", words[0], repository->address.data,
			 STR_ARG(process_tail(arena, result.errors)));
}

#define GIT(output, repository, err, ...) run(output, repository, (const char *[]){ __VA_ARGS__, NULL }, err)

static bool is_hex_char(char c)
{
	return char_is_digit(c) || (char_lower(c) >= 'a' && char_lower(c) <= 'f');
}

static bool is_hex(struct str text)
{
	return str_eat_while(&text, is_hex_char).size >= 4 && !text.size;
}

static bool is_commit(struct str text)
{
	return is_hex(text) && (text.size == 40 || text.size == 64);
}

static bool is_host_char(char c)
{
	return name_is_char(c) || c == ':' || c == '[' || c == ']';
}

static bool is_reference_char(char c)
{
	return (unsigned char)c > ' ' && !strchr("~^:?*[\\\x7f", c);
}

/* A package's metadata can name a repository too, so nothing here may read as an option. */
static bool parse(struct repository *out, struct str text, struct error *err)
{
	static const char *const schemes[] = { "https", "http", "ssh", "git", "file" };
	struct arena *arena = out->arena;
	struct url url = url_split(str_skip(text, strlen("git+")));
	struct str path, reference, host = url.host;
	bool is_known = false;
	for (size_t i = 0; i < COUNT_OF(schemes); i++)
		is_known |= str_equal(url.scheme, str_of(schemes[i]));
	if (str_cut_last(&path, &reference, url.path, '@'))
		url.path = path;
	else
		reference = STR("HEAD");
	out->url = url;
	out->address = url_public(arena, url_format(arena, url));
	out->reference = reference = str_copy(arena, url_decode(arena, reference));
	str_eat_while(&host, is_host_char);
	if (!is_known || host.size || str_starts_with(url.host, STR("-")) ||
	    str_starts_with(url_decode(arena, url.credentials), STR("-")))
		return error_invalid(
			err,
			"expected a repository such as `git+https://host/path` or `git+ssh://git@host/path`");
	if (!str_eat_while(&reference, is_reference_char).size || reference.size ||
	    out->reference.data[0] == '-' || out->reference.data[0] == '+')
		return error_invalid(err, "expected a branch, a tag or a commit after `@`");
	return true;
}

static bool is_reachable(const struct repository *repository, struct error *err)
{
	return !http_is_offline(repository->context->http) ||
	       str_equal(repository->url.scheme, STR("file")) ||
	       error_set_kind(err, ERROR_OFFLINE, "`%s@%s` is not in the cache, and the network is off",
			      repository->address.data, repository->reference.data);
}

/* With history and tags, from which a backend may work out the version. */
static bool clone_once(struct repository *repository, struct error *err)
{
	return repository->folder.size ||
	       (is_reachable(repository, err) &&
		folder_temporary(&repository->folder, repository->arena, err) &&
		GIT(NULL, repository, err, "clone", "--quiet", "--no-checkout", "--filter=blob:none",
		    "--origin=origin", "--", repository->address.data, "."));
}

/* A branch comes before a tag, as in pip. `^{}` marks the commit behind an annotated tag. */
static struct str choose_commit(struct arena *arena, struct str listing, struct str reference)
{
	static const char *const forms[][2] = { { "refs/heads/", "" },
						{ "refs/tags/", "^{}" },
						{ "refs/tags/", "" },
						{ "", "^{}" },
						{ "", "" } };
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct str wanted =
			str_format(arena, "%s%.*s%s", forms[i][0], STR_ARG(reference), forms[i][1]);
		for (struct str commit, name, rest = listing;
		     str_next_word(&commit, &rest) && str_next_word(&name, &rest);)
			if (str_equal(name, wanted))
				return commit;
	}
	return STR("");
}

static bool ask_server(struct repository *repository, struct error *err)
{
	struct arena *arena = repository->arena;
	const char *reference = repository->reference.data;
	struct str listing;
	if (!GIT(&listing, repository, err, "ls-remote", "--", repository->address.data, reference,
		 str_format(arena, "%s^{}", reference).data))
		return false;
	repository->commit = choose_commit(arena, listing, repository->reference);
	if (!repository->commit.size && is_hex(repository->reference)) {
		if (!clone_once(repository, err))
			return false;
		GIT(&repository->commit, repository, NULL, "rev-parse", "--verify", "--quiet",
		    str_format(arena, "%s^{commit}", reference).data);
	}
	return is_commit(repository->commit) ||
	       error_set(err, "`%s` has no branch, tag or commit `%s`", repository->address.data, reference);
}

bool git_open(struct repository *out, struct arena *arena, const struct sdist_context *context,
	      struct str url, struct error *err)
{
	*out = (struct repository){ arena, context };
	if (!parse(out, url, err))
		return false;
	struct str key = str_format(arena, "%s %s", out->address.data, out->reference.data);
	struct str lower = str_lower(arena, out->reference);
	struct cache_entry entry = { 0 };
	if (is_commit(lower)) {
		out->commit = lower;
	} else if (cache_get(&entry, arena, context->cache, KIND, key) &&
		   ((lower.size >= 7 && str_starts_with(entry.head, lower)) || !is_reachable(out, NULL))) {
		out->commit = entry.head;
	} else if (!is_reachable(out, err) || !ask_server(out, err)) {
		return false;
	} else if (!str_equal(out->commit, entry.head)) {
		cache_put(context->cache, KIND, key, (struct cache_entry){ .head = out->commit });
	}
	out->commit = str_copy(arena, out->commit);
	return true;
}

bool git_check_out(struct repository *repository, struct error *err)
{
	const char *commit = repository->commit.data;
	if (!clone_once(repository, err))
		return false;
	/* A clone lacks what no branch or tag leads to, such as a pull request. */
	return GIT(NULL, repository, NULL, "checkout", "--quiet", "--detach", commit) ||
	       (GIT(NULL, repository, err, "fetch", "--quiet", "--", "origin", repository->reference.data) &&
		GIT(NULL, repository, err, "checkout", "--quiet", "--detach", commit));
}

bool git_add_submodules(struct repository *repository, struct error *err)
{
	if (!file_stat(NULL, path_join(repository->arena, repository->folder, STR(".gitmodules"))) ||
	    http_is_offline(repository->context->http))
		return true;
	return GIT(NULL, repository, err, "submodule", "--quiet", "update", "--init", "--recursive");
}
