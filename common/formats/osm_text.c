#include "formats/osm_text.h"

#include "base/memory.h"

#include <cpl_port.h>
#include <stdbool.h>
#include <string.h>

#define SPACES " \t\n"

/* From the name of an element to the `>` of its start tag, or to the end of the text. A value may hold a `>`. */
static char *scan_start_tag(char *at, bool *is_deleted) {
    for (const char *name = at; *at && *at != '>'; at++) {
        if (strchr(SPACES, at[-1]) && !strchr(SPACES "=\"'", *at)) name = at;
        char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        if (!closing) continue;
        *is_deleted |= (STARTS_WITH(name, "action") && STARTS_WITH(at + 1, "delete")) ||
                       (STARTS_WITH(name, "visible") && STARTS_WITH(at + 1, "false"));
        at = closing;
    }
    return at;
}

void osm_text_blank_deleted(char *text) {
    static const char *const tags[][2] = {{"<node", "</node"}, {"<way", "</way"}, {"<relation", "</relation"}};
    for (char *at = text; (at = strchr(at, '<'));) {
        char *start = at++;
        for (size_t i = 0; i < COUNT_OF(tags); i++) {
            if (strncmp(start, tags[i][0], strlen(tags[i][0])) != 0) continue;
            bool is_deleted = false;
            at = scan_start_tag(at, &is_deleted);
            if (!is_deleted) continue;
            if (*at && at[-1] != '/') at = strstr(at, tags[i][1]);
            if (!at || !(at = strchr(at, '>'))) return; /* the driver will say that it is cut short */
            for (at++; start < at; start++) *start = *start == '\n' ? '\n' : ' ';
            break;
        }
    }
}
