#include "history/edit_draft.h"

#include "base/text.h"

#include <stdlib.h>

void edit_draft_free(edit_draft *self) {
    buffer_free(&self->effects);
    buffer_free(&self->notes);
    free(self->read_ground.items);
    self->read_ground = (area_list){0};
}

void edit_draft_describe(edit_draft *self, const char *format, ...) {
    TEXT_FROM_FORMAT(self->story.what, format);
}
