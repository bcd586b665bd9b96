/* Where a solid touches the triangles of things. Both their sides are solid, which those of ODE's meshes are not. */
#pragma once

#include "physics/facets.h"
#include "physics/ground_contacts.h"

void thing_contacts_find(const solid *self, const facets *near, ground_contacts *out);
