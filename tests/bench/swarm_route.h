/* Where a member of the swarm is: it goes in a straight line, and bounces off the sides of a square. */
#pragma once

typedef struct route_area {
    double centre_x, centre_y, side_m, speed_m_per_s;
} route_area;

typedef struct place {
    double x, y;
} place;

/* The same number gives the same route. */
place route_place(const route_area *square, unsigned number, double seconds);
