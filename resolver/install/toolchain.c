/* Whether this machine's compilers can build an extension for a provider, before any is tried. */
#include "base/limit.h"
#include "base/path.h"
#include "base/url.h"
#include "input/wish.h"
#include "install/internal.h"
#include "io/file.h"
#include "io/process.h"

#define ABI_MACRO "_GLIBCXX_USE_CXX11_ABI"

struct compiler {
	struct str family; /* as in the rules: gcc, clang or msvc; or mingw */
	uint64_t version;  /* its major, or _MSC_VER; 0 if unknown */
	struct str origin; /* what chose it */
	struct str macros;
};

struct inspection {
	struct plan *plan;
	struct arena *arena;
	const struct subject *provider;
	const char *subject; /* the provider's name and version */
};

#define REFUSE(job, ...) \
	strs_add_unique((job)->arena, &(job)->plan->refusals, str_format((job)->arena, __VA_ARGS__))

static struct str after(struct str text, const char *lead)
{
	size_t at = str_find(text, str_of(lead));
	return at == SIZE_MAX ? STR("") : str_skip(text, at + strlen(lead));
}

static uint64_t leading_number(struct str text)
{
	uint64_t number;
	return str_to_u64(&number, str_eat_while(&text, char_is_digit)) ? number : 0;
}

static void add_words(struct strs *words, struct arena *arena, const char *variable)
{
	for (struct str rest = str_of(getenv(variable)), word; str_next_word(&word, &rest);)
		vec_push(arena, words, word);
}

/* `compiler` under `[build]` or `[build_ext]` in one of distutils' configuration files. */
static void read_configuration(struct compiler *out, struct arena *arena, struct str path)
{
	struct str text, line, section = { 0 }, key, value;
	if (!path.size || !file_read(&text, arena, path, LIMIT_TEXT_FILE, NULL))
		return;
	str_eat(&text, STR("\ufeff"));
	while (str_split(&line, &text, '\n')) {
		if (str_starts_with(line, STR("[")))
			section = str_trim(line);
		else if ((str_equal(section, STR("[build]")) || str_equal(section, STR("[build_ext]"))) &&
			 (str_cut(&key, &value, line, '=') || str_cut(&key, &value, line, ':')) &&
			 str_equal(str_trim(key), STR("compiler")))
			*out = (struct compiler){
				str_trim(value), .origin = str_format(arena, "`compiler=%.*s` in %.*s",
								      STR_ARG(str_trim(value)), STR_ARG(path))
			};
	}
}

/* Later files prevail, as for distutils. Only a choice of GCC for Windows matters here. */
static bool is_configured_for_mingw(struct compiler *out, const struct inspection *job)
{
	struct arena *arena = job->arena;
	struct compiler chosen = { 0 };
	read_configuration(&chosen, arena, path_from_home(arena, STR("~/.pydistutils.cfg")));
	read_configuration(&chosen, arena, path_from_home(arena, STR("~/pydistutils.cfg")));
	vec_each (step, job->plan->steps)
		if (step->providers.count && step->pin.kind == KIND_FOLDER)
			read_configuration(
				&chosen, arena,
				path_join(arena, url_to_path(arena, step->pin.url), STR("setup.cfg")));
	read_configuration(&chosen, arena, str_of(getenv("DIST_EXTRA_CONFIG")));
	if (!str_equal(chosen.family, STR("mingw32")) && !str_equal(chosen.family, STR("cygwin")))
		return false;
	*out = (struct compiler){ STR("mingw"), .origin = chosen.origin };
	return true;
}

/* A developer prompt sets these: the toolset 14.N is _MSC_VER 19N, and Visual Studio 14 is 2015. */
static bool is_in_developer_prompt(struct compiler *out, struct arena *arena)
{
	struct str toolset = str_of(getenv("VCToolsVersion")), studio = str_of(getenv("VisualStudioVersion"));
	uint64_t release = leading_number(studio);
	if (str_starts_with(toolset, STR("14.")))
		*out = (struct compiler){ STR("msvc"), 1900 + leading_number(after(toolset, ".")),
					  str_format(arena, "`VCToolsVersion=%.*s`", STR_ARG(toolset)) };
	else if (release)
		*out = (struct compiler){ STR("msvc"),
					  release >= 14 ? 1900 + (release - 14) * 10 : (release + 6) * 100,
					  str_format(arena, "`VisualStudioVersion=%.*s`", STR_ARG(studio)) };
	return out->family.size;
}

/* The provider's build helper passes its own C++11 flag. Here the user's flags come after that. */
static bool ask_compiler(struct compiler *out, const struct inspection *job, enum string_abi abi)
{
	struct arena *arena = job->arena;
	struct process_request request = { .streams = PROCESS_MERGE };
	struct process_result result;
	add_words(&request.arguments, arena, "CXX");
	if (!request.arguments.count)
		process_words(arena, &request.arguments, "c++");
	out->origin = str_format(arena, "`%.*s`", STR_ARG(strs_join(arena, request.arguments, STR(" "))));
	if (abi)
		process_words(arena, &request.arguments,
			      abi == STRING_ABI_CXX11 ? "-D" ABI_MACRO "=1" : "-D" ABI_MACRO "=0");
	add_words(&request.arguments, arena, "CFLAGS");
	add_words(&request.arguments, arena, "CPPFLAGS");
	add_words(&request.arguments, arena, "CXXFLAGS");
	process_words(arena, &request.arguments, "-w", "-x", "c++", "-include", "cstddef", "-dM", "-E",
		      "/dev/null");
	if (!process_run(&result, arena, &request, NULL))
		return false;
	struct str macros = out->macros = result.output,
		   banner = after(macros, "Optimizing Compiler Version ");
	uint64_t clang = leading_number(after(macros, "#define __clang_major__ "));
	out->version = banner.size ? leading_number(banner) * 100 + leading_number(after(banner, ".")) :
		       clang       ? clang :
				     leading_number(after(macros, "#define __GNUC__ "));
	out->family = banner.size || str_contains(macros, STR("#define _MSC_VER ")) ? STR("msvc") :
		      str_contains(macros, STR("#define __MINGW32__ "))             ? STR("mingw") :
		      clang                                                         ? STR("clang") :
										      STR("gcc");
	if (!banner.size && str_equal(out->family, STR("msvc")))
		out->version = leading_number(after(macros, "#define _MSC_VER "));
	return out->version;
}

static const char *compiler_name(struct arena *arena, struct str family, uint64_t version)
{
	static const char *const years[] = { "2013 or older", "2015", "2017",         "2019",
					     "2022",          "2022", "2026 or later" };
	if (!str_equal(family, STR("msvc")))
		return str_format(arena, "%.*s %llu", STR_ARG(family), (unsigned long long)version).data;
	return str_format(arena, "Visual Studio %s",
			  years[version < 1900 ? 0 : MIN((version - 1890) / 10, COUNT_OF(years) - 1)])
		.data;
}

static void check_version(const struct inspection *job, const struct compiler *compiler)
{
	const struct party *party = &job->provider->party;
	const struct package_rule *strictest = NULL;
	uint64_t least = 0;
	package_rules_each (rule, &job->plan->session->rules, party->name, party->version) {
		vec_each (minimum, rule->compilers) {
			if (str_equal(minimum->key, compiler->family) && minimum->first > least) {
				least = minimum->first;
				strictest = rule;
			}
		}
	}
	if (strictest && compiler->version < least)
		REFUSE(job, "%s needs %s or later (by %.*s), and %.*s is %s", job->subject,
		       compiler_name(job->arena, compiler->family, least), STR_ARG(strictest->source),
		       STR_ARG(compiler->origin),
		       compiler_name(job->arena, compiler->family, compiler->version));
}

static void check_runtime(const struct inspection *job, const struct compiler *compiler, enum string_abi abi)
{
	struct str flag = after(compiler->macros, "#define " ABI_MACRO " ");
	int wanted = abi == STRING_ABI_CXX11;
	if (abi && str_contains(compiler->macros, STR("#define _LIBCPP_VERSION ")))
		REFUSE(job, "%s was built with libstdc++, and %.*s uses libc++", job->subject,
		       STR_ARG(compiler->origin));
	else if (abi && flag.size && (leading_number(flag) != 0) != wanted)
		REFUSE(job,
		       "%s was built with `" ABI_MACRO
		       "=%d`, and %.*s sets it to %d; take it out of `CFLAGS`, `CPPFLAGS` and `CXXFLAGS`, or use a compiler that has both ABIs",
		       job->subject, wanted, STR_ARG(compiler->origin), !wanted);
}

/* Found as torch's `cpp_extension` finds it. That refuses another major, and warns of another minor. */
static void check_nvcc(const struct inspection *job, struct cuda_version wanted)
{
	struct arena *arena = job->arena;
	struct str home = str_of(getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH"));
	const struct host *host = &job->plan->session->host;
	/* With no GPU and none of these set, most extensions leave out their GPU code and never run nvcc. */
	bool wants_gpu_code = host->cuda.major || host->gpus.count || home.size ||
			      getenv("TORCH_CUDA_ARCH_LIST") ||
			      str_equal(str_of(getenv("FORCE_CUDA")), STR("1"));
	struct str places[] = { home.size ? path_join(arena, home, STR("bin/nvcc")) : STR("nvcc"),
				STR("/usr/local/cuda/bin/nvcc") };
	for (size_t i = 0; i < (home.size ? 1 : COUNT_OF(places)); i++) {
		struct process_request request = { 0 };
		struct process_result result;
		process_words(arena, &request.arguments, places[i].data, "--version");
		if (!process_run(&result, arena, &request, NULL))
			continue;
		struct cuda_version found = cuda_parse(after(result.output, "release "));
		struct str mismatch = str_format(
			arena,
			"%s was built for %.*s, and `%.*s` is from %.*s; for GPU code, point `CUDA_HOME` at a matching toolkit",
			job->subject, STR_ARG(cuda_format(arena, wanted)), STR_ARG(places[i]),
			STR_ARG(cuda_format(arena, found)));
		if (found.major && !cuda_agree(found, wanted, false))
			vec_push(arena, wants_gpu_code ? &job->plan->refusals : &job->plan->cautions,
				 mismatch);
		return;
	}
	if (wants_gpu_code)
		vec_push(
			arena, &job->plan->cautions,
			STR("there is no `nvcc`, so extensions are built without GPU code, or fail to build"));
}

void toolchain_check(struct plan *plan, const struct subject *provider)
{
	struct session *session = plan->session;
	struct arena *arena = session->arena;
	struct inspection job = { plan, arena, provider,
				  str_format(arena, "%.*s %.*s", STR_ARG(provider->party.name.text),
					     STR_ARG(provider->party.version.text))
					  .data };
	enum system system = session->target.platform.system;
	enum string_abi abi =
		provider->facts && system == SYSTEM_LINUX ? subject_string_abi(provider) : STRING_ABI_NONE;
	struct compiler compiler = { 0 };
	bool is_known = is_configured_for_mingw(&compiler, &job) ||
			(system == SYSTEM_WINDOWS && is_in_developer_prompt(&compiler, arena));
	if (!is_known && system != SYSTEM_LINUX && !getenv("CXX")) {
		vec_push(arena, &plan->cautions,
			 STR("the compiler was not checked, since nothing here names one for that platform"));
		return;
	}
	if (!is_known && !ask_compiler(&compiler, &job, abi)) {
		REFUSE(&job, "%.*s is not a working C++ compiler; install one, or name it in `CXX`",
		       STR_ARG(compiler.origin));
	} else if (str_equal(compiler.family, STR("mingw"))) {
		REFUSE(&job, "%.*s selects MinGW, which cannot link to the %s build of %s",
		       STR_ARG(compiler.origin), system == SYSTEM_WINDOWS ? "MSVC" : "native", job.subject);
	} else if (str_equal(compiler.family, STR("msvc")) != (system == SYSTEM_WINDOWS)) {
		REFUSE(&job, "%.*s does not build for %.*s", STR_ARG(compiler.origin),
		       STR_ARG(session->target.label));
	} else {
		plan->toolchain = str_of(compiler_name(arena, compiler.family, compiler.version));
		check_version(&job, &compiler);
		check_runtime(&job, &compiler, abi);
	}
	struct cuda_version cuda =
		provider->facts ? subject_cuda(provider, &session->rules) : (struct cuda_version){ 0 };
	if (cuda.major)
		check_nvcc(&job, cuda);
}
