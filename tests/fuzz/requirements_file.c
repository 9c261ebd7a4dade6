#include "fuzz.h"

#include "input/requirements.h"
#include "io/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct input_context context = { .arena = &arena };
	struct wishes wishes = { 0 };
	struct str bytes = str_from(data, size), text;
	struct error err;
	/* An include could name any file of this machine. */
	if (text_decode(&text, &arena, bytes, NULL) &&
	    (str_glob(text, STR("*-r*")) || str_glob(text, STR("*-c*")) || str_glob(text, STR("*-\\*"))))
		return 0;
	setenv("V", "va lue", 1);
	if (!requirements_parse(&wishes, &context, STR("file"), bytes, INPUT_REQUIREMENTS, &err))
		CHECK(str_starts_with(str_of(err.text), STR("file:")));
	vec_each (wish, wishes.requirements)
		CHECK(wish->line && (wish->requirement.name.text.size || wish->requirement.url.size));
	return 0;
}
