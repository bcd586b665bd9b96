/* What a user would type to install this build, and to build against it. */
#pragma once

#include "support/programs.h"

/* Each runs a line of bash in the test's folder, and returns its output and its errors, without the last newline.
 * `shell` requires that every command of it succeeds, and `shell_failure` that one fails. */
const char *shell(const char *format, ...) PRINTF_LIKE(1);
const char *shell_failure(const char *format, ...) PRINTF_LIKE(1);

/* Installs those components, and then moves the tree, as it must allow. Returns its absolute path. */
const char *install(const char *components);

/* Serves the mission, or the demo for NULL, with an installed server. */
served serve_installed(const char *prefix, const char *mission);

/* Runs a program made from game/game.c against a server of this build, and requires the right height of it. */
void expect_game_to_run(const char *command);

#define assert_lacks(text, part) CHECK(!strstr(text, part), "\"%s\" holds \"%s\"", text, part)
