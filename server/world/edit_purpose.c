#include "world/edit_purpose.h"

#include "base/text.h"
#include "world/effect.h"

edit_purpose edit_purpose_find(const log_entry *entry) {
    edit_purpose found = {.may_pass_limit = entry->effects.size > 0};
    bool has_removal = false;
    for (wire_reader in = wire_open(entry->effects); wire_has_more(&in);) {
        effect each = effect_read(&in);
        change_kind kind = each.kind == EFFECT_OBJECTS ? each.change.kind : CHANGE_KIND_COUNT;
        bool limits_history = kind == CHANGE_FIELD && text_same(each.change.key, "historyMegabytes");
        bool is_stand_in = kind == CHANGE_INSERT && has_removal && !entry->baseline; /* for the last brush layer */
        has_removal |= kind == CHANGE_REMOVE;
        found.limits_history |= limits_history;
        found.may_pass_limit &= kind == CHANGE_REMOVE || limits_history || is_stand_in;
    }
    found.may_pass_limit |= entry->story.kind == STORY_ROLLBACK;
    return found;
}
