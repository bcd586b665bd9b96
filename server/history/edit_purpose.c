#include "history/edit_purpose.h"

#include "base/text.h"
#include "history/effect.h"

bool edit_purpose_is_to_free_room(const log_entry *entry, const world_news *news) {
    bool only_frees = entry->effects.size > 0, has_removal = false;
    for (wire_reader in = wire_open(entry->effects); wire_has_more(&in);) {
        effect each = effect_read(&in);
        if (each.kind == EFFECT_SWITCH) continue;
        change_kind kind = each.kind == EFFECT_OBJECTS ? each.change.kind : CHANGE_KIND_COUNT;
        bool limits_history =
            news->changes_history_limit && kind == CHANGE_FIELD && text_same(each.change.key, "historyMegabytes");
        bool is_stand_in = kind == CHANGE_INSERT && has_removal && !entry->baseline; /* for the last brush layer */
        has_removal |= kind == CHANGE_REMOVE;
        only_frees &= kind == CHANGE_REMOVE || limits_history || is_stand_in;
    }
    return only_frees || entry->story.kind == STORY_ROLLBACK;
}
