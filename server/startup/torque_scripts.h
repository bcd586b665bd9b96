/* Finds definitions in the scripts and assets of a Torque game. Nothing in them is run. */
#pragma once

#include "startup/source_reading.h"
#include "startup/torque_modules.h"

typedef struct torque_game {
    source_reading *reading;
    torque_modules *modules;
    map scripts; /* those read so far */
} torque_game;

torque_game torque_game_begin(source_reading *reading);
void torque_game_end(torque_game *self);

/* Starts with only its game. */
typedef struct script_search {
    torque_game *game;
    path_list nearby; /* the nearest first */
} script_search;

/* An object of a script or of an asset, and the file that it is in. `defined` is NULL for none. */
typedef struct definition {
    const object *defined;
    const char *path;
} definition;

/* Appends the scripts of materials in a folder, and `depth` levels below it. */
void torque_scripts_list(const char *folder, int depth, path_list *out);

/* Beside the mission, then in the usual `places` under each folder that could be the game's root. */
void torque_scripts_list_nearby(script_search *self, const char *const *places);

/* By the field `key`, or by name if that is NULL. As in Torque, a later definition replaces an earlier. */
definition torque_scripts_find_among(const mission *objects, const char *path, const char *class_name, const char *key,
                                     const char *wanted);
definition torque_scripts_find_nearby(script_search *self, const char *class_name, const char *key, const char *wanted);

/* Like torque_modules_find, and the asset's file is then watched. */
status torque_scripts_find_asset(torque_game *self, const char *kind, const char *id, const torque_asset **out,
                                 fault *why);

/* A material's asset holds its definition, or names a script that does. An id that cannot be found gets a note. */
definition torque_scripts_find_in_asset(torque_game *self, const torque_asset *asset, const char *class_name);
definition torque_scripts_find_by_id(torque_game *self, const char *kind, const char *class_name, const char *id);
