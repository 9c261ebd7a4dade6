/* Platform compatibility tags (PEP 425, 600, 656, 730, 738 and 783). */
#pragma once

#include "base/str.h"

enum system { SYSTEM_LINUX, SYSTEM_MACOS, SYSTEM_WINDOWS };

/* Systems with tags of their own. Their `system` is the one whose binaries theirs are most like. */
enum offshoot { OFFSHOOT_NONE, OFFSHOOT_ANDROID, OFFSHOOT_IOS, OFFSHOOT_IOS_SIMULATOR, OFFSHOOT_PYODIDE };

struct platform {
	enum system system;
	bool musl;
	struct str architecture; /* as in its tags: x86_64, aarch64, arm64, amd64, win32 */
	unsigned major, minor;   /* of glibc, musl or macOS, or of the offshoot */
	enum offshoot offshoot;
};

struct python {
	struct str implementation; /* cpython or pypy */
	unsigned major, minor;
	struct str abi; /* cp37m, cp313t, pypy310_pp73 */
};

/* The tags that one interpreter takes, each list best first. */
struct tags {
	struct strs platforms;
	struct strs native; /* `python-abi` pairs that go with each of the platforms */
	struct strs any;    /* `python-abi` pairs that go with `any` */
};

struct tags tags_supported(struct arena *arena, const struct python *python, const struct platform *platform);
/* The place of a wheel's best tag in pip's order, counting from 0, or -1 if none is supported. */
long tags_rank(const struct tags *tags, struct str wheel_tags);
