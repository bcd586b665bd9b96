#include "viewer/play_controls.h"

#include <stdio.h>

enum { HANDFUL = 50, SACKFUL = 1000 };

static void throw_confetti(physics_world *play, const terrane_pose *eye, size_t count) {
    confetti_desc cloud = confetti_from_eye(eye, count);
    cloud.seed = play->throws;
    physics_world_throw(play, &cloud);
}

/* The newest that still moves, if any does. */
static void follow_a_body(physics_world *play, terrane_pose *eye) {
    size_t count = bodies_count(play->things), at = count;
    while (at > 0 && bodies_at(play->things, at - 1)->state != BODY_MOVING) at--;
    if (count) physics_world_follow(play, bodies_at(play->things, (at ? at : count) - 1)->id, eye);
}

static void take_keys(physics_world *play, const window_input *input, terrane_pose *eye) {
    const bool *pressed = input->pressed;
    if (pressed[KEY_CONFETTI]) throw_confetti(play, eye, input->held[KEY_FAST] ? SACKFUL : HANDFUL);
    if ((pressed[KEY_WALK] && play->mode == EYE_WALKS) || (pressed[KEY_FOLLOW] && play->mode == EYE_FOLLOWS))
        play->mode = EYE_FLIES;
    else if (pressed[KEY_WALK])
        physics_world_walk(play, eye);
    else if (pressed[KEY_FOLLOW])
        follow_a_body(play, eye);
    if (pressed[KEY_SWEEP]) physics_world_clear(play);
    if (pressed[KEY_COLLIDER]) physics_world_show_collider(play, play->collider ? -1 : COLLIDER_VIEW_ERROR_M, NULL);
}

void play_controls_step(physics_world *play, const window_input *input, double seconds, terrane_pose *eye) {
    physics_world_notice_eye(play, eye);
    take_keys(play, input, eye);
    walker_input wish = {.heading = eye->heading,
                         .forward = window_axis(input, KEY_FORWARD, KEY_BACK),
                         .right = window_axis(input, KEY_RIGHT, KEY_LEFT),
                         .rise = window_axis(input, KEY_RISE, KEY_SINK),
                         .runs = input->held[KEY_FAST],
                         .jumps = input->held[KEY_RISE]};
    physics_world_run(play, &wish, seconds);
    physics_world_place_eye(play, eye);
    physics_world_update_collider(play, eye);
}

void play_controls_describe(const physics_world *play, char *text, size_t size) {
    const char *doing = play->mode == EYE_FOLLOWS ? "following" : "";
    if (play->mode == EYE_WALKS) {
        walker_state state = play->person.state;
        doing = state == WALKER_WAITING ? "waiting for the ground" : state == WALKER_SWIMMING ? "swimming" : "on foot";
    }
    int used = snprintf(text, size, "%s%s", *doing ? "     " : "", doing);
    size_t count = bodies_count(play->things);
    if (count && (size_t)used < size) snprintf(text + used, size - (size_t)used, "     %zu bodies", count);
}
