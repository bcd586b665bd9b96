#include "editor/connect_box.h"

#include <string.h>

enum { BOX_WIDTH = 400, LABEL_WIDTH = 90 };

void connect_box_free(connect_box *self) {
    terrane_disconnect(self->trying);
    self->trying = NULL;
}

static void try_to_connect(connect_box *self, terrane_connect_desc desc) {
    connect_box_free(self);
    desc.name = *self->name ? self->name : NULL;
    *self->failure.text = 0;
    self->trying = terrane_connect(&desc, &self->failure);
}

/* What is pasted often has spaces around it. An invitation from the command line keeps the address that came with it.
 */
static void try_as_typed(connect_box *self) {
    char word[sizeof self->server];
    const char *start = self->server + strspn(self->server, " \t");
    snprintf(word, sizeof word, "%.*s", (int)strcspn(start, " \t"), start);
    terrane_connect_desc desc = self->desc;
    if (!desc.invitation || strcmp(desc.invitation, word) != 0) {
        bool is_invitation = strstr(word, TERRANE_INVITATION_PREFIX) == word;
        desc.invitation = is_invitation ? word : NULL;
        desc.address = is_invitation || !*word ? NULL : word;
    }
    try_to_connect(self, desc);
}

void connect_box_begin(connect_box *self, const settings *kept, const terrane_connect_desc *desc) {
    self->desc = *desc;
    const char *given = desc->invitation ? desc->invitation : desc->address;
    snprintf(self->server, sizeof self->server, "%s", given ? given : kept->address);
    snprintf(self->name, sizeof self->name, "%s", desc->name ? desc->name : kept->name);
    try_to_connect(self, *desc);
}

void connect_box_resume(connect_box *self, const char *reason) {
    snprintf(self->failure.text, sizeof self->failure.text, "%s", reason);
    self->was_connected = true;
    self->has_focused = true; /* keys that were meant for flying must not spoil the address */
}

terrane_client *connect_box_advance(connect_box *self, settings *kept) {
    terrane_client *client = self->trying;
    terrane_state state = client ? terrane_poll(client) : TERRANE_CONNECTING;
    if (state == TERRANE_CONNECTING) return NULL;
    if (state == TERRANE_CLOSED) {
        snprintf(self->failure.text, sizeof self->failure.text, "%s", terrane_close_reason(client));
        connect_box_free(self);
        return NULL;
    }

    /* An invitation is spent now, and the address is the way back. */
    snprintf(self->server, sizeof self->server, "%s", terrane_get_info(client)->address);
    if (self->was_typed || self->desc.invitation) memcpy(kept->address, self->server, sizeof kept->address);
    if (self->was_typed) memcpy(kept->name, self->name, sizeof kept->name);
    self->trying = NULL;
    return client;
}

static bool show_field(const char *label, const char *id, const char *hint, char *text, bool takes_focus) {
    ui_label(UI_GREY, label);
    ui_same_line(LABEL_WIDTH);
    ui_next_width(-1);
    return ui_text_field(id, hint, text, SETTINGS_LINE_BYTES, &(ui_typing){.takes_focus = takes_focus});
}

void connect_box_show(connect_box *self, ui_point window_size) {
    ui_draw_box((ui_box){0, 0, window_size.x, window_size.y}, 0x2b3a4dff, true);
    ui_box place = {window_size.x / 2, window_size.y / 2, fminf(BOX_WIDTH, window_size.x), 0};
    if (!ui_begin_panel("Connect", place, (ui_point){0.5f, 0.5f})) return;
    ui_text(UI_WHITE, "%s", self->was_connected ? "The connection has ended" : "Connect to a Terrane world");
    ui_separator();
    bool asked = show_field("Server", "##server", "HOST:PORT, or an invitation", self->server, !self->has_focused);
    self->has_focused = ui_get_input().has_active_item || (self->has_focused && !asked);
    asked |= show_field("Your name", "##name", "what others see", self->name, false);
    asked |= ui_button("Connect", -1, true);
    ui_paragraph(UI_GREY, "The server is an address, or an invitation that you paste with Ctrl+V.");
    ui_paragraph(self->trying ? UI_GREY : UI_RED, self->trying ? "Connecting..." : self->failure.text);
    ui_end();
    if (!asked) return;
    self->was_typed = true;
    self->was_connected = false;
    try_as_typed(self);
}
