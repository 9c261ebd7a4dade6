#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report.h"

const struct command *const commands[] = {
	&resolve_command, &check_command,       &explain_command,
	&install_command, &transaction_command, &catalog_command,
	&cache_command,   &generate_command,    NULL,
};

static bool find_command(const struct command **out, struct arena *arena, struct str name, struct error *err)
{
	struct strs names = { 0 };
	for (const struct command *const *command = commands; *command; command++) {
		*out = *command;
		if (str_equal(name, str_of((*command)->name)))
			return true;
		vec_push(arena, &names, str_of((*command)->name));
	}
	struct str nearest = nearest_word(name, names);
	if (nearest.size)
		return error_set(err, "unknown command `%.*s`; did you mean `%.*s`?", STR_ARG(name),
				 STR_ARG(nearest));
	return error_set(err, "unknown command `%.*s`; see `abilock --help`", STR_ARG(name));
}

static int print(struct str text, struct error *err)
{
	return report_output(text, err) ? EXIT_FINE : EXIT_ERROR;
}

static int dispatch(struct arena *arena, struct arguments *arguments, char **words, struct error *err)
{
	struct str first = str_of(*words);
	const struct command *command = NULL;
	bool wants_help = str_equal(first, STR("help")) || str_equal(first, STR("--help")) ||
			  str_equal(first, STR("-h"));
	if (str_equal(first, STR("--version")) || str_equal(first, STR("-V")))
		return print(STR("abilock " ABILOCK_VERSION "\n"), err);
	if (wants_help && !*++words)
		return print(help_overview(arena), err);
	if (!*words) {
		error_set(
			err,
			"a command is needed, as in `abilock resolve requirements.txt`; see `abilock --help`");
		return EXIT_ERROR;
	}
	bool is_valid = find_command(&command, arena, str_of(*words), err) &&
			options_parse(arguments, arena, command, words + 1, err);
	arguments->resolve.observer = report_start(arguments);
	if (!is_valid)
		return EXIT_ERROR;
	return wants_help || arguments->help ? print(help_command(arena, command), err) :
					       command->run(arena, arguments, err);
}

#ifdef M_ARENA_MAX
/* Page faults are a third of a large warm run. A small one ends before it reaches the huge pages. */
static void reserve_heap(void)
{
	enum { RESERVED = 32 << 20, SMALL_RUN = 512 << 10, PAGE = 64 << 10 };
	char *start = sbrk(0);
	mallopt(M_TOP_PAD, RESERVED);
	void *volatile growth = malloc(SMALL_RUN / 2);
	free(growth);
	mallopt(M_TOP_PAD, SMALL_RUN);
	mallopt(M_TRIM_THRESHOLD, RESERVED * 2);
	char *large = start + SMALL_RUN - (uintptr_t)start % PAGE;
	if ((char *)sbrk(0) >= start + RESERVED)
		madvise(large, RESERVED - SMALL_RUN, MADV_HUGEPAGE);
}
#endif

static void prepare_process(void)
{
	/* A closed pipe or a file size limit should be an error message, not a silent death. */
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGXFSZ, SIG_IGN);
#ifdef M_ARENA_MAX
	/* Threads mostly wait. Few heaps, with large blocks given back at once, keep the peak low. */
	mallopt(M_ARENA_MAX, 2);
	mallopt(M_MMAP_THRESHOLD, 512 << 10);
	reserve_heap();
#endif
}

int main(int count, char **words)
{
	AUTO(arena_release_at_exit) struct arena arena = { 0 };
	struct arguments arguments = { 0 };
	struct error err = { 0 };
	prepare_process();
	int status = dispatch(&arena, &arguments, words + 1, &err);
	report_finish();
	if (status != EXIT_ERROR)
		return status;
	report(TONE_ERROR, "%s", err.text);
	if (arguments.json) {
		struct tree *root = tree_add(&arena, NULL, NULL, TREE_MAP);
		tree_add_bool(&arena, root, "ok", false);
		tree_add_text(&arena, root, "error", str_of(err.text));
		report_json(root, NULL);
	}
	return status;
}
