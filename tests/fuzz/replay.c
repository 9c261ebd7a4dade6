/* Stands in for libFuzzer: runs a target once on each file of a folder. */
#include "fuzz.h"

#include "base/limit.h"
#include "base/path.h"
#include "io/file.h"

static bool replay(struct str folder, struct error *err)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct strs names;
	if (!folder_list(&names, &arena, folder, err))
		return false;
	vec_each (name, names) {
		struct str bytes;
		if (!file_read(&bytes, &arena, path_join(&arena, folder, *name), LIMIT_TEXT_FILE, err))
			return false;
		printf("%.*s\n", STR_ARG(*name));
		(void)fflush(stdout);
		/* An exact copy, so that a sanitizer sees a read past the end. */
		uint8_t *copy = malloc(MAX(bytes.size, 1));
		CHECK(copy);
		LLVMFuzzerTestOneInput(memcpy(copy, bytes.data, bytes.size), bytes.size);
		free(copy);
	}
	return names.count || error_set(err, "the corpus is empty");
}

int main(int argc, char **argv)
{
	struct error err = { .text = "usage: TARGET CORPUS" };
	if (argc == 2 && replay(str_of(argv[1]), &err))
		return 0;
	(void)fprintf(stderr, "%s\n", err.text);
	return 1;
}
