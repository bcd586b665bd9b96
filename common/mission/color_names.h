/* Torque3D writes a colour by its name, where it has one. The names are those of CSS, and two of its own. */
#pragma once

#include <stdbool.h>

/* In any letter case. Gives red, green and blue from 0 to 1. */
bool color_names_find(const char *name, double rgb[3]);
