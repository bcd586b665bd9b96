/* The checks that a mission file and a live edit share. Faults name the object and the field. */
#pragma once

#include "mission/mission.h"

/* Names of classes and fields that start so, in any letter case, belong to games for ever: the tables must never hold
 * one, and none is taken for a misspelling. */
#define GAME_PREFIX "game_"
#define GAME_CLASS_HINT "A game's own classes start with Game_"
#define GAME_FIELD_HINT "A game's own fields start with game_"

bool object_check_is_games(const char *name);

/* Whether `text` may be the value of `key`. Any text will do for a field that the table does not know. */
status object_check_field(const object *self, const char *key, const char *text, fault *why);

/* Whether the object, with what it holds, may lie inside `parent`. */
status object_check_place(const object *self, const object *parent, fault *why);

/* Whether the fields make sense together. */
status object_check(const object *self, fault *why);
