#include "io/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/url.h"
#include "io/file.h"

void process_add_words(struct arena *arena, struct strs *list, const char *const *words)
{
	for (; *words; words++)
		vec_push(arena, list, str_of(*words));
}

static char **terminate_all(struct arena *arena, struct strs list)
{
	char **words = arena_array(arena, char *, list.count + 1);
	for (size_t i = 0; i < list.count; i++)
		words[i] = (char *)str_terminate(arena, list.items[i]);
	return words;
}

static bool is_changed(struct strs changes, struct str variable)
{
	struct str name, pattern;
	str_cut(&name, NULL, variable, '=');
	vec_each (change, changes) {
		str_cut(&pattern, NULL, *change, '=');
		if (str_glob(name, pattern))
			return true;
	}
	return false;
}

static char **make_environment(struct arena *arena, struct strs changes)
{
	struct strs variables = { 0 };
	for (char **variable = environ; *variable; variable++)
		if (!is_changed(changes, str_of(*variable)))
			vec_push(arena, &variables, str_of(*variable));
	vec_each (change, changes)
		if (str_contains(*change, STR("=")))
			vec_push(arena, &variables, *change);
	return terminate_all(arena, variables);
}

/* Returns 0 or an error number. */
static int spawn(pid_t *out, const struct process_request *request, int output, int errors)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	/* The child must not inherit a thread's mask, or our ignoring of SIGPIPE. */
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigaddset(&signals, SIGPIPE);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	char **arguments = terminate_all(&scratch, request->arguments);
	int problem = posix_spawnp(out, arguments[0], &actions, &attributes, arguments,
				   make_environment(&scratch, request->environment));
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return problem;
}

static struct str read_back(struct arena *arena, int file)
{
	off_t end = MAX(lseek(file, 0, SEEK_END), 0), size = MIN(end, (off_t)MIB(16));
	char *data = arena_alloc_raw(arena, (size_t)size);
	ssize_t got = pread(file, data, (size_t)size, end - size);
	return str_from(data, (size_t)MAX(got, 0));
}

bool process_run(struct process_result *out, struct arena *arena, const struct process_request *request,
		 struct error *err)
{
	/* Files, unlike pipes, never fill up, and a daemon that keeps one open holds nothing up. */
	bool shows = request->streams == PROCESS_SHOW;
	AUTO(descriptor_close) int output =
		shows ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3) : file_nameless();
	AUTO(descriptor_close) int errors =
		request->streams == PROCESS_CAPTURE ? file_nameless() : fcntl(output, F_DUPFD_CLOEXEC, 3);
	if (output < 0 || errors < 0)
		return error_set(err, "cannot write to the temporary folder; check `TMPDIR`");
	pid_t child;
	int status = 0, problem = spawn(&child, request, output, errors);
	while (!problem && waitpid(child, &status, 0) < 0)
		problem = errno == EINTR ? 0 : errno;
	if (problem)
		return error_set_kind(err, problem == ENOENT ? ERROR_NOT_FOUND : ERROR_OTHER,
				      "cannot run `%.*s`: %s", STR_ARG(request->arguments.items[0]),
				      strerror(problem));
	*out = (struct process_result){
		.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
		.output = shows ? STR("") : read_back(arena, output),
		.errors = request->streams == PROCESS_CAPTURE ? read_back(arena, errors) : STR(""),
	};
	return true;
}

struct str process_tail(struct arena *arena, struct str output)
{
	enum { LINES = 14, WIDTH = 200, TOTAL = 1200 };
	struct str lines[LINES], line;
	size_t count = 0, total = 0;
	while (output.size && count < LINES && total < TOTAL) {
		str_cut_last(&output, &line, output, '\n');
		if (!str_trim(line).size)
			continue;
		str_eat_suffix(&line, STR("\r"));
		lines[count] = str_slice(url_mask(arena, line), 0, WIDTH);
		total += lines[count++].size;
	}
	struct buf tail = { .arena = arena };
	while (count--) {
		buf_add(&tail, STR("\n  | "));
		buf_add_printable(&tail, lines[count]);
	}
	return buf_str(&tail);
}

static bool is_plain_in_shell(char c)
{
	return char_is_alnum(c) || (c && strchr("_-+=.,/:@", c));
}

struct str shell_word(struct arena *arena, struct str text)
{
	struct str rest = text;
	str_eat_while(&rest, is_plain_in_shell);
	if (text.size && !rest.size)
		return text;
	struct buf word = { .arena = arena };
	buf_add_char(&word, '\'');
	for (size_t i = 0; i < text.size; i++)
		buf_add(&word, text.data[i] == '\'' ? STR("'\\''") : str_slice(text, i, i + 1));
	buf_add_char(&word, '\'');
	return buf_str(&word);
}
