#include "commands/completion.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "commands/command.h"
#include "commands/command_line.h"
#include "mission/schema.h"

#include <ctype.h>
#include <string.h>

enum { MAX_CHOICES = 80 };

typedef struct search {
    const terrane_client *client;
    const char *word;
    buffer agreed, listed; /* each listed one has spaces around it */
    size_t count;
} search;

static size_t shared_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && tolower((unsigned char)a[length]) == tolower((unsigned char)b[length])) length++;
    return length;
}

/* `ending` is what follows the word, once it is the only one. */
static void offer(search *self, const char *start, const char *word, const char *ending) {
    char whole[320], spaced[sizeof whole + 2];
    snprintf(whole, sizeof whole, "%s%s%s", start, word, ending);
    snprintf(spaced, sizeof spaced, " %s ", word);
    if (!*word || shared_length(whole, self->word) < strlen(self->word) || strstr(buffer_text(&self->listed), spaced))
        return;
    if (self->count++)
        self->agreed.size = shared_length(buffer_text(&self->agreed), whole);
    else
        buffer_print(&self->agreed, "%s", whole);
    if (self->count <= MAX_CHOICES) buffer_print(&self->listed, "%s", spaced);
}

/* The first words of all commands, or the second words of those that start with `first`. */
static void offer_commands(search *self, const char *first) {
    const command *each;
    for (size_t i = 0; (each = command_at(i)); i++) {
        command_name name = command_split_name(each);
        if (!first) offer(self, "", name.first, " ");
        if (first && name.second && text_same(first, name.first)) offer(self, "", name.second, " ");
    }
}

static void offer_fields(search *self, const char *class_name, const char *start, const char *ending) {
    const class_spec *spec = schema_class(class_name ? schema_find_class(class_name) : CLASS_FOREIGN);
    for (size_t i = 0; i < spec->field_count; i++) offer(self, start, spec->fields[i].name, ending);
}

static const char *class_of(const search *self, const char *name) {
    return terrane_get_object(self->client, terrane_find_object(self->client, name)).class_name;
}

static void offer_objects(search *self, bool with_field) {
    char name[NAME_MAX_BYTES + 2];
    const char *dot = strrchr(self->word, '.');
    if (with_field && dot) {
        snprintf(name, sizeof name, "%.*s", (int)(dot - self->word), self->word);
        const char *class_name = class_of(self, name);
        snprintf(name, sizeof name, "%.*s", (int)(dot - self->word + 1), self->word);
        offer_fields(self, class_name, name, " ");
        return;
    }
    for (terrane_id id = 0; (id = terrane_next_object(self->client, id));)
        offer(self, "", terrane_get_object(self->client, id).name, with_field ? "." : " ");
}

/* The usage tells what kinds of word a command takes. */
static void offer_arguments(search *self, const command *spec, const word_list *words) {
    bool is_new = strstr(spec->usage, "CLASS") == spec->usage;
    if (is_new && words->count == 1) {
        for (class_id id = CLASS_FOREIGN + 1; id < CLASS_COUNT; id++) offer(self, "", schema_class(id)->name, " ");
    } else if (strstr(spec->usage, "FIELD=") && words->count > 1) {
        offer_fields(self, is_new ? words->items[1] : class_of(self, words->items[1]), "", "=");
    } else if (strstr(spec->usage, "NAME") == spec->usage) {
        offer_objects(self, strstr(spec->usage, "NAME.FIELD") && words->count == 1);
    }
    for (int id = 1; strstr(spec->usage, "MATERIAL") && id <= MATERIAL_MAX_ID; id++) {
        terrane_material material = terrane_get_material(self->client, (uint8_t)id);
        if (material.object) offer(self, "", material.name, " ");
    }
    size_t count = 0;
    const terrane_person *people = strstr(spec->usage, "USER") ? terrane_get_people(self->client, &count) : NULL;
    for (size_t i = 0; i < count; i++) offer(self, "", people[i].name, " ");
    for (const char *const *name = spec->options; name && *name; name++) offer(self, "", *name, "=");
}

void completion_extend(const terrane_client *client, const char *typed, buffer *line, buffer *choices) {
    const char *space = strrchr(typed, ' ');
    search found = {client, .word = space ? space + 1 : typed};
    SCOPED_MEMORY char *before = memory_copy_text(typed);
    before[found.word - typed] = 0;
    buffer_print(line, "%s", before);
    word_list words = {0};
    const command *spec = NULL;
    fault ignored;
    if (command_line_split(before, &words, &ignored) == STATUS_OK) {
        bool asks_help = words.count == 1 && text_same(words.items[0], "help");
        if (words.count <= 1) offer_commands(&found, words.count && !asks_help ? words.items[0] : NULL);
        if (words.count && command_find(words.items, words.count, &spec, &ignored) == STATUS_OK)
            offer_arguments(&found, spec, &words);
    }
    buffer_print(line, "%s", found.count ? buffer_text(&found.agreed) : found.word);
    if (found.count > 1)
        buffer_print(choices, "%s%s", buffer_text(&found.listed), found.count > MAX_CHOICES ? " and more" : "");
    buffer_free(&found.agreed);
    buffer_free(&found.listed);
    free(words.items);
}
