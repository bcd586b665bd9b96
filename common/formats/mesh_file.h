/* Writes a mesh of the ground for other tools. The file appears whole or not at all.
 *
 * .obj has world coordinates, with Z up. .glb is glTF 2.0, whose Y is up and whose -Z is north; it has normals, and its
 * vertices are counted from a node at the mesh's corner, so that floats suffice far from the origin. */
#pragma once

#include "base/status.h"
#include "meshing/ground_mesh.h"

/* Fails as mesh_file_write would for an unknown extension or a folder that cannot be written. */
status mesh_file_check_path(const char *path, fault *why);

/* The mesh's vertices are counted from (`west`, `south`). */
status mesh_file_write(const char *path, const ground_mesh *mesh, double west, double south, fault *why);
