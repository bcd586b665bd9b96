#include "formats/taml_file.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/gdal_access.h"
#include "mission/mis_text.h"

#include <cpl_minixml.h>
#include <string.h>

#define TAML_MAX_BYTES MIB
#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

static bool is_text(const char *value, size_t max_bytes) {
    return strlen(value) <= max_bytes && text_is_utf8(bytes_of_text(value));
}

/* XML allows more in a name than a mission does. */
static bool is_key(const char *name) {
    return is_text(name, NAME_MAX_BYTES) && !name[strspn(name, WORD_LETTERS)] && (*name < '0' || *name > '9');
}

static void add_elements(const CPLXMLNode *first, object *parent) {
    for (const CPLXMLNode *node = first; node; node = node->psNext) {
        if (node->eType != CXT_Element || *node->pszValue == '?' || object_depth(parent) == MISSION_MAX_DEPTH) continue;
        const char *name = CPLGetXMLValue(node, "Name", "");
        object *added =
            mission_add(parent->owner, parent, 0, node->pszValue, is_text(name, NAME_MAX_BYTES) ? name : "");
        for (const CPLXMLNode *each = node->psChild; each && added->fields.count < OBJECT_MAX_FIELDS;
             each = each->psNext) {
            const char *value = each->eType == CXT_Attribute && each->psChild ? each->psChild->pszValue : NULL;
            if (value && is_key(each->pszValue) && !text_same(each->pszValue, "Name") &&
                is_text(value, VALUE_MAX_BYTES))
                object_append_field(added, each->pszValue, value);
        }
        add_elements(node->psChild, added);
    }
}

status taml_file_read(const char *path, mission **out, fault *why) {
    SCOPED(buffer) saved = {0}, text = {0};
    TRY(file_read(path, TAML_MAX_BYTES, &saved, why));
    if (!mis_text_decode(buffer_bytes(&saved), &text)) return FAIL(why, STATUS_INVALID, "%s is not a text file", path);
    gdal_start();
    CPLXMLNode *document = CPLParseXMLString(buffer_text(&text));
    if (!document) return FAIL(why, STATUS_INVALID, "%s is not XML (%s)", path, gdal_reason());
    add_elements(document, &(*out = mission_create())->top);
    CPLDestroyXMLNode(document);
    return STATUS_OK;
}
