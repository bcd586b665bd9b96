/* The modules of a Torque3D 4 game, and the assets that they declare. An asset is known as `Module:Asset`, by what its
 * file says rather than by that file's name. Nothing is read until it is asked for. */
#pragma once

#include "base/path.h"
#include "mission/mission.h"

typedef struct torque_asset {
    char *path;
    const object *declared; /* its class is the kind of asset */
} torque_asset;

typedef struct torque_modules torque_modules;

/* For a level in `folder`. */
torque_modules *torque_modules_create(const char *folder);
void torque_modules_destroy(torque_modules *self);

bool torque_modules_is_id(const char *text);

/* `kind` is a class, such as "ImageAsset". The asset lasts as long as the modules. The fault names the id. */
status torque_modules_find(torque_modules *self, const char *kind, const char *id, const torque_asset **out,
                           fault *why);

/* Calls `visit` for the assets of one kind, in the nearest module first, until it returns true. */
void torque_modules_walk(torque_modules *self, const char *kind, bool (*visit)(void *context, const torque_asset *each),
                         void *context);

/* The path of the file that the asset's field names, to free(). `extensions` are as for path_search_below. */
status torque_asset_find_file(const torque_asset *self, const char *key, const char *const *extensions, char **out,
                              fault *why);
