/* The Python side of a build, each run as `python -I -c SCRIPT ARGUMENTS`, on Python 3.6 and later. */
#pragma once

/* The version that a provider's stand-in claims. An answer that holds it depends on the real one. */
#define STAND_IN_VERSION "99.99.99"

/* FOLDER: makes the environment FOLDER/env, and FOLDER/pip, a script that runs a pip from outside it. */
extern const char hook_prepare_script[];

/*
 * STEP FOLDER PROJECT BACKEND PROVIDERS BACKEND_PATH...: STEP `requires` writes FOLDER/requires, and
 * `metadata` writes FOLDER/metadata. Both add to FOLDER/read the project's files that they read, one on
 * each line. The modules in PROVIDERS, separated by spaces, are imported as stand-ins.
 */
extern const char hook_call_script[];
