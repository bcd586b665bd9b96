/* road_bot HOST:PORT [X0 Y0 X1 Y1]
 * Walks a straight line, and digs a road a metre below the ground as it goes. One `undo` takes all of it back. */
#include <terrane.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LEG_M 20.0
#define DEPTH_M 1.0
#define MAX_LENGTH_M 100000.0

static bool complain(const char *text) {
    fprintf(stderr, "road_bot: %s\n", text);
    return false;
}

/* A game would call terrane_poll once a frame instead. */
static bool keep_up(terrane_client *client) {
    terrane_idle(client, 100);
    return terrane_poll(client) != TERRANE_CLOSED || complain(terrane_close_reason(client));
}

/* Moves there, waits for the ground, and stands on it. */
static bool walk_to(terrane_client *client, terrane_viewpoint *eye, terrane_pose *place) {
    terrane_viewpoint_move(eye, place);
    terrane_ground found;
    while ((found = terrane_height(client, 0, place->x, place->y, &place->z)) == TERRANE_NOT_HERE_YET) {
        if (!keep_up(client)) return false;
    }
    if (found == TERRANE_GROUND_INVALID) return complain("that is outside the world");
    terrane_set_presence(client, &(terrane_presence){.eye = *place});
    return true;
}

static bool dig(terrane_client *client, terrane_pose from, terrane_pose to) {
    terrane_dab ramp = {.size = sizeof ramp, .tool = TERRANE_RAMP, .radius = 6, .hardness = 0.5};
    ramp.x = from.x, ramp.y = from.y, ramp.metres = from.z - DEPTH_M;
    ramp.end[0] = to.x, ramp.end[1] = to.y, ramp.end[2] = to.z - DEPTH_M;
    terrane_error error;
    terrane_request request = terrane_brush(client, &ramp, &error);
    if (!request) return complain(error.text);
    const terrane_result *result;
    while (!(result = terrane_take_result(client, request))) {
        if (!keep_up(client)) return false;
    }
    return result->ok || complain(result->error.text);
}

static bool build_road(terrane_client *client, const double line[4], int legs) {
    terrane_error error;
    terrane_viewpoint_desc sight = {.size = sizeof sight, .distance = 100};
    terrane_viewpoint *eye = terrane_viewpoint_create(client, &sight, &error);
    if (!eye) return complain(error.text);
    terrane_begin_stroke(client);
    terrane_pose last = {0};
    for (int leg = 0; leg <= legs; leg++) {
        terrane_pose next = {.x = line[0] + (line[2] - line[0]) * leg / legs,
                             .y = line[1] + (line[3] - line[1]) * leg / legs};
        if (!walk_to(client, eye, &next) || (leg > 0 && !dig(client, last, next))) return false;
        printf("%.3f %.3f %.3f\n", next.x, next.y, next.z - DEPTH_M);
        last = next;
    }
    terrane_end_stroke(client);
    return true;
}

int main(int argc, char **argv) {
    double line[4] = {0, 0, 200, 0};
    bool is_sound = argc == 2 || argc == 6;
    for (int i = 0; argc == 6 && i < 4; i++) {
        char *end;
        line[i] = strtod(argv[2 + i], &end);
        is_sound = is_sound && end != argv[2 + i] && !*end && fabs(line[i]) <= TERRANE_WORLD_EXTENT;
    }
    double length = hypot(line[2] - line[0], line[3] - line[1]);
    if (!is_sound || length < LEG_M || length > MAX_LENGTH_M) {
        complain("usage: road_bot HOST:PORT [X0 Y0 X1 Y1], for a road of 20 m to 100 km within the world");
        return 2;
    }

    terrane_error error;
    terrane_connect_desc desc = {.size = sizeof desc, .address = argv[1]};
    terrane_client *client = terrane_connect(&desc, &error);
    bool is_built = client ? build_road(client, line, (int)(length / LEG_M)) : complain(error.text);
    terrane_disconnect(client);
    return is_built ? 0 : 1;
}
