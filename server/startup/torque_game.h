/* Gives the objects of a Torque level what their game keeps beside the mission. */
#pragma once

#include "startup/torque_scripts.h"

/* Gives a TerrainBlock the `terrainFile` of its `terrainAsset`, unless it has one of its own. */
status torque_game_add_terrain(torque_game *self, object *block);

/* Once its file has been imported. */
status torque_game_add_materials(torque_game *self, const object *block);

/* Gives a material the textures that it names as assets. */
void torque_game_add_images(torque_game *self, object *material);

void torque_game_add_sky_faces(torque_game *self, object *sky);
