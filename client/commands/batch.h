/* The loop of a program without a window: it sleeps until each job of a console has ended. Those that return a bool
 * return false when the script should stop. */
#pragma once

#include "commands/console.h"

bool batch_connect(console *self, const terrane_connect_desc *desc);
bool batch_run_words(console *self, const word_list *words);
bool batch_run_lines(console *self, const word_list *lines);
void batch_run_stream(console *self, FILE *lines);

/* Whether a command line gives several commands, each in quotes, or the words of one. There is at least one word. */
bool batch_words_are_lines(const word_list *words);

/* Looks at several commands before any runs, so that `undo 28` undoes nothing. Reports the first that has no such name,
 * and returns false. With `keep_going`, only one that may be meant as an argument counts. */
bool batch_check_names(console *self, const word_list *lines);
