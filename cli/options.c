#include "options.h"

#include "input/settings.h"

/* Edit distance, for words short enough to be options. */
static size_t distance(struct str a, struct str b)
{
	enum { LONGEST = 63 };
	size_t row[LONGEST + 1];
	if (b.size > LONGEST || a.size > LONGEST)
		return SIZE_MAX;
	for (size_t k = 0; k <= b.size; k++)
		row[k] = k;
	for (size_t i = 1; i <= a.size; i++) {
		size_t diagonal = row[0];
		row[0] = i;
		for (size_t k = 1; k <= b.size; k++) {
			size_t replaced = diagonal + (a.data[i - 1] != b.data[k - 1]);
			diagonal = row[k];
			row[k] = MIN(replaced, MIN(row[k], row[k - 1]) + 1);
		}
	}
	return row[b.size];
}

struct str nearest_word(struct str word, struct strs candidates)
{
	struct str nearest = { 0 };
	size_t least = MAX(word.size / 3, (size_t)2) + 1;
	vec_each (candidate, candidates) {
		size_t apart =
			word.size > 2 && str_starts_with(*candidate, word) ? 1 : distance(word, *candidate);
		if (apart < least) {
			nearest = *candidate;
			least = apart;
		}
	}
	return nearest;
}

struct parser {
	struct arguments *out;
	struct arena *arena;
	const struct command *command;
	char **words;
	struct error *err;
};

static bool refuse_option(const struct parser *parser, const char *dashes, struct str name)
{
	struct strs names = { 0 };
	options_each (option, parser->command)
		vec_push(parser->arena, &names, str_of(option->name));
	struct str nearest = dashes[1] ? nearest_word(name, names) : STR("");
	if (nearest.size)
		return error_set(parser->err, "unknown option `--%.*s`; did you mean `--%.*s`?",
				 STR_ARG(name), STR_ARG(nearest));
	return error_set(parser->err, "unknown option `%s%.*s`; see `abilock %s --help`", dashes,
			 STR_ARG(name), parser->command->name);
}

/* `attached` is the value that came in the same word, or NULL. */
static bool take(struct parser *parser, const struct option_spec *option, const char *attached)
{
	void *field = (char *)parser->out + option->field;
	if (!option->value && attached)
		return error_set(parser->err, "`--%s` takes no value", option->name);
	if (option->value && !attached && !*parser->words)
		return error_set(parser->err, "`--%s` needs a value: %s", option->name, option->value);
	struct str value = option->value ? str_of(attached ? attached : *parser->words++) : STR("true");
	if (option->type == OPTION_SETTING)
		return settings_apply(&parser->out->resolve.settings, parser->arena, str_of(option->name),
				      value, STR(""), parser->err);
	if (option->type == OPTION_FLAG)
		*(bool *)field = true;
	else if (option->type == OPTION_TEXT)
		*(struct str *)field = value;
	else
		vec_push(parser->arena, (struct strs *)field, value);
	return true;
}

static bool take_long(struct parser *parser, const char *word)
{
	struct str name, value;
	bool has_value = str_cut(&name, &value, str_of(word), '=');
	options_each (option, parser->command)
		if (name.size &&
		    (str_equal(name, str_of(option->name)) || str_equal(name, str_of(option->alias))))
			return take(parser, option, has_value ? value.data : NULL);
	return refuse_option(parser, "--", name);
}

static bool take_letters(struct parser *parser, const char *letters)
{
	options_each (option, parser->command) {
		if (option->letter != *letters)
			continue;
		const char *rest = letters + 1 + (option->value && letters[1] == '=');
		if (option->value)
			return take(parser, option, *rest ? rest : NULL);
		return take(parser, option, NULL) && (!*rest || take_letters(parser, rest));
	}
	return refuse_option(parser, "-", str_from(letters, 1));
}

bool options_parse(struct arguments *out, struct arena *arena, const struct command *command, char **words,
		   struct error *err)
{
	struct parser parser = { out, arena, command, words, err };
	for (bool takes_options = true; *parser.words;) {
		const char *word = *parser.words++;
		if (!takes_options || word[0] != '-' || !word[1])
			vec_push(arena, &out->operands, str_of(word));
		else if (strcmp(word, "--") == 0)
			takes_options = false;
		else if (word[1] == '-' ? !take_long(&parser, word + 2) : !take_letters(&parser, word + 1))
			return false;
	}
	return true;
}
