/* Adds what a Torque game keeps beside a mission, in its scripts and modules. Nothing in them is run. */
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

/* Gives a TerrainBlock the `terrainFile` of its `terrainAsset`, unless it has one of its own. */
status torque_game_add_terrain(torque_game *self, object *block);

/* Once its file has been imported. */
status torque_game_add_materials(torque_game *self, const object *block);

/* Gives a material the textures that it names as assets. */
void torque_game_add_images(torque_game *self, object *material);

void torque_game_add_sky_faces(torque_game *self, object *sky);
