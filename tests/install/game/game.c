/* Prints the height at the origin. It is both C and C++. */
#include <terrane.h>

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    terrane_connect_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.address = argv[argc - 1];
    terrane_error error;
    terrane_client *client = terrane_connect(&desc, &error);
    if (!client) return 1;

    terrane_hold *origin = NULL;
    double height = 0;
    while (!origin || !terrane_hold_is_ready(client, origin)) {
        terrane_idle(client, 10);
        terrane_state state = terrane_poll(client);
        if (state == TERRANE_CLOSED) return 1;
        if (state == TERRANE_READY && !origin) origin = terrane_hold_area(client, 0, 0, 0, 1, 1, &error);
    }
    terrane_height(client, 0, 0, 0, &height);
    printf("%.2f\n", height);
    terrane_release(client, origin);
    terrane_disconnect(client);
    return 0;
}
