#include "io/toml_walk.h"

#include <algorithm>
#include <string>
#include <vector>

/* Compiled in, since the shared library would load the shared C++ runtime. */
#undef TOML_HEADER_ONLY
#undef TOML_SHARED_LIB
#define TOML_HEADER_ONLY 1
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#define TOML_ENABLE_UNRELEASED_FEATURES 1 /* TOML 1.1 */
#define TOML_MAX_NESTED_VALUES 32
/* Malformed input can fail its assertions, which NDEBUG would turn into assumptions. It copes without. */
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

static void *report(toml_kind kind, toml::source_position at, std::string_view key, std::string_view text,
		    void *parent, toml_visitor *visit, void *self)
{
	toml_item item = { kind, at.line, at.column, key.data(), text.data(), key.size(), text.size() };
	return visit(self, parent, &item);
}

static void walk(const toml::node &node, std::string_view key, void *parent, toml_visitor *visit, void *self)
{
	toml_kind kind = node.is_string() ? TOML_STRING : TOML_LITERAL;
	std::string text = node.value_or(std::string());
	if (node.is_table() || node.is_array())
		kind = node.is_table() ? TOML_TABLE : TOML_ARRAY;
	else if (node.is_boolean())
		text = node.as_boolean()->get() ? "true" : "false";
	else if (node.is_integer())
		text = std::to_string(node.as_integer()->get());
	void *made = report(kind, node.source().begin, key, text, parent, visit, self);
	if (made && node.is_array())
		for (const toml::node &child : *node.as_array())
			walk(child, "", made, visit, self);
	if (!made || !node.is_table())
		return;
	std::vector<std::pair<std::string_view, const toml::node *>> children;
	for (auto &&[name, child] : *node.as_table())
		children.emplace_back(name.str(), &child);
	std::stable_sort(children.begin(), children.end(), [](const auto &a, const auto &b) {
		return a.second->source().begin < b.second->source().begin;
	});
	for (const auto &[name, child] : children)
		walk(*child, name, made, visit, self);
}

void toml_walk(const char *text, size_t size, toml_visitor *visit, void *self)
{
	toml::parse_result result = toml::parse(std::string_view(text, size));
	if (result)
		walk(result.table(), "", nullptr, visit, self);
	else
		report(TOML_ERROR, result.error().source().begin, "", result.error().description(), nullptr,
		       visit, self);
}
