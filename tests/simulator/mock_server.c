#include "simulator/mock_server.h"

#include "base/memory.h"
#include "mission/mission_codec.h"
#include "simulator/message_samples.h"
#include "terrain/any_page.h"
#include "terrain/asset_format.h"

static status handle(void *context, const message *received, fault *why) {
    (void)why;
    mock_server *self = context;
    self->hello_count += received->type == MESSAGE_HELLO;
    self->hear(self, received);
    return STATUS_OK;
}

void mock_server_tick(mock_server *self) {
    transport *network = self->network;
    for (transport_event event; network->poll(network, &event);) {
        bool is_over = event.kind != TRANSPORT_PACKET;
        if (!is_over && self->talk && !self->is_deaf)
            is_over = session_receive(self->talk, event.how, event.packet, &(fault){{0}}) != STATUS_OK;
        if (!is_over) continue;
        session_destroy(self->talk);
        self->talk = NULL;
        if (event.kind != TRANSPORT_CONNECTED) continue;
        self->talk =
            session_create(&(session_desc){network, event.peer, .own = &self->key, .handle = handle, .context = self});
    }
    if (self->talk) session_flush(self->talk);
    network->flush(network);
}

void mock_server_close(mock_server *self) {
    session_destroy(self->talk);
    self->network->destroy(self->network);
}

void send_on_lane(session *talk, lane_id id, const message *sent) {
    buffer encoded = {0};
    message_encode(sent, &encoded);
    session_send_encoded(talk, id, buffer_bytes(&encoded), false);
    buffer_free(&encoded);
}

void mock_server_send(mock_server *self, const message *sent) {
    message copy = *sent;
    const bytes *blob = message_last_blob(&copy);
    if (self->talk)
        send_on_lane(self->talk, blob && blob->size > PAGE_MAX_PACKED_BYTES ? LANE_BULK : LANE_CONTROL, sent);
}

void mock_server_welcome(mock_server *self, const mission *objects) {
    buffer tree = {0};
    mission_pack(objects, &tree);
    mock_server_send(self, &(message){MESSAGE_WELCOME, .welcome.rights = ROLE_EDITOR, .welcome.is_whole = 1,
                                      .welcome.tree = buffer_bytes(&tree)});
    buffer_free(&tree);
}

void mock_server_send_page(mock_server *self, const message *asked, int32_t low_mm, int32_t high_mm) {
    buffer packed = {0};
    if (asked->key.kind == PAGE_HEIGHT) {
        height_page *page = memory_alloc(1, sizeof *page);
        page->step_mm = 1;
        for (int32_t i = 0; i < PAGE_SAMPLES; i++) page->mm[i] = (i + i / PAGE_SIDE) % 2 ? high_mm : low_mm;
        grid_codec *codec = grid_codec_create();
        any_page_encode(PAGE_HEIGHT, codec, page, &packed);
        grid_codec_destroy(codec);
        free(page);
    }
    mock_server_send(self, &(message){MESSAGE_PAGE, .page.key = asked->key, .page.ticket = asked->want.ticket,
                                      .page.version = 1, .page.packed = buffer_bytes(&packed)});
    buffer_free(&packed);
}

void mock_server_send_texture(mock_server *self, const message *asked, bytes content) {
    buffer description = {0};
    asset_description_write(&description, &(asset_description){ASSET_TEXTURE, .part_count = 1});
    mock_server_send(self, &(message){MESSAGE_DATA, asked->request,
                                      .data = asked->fetch.part ? content : buffer_bytes(&description)});
    buffer_free(&description);
}
