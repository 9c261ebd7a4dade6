#include "python/tags.h"

#define ADD(list, ...) vec_push(arena, list, str_format(arena, __VA_ARGS__))

static bool is_architecture(const struct platform *platform, const char *name)
{
	return str_equal(platform->architecture, str_of(name));
}

static void add_manylinux(struct strs *out, struct arena *arena, const struct platform *platform)
{
	static const char *const old_names[] = { [5] = "manylinux1",
						 [12] = "manylinux2010",
						 [17] = "manylinux2014" };
	unsigned oldest = is_architecture(platform, "x86_64") || is_architecture(platform, "i686") ? 5 : 17;
	for (unsigned minor = platform->minor; minor >= oldest; minor--) {
		ADD(out, "manylinux_2_%u_%.*s", minor, STR_ARG(platform->architecture));
		if (minor < COUNT_OF(old_names) && old_names[minor])
			ADD(out, "%s_%.*s", old_names[minor], STR_ARG(platform->architecture));
	}
}

static void add_macos_release(struct strs *out, struct arena *arena, const struct platform *platform,
			      unsigned major, unsigned minor)
{
	static const char *const intel[] = { "x86_64", "intel", "fat64", "fat3", "universal2", "universal" };
	static const char *const arm[] = { "arm64", "universal2" };
	bool is_intel = is_architecture(platform, "x86_64");
	for (size_t i = !is_intel && major == 10; i < (is_intel ? COUNT_OF(intel) : COUNT_OF(arm)); i++)
		ADD(out, "macosx_%u_%u_%s", major, minor, is_intel ? intel[i] : arm[i]);
}

static void add_offshoot(struct strs *out, struct arena *arena, const struct platform *platform)
{
	if (platform->offshoot == OFFSHOOT_PYODIDE) {
		ADD(out, "pyemscripten_%u_%u_wasm32", platform->major, platform->minor);
		ADD(out, "pyodide_%u_%u_wasm32", platform->major, platform->minor);
	} else if (platform->offshoot == OFFSHOOT_ANDROID) {
		for (unsigned level = platform->major; level >= 16; level--)
			ADD(out, "android_%u_%.*s", level, STR_ARG(platform->architecture));
	} else {
		for (unsigned major = platform->major; major >= 12; major--)
			for (unsigned minor = major == platform->major ? platform->minor + 1 : 10; minor--;)
				ADD(out, "ios_%u_%u_%.*s_%s", major, minor, STR_ARG(platform->architecture),
				    platform->offshoot == OFFSHOOT_IOS ? "iphoneos" : "iphonesimulator");
	}
}

static struct strs list_platforms(struct arena *arena, const struct platform *platform)
{
	struct strs list = { 0 };
	if (platform->offshoot) {
		add_offshoot(&list, arena, platform);
	} else if (platform->system == SYSTEM_WINDOWS) {
		ADD(&list, "%s%.*s", is_architecture(platform, "win32") ? "" : "win_",
		    STR_ARG(platform->architecture));
	} else if (platform->system == SYSTEM_MACOS) {
		for (unsigned major = platform->major; major > 10; major--)
			add_macos_release(&list, arena, platform, major, 0);
		for (unsigned minor = platform->major > 10 ? 16 : platform->minor; minor >= 4; minor--)
			add_macos_release(&list, arena, platform, 10, minor);
	} else {
		ADD(&list, "linux_%.*s", STR_ARG(platform->architecture));
		for (unsigned minor = platform->minor + 1; platform->musl && minor--;)
			ADD(&list, "musllinux_%u_%u_%.*s", platform->major, minor,
			    STR_ARG(platform->architecture));
		if (!platform->musl)
			add_manylinux(&list, arena, platform);
	}
	return list;
}

static void add_generic(struct strs *out, struct arena *arena, const struct python *python)
{
	ADD(out, "py%u%u-none", python->major, python->minor);
	ADD(out, "py%u-none", python->major);
	for (unsigned minor = python->minor; minor--;)
		ADD(out, "py%u%u-none", python->major, minor);
}

struct tags tags_supported(struct arena *arena, const struct python *python, const struct platform *platform)
{
	struct tags tags = { .platforms = list_platforms(arena, platform) };
	bool is_cpython = str_equal(python->implementation, STR("cpython"));
	const char *kind = is_cpython ? "cp" : "pp";
	const char *stable = str_ends_with(python->abi, STR("t")) ? "abi3t" : "abi3";
	ADD(&tags.native, "%s%u%u-%.*s", kind, python->major, python->minor, STR_ARG(python->abi));
	if (is_cpython)
		ADD(&tags.native, "cp%u%u-%s", python->major, python->minor, stable);
	ADD(&tags.native, "%s%u%u-none", kind, python->major, python->minor);
	for (unsigned minor = python->minor; is_cpython && minor-- > 2;)
		ADD(&tags.native, "cp%u%u-%s", python->major, minor, stable);
	add_generic(&tags.native, arena, python);
	if (is_cpython)
		ADD(&tags.any, "cp%u%u-none", python->major, python->minor);
	else
		ADD(&tags.any, "pp%u-none", python->major);
	add_generic(&tags.any, arena, python);
	return tags;
}

static bool set_has(struct str dotted, struct str tag)
{
	for (struct str member; str_split(&member, &dotted, '.');)
		if (str_equal_nocase(member, tag))
			return true;
	return false;
}

static long find_pair(struct strs pairs, struct str pythons, struct str abis)
{
	vec_each (pair, pairs) {
		struct str python, abi;
		str_cut(&python, &abi, *pair, '-');
		if (set_has(abis, abi) && set_has(pythons, python))
			return pair - pairs.items;
	}
	return -1;
}

static long find_platform(struct strs platforms, struct str dotted)
{
	size_t best = platforms.count;
	for (struct str member; str_split(&member, &dotted, '.');)
		for (size_t i = 0; i < best; i++)
			if (str_equal(platforms.items[i], member))
				best = i;
	return best < platforms.count ? (long)best : -1;
}

long tags_rank(const struct tags *tags, struct str wheel_tags)
{
	struct str pythons, abis, platforms;
	str_cut(&pythons, &abis, wheel_tags, '-');
	str_cut(&abis, &platforms, abis, '-');
	long platform = find_platform(tags->platforms, platforms);
	long pair = platform < 0 ? -1 : find_pair(tags->native, pythons, abis);
	if (pair >= 0)
		return pair * (long)tags->platforms.count + platform;
	pair = set_has(platforms, STR("any")) ? find_pair(tags->any, pythons, abis) : -1;
	return pair < 0 ? -1 : (long)(tags->native.count * tags->platforms.count) + pair;
}
