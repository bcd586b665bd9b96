#include "mission/mis_writer.h"

#include "base/text.h"
#include "mission/mis_lexer.h"

#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
enum { INDENT = 3 }; /* as Torque's editor writes */

static void write_control(uint32_t code_point, buffer *out) {
    static const char meanings[] = "\n\r\t", letters[] = "nrt";
    const char *known = code_point < ' ' ? strchr(meanings, (int)code_point) : NULL;
    if (known)
        buffer_print(out, "\\%c", letters[known - meanings]);
    else
        buffer_print(out, code_point <= 0xff ? "\\x%02x" : "\\u%04x", code_point);
}

/* A backslash that starts no escape stands alone, since to Torque it may start a colour code. In a path, backslashes
 * part folders, so an escape is joined in as a string of its own. */
static void write_quoted(bytes text, bool is_path, buffer *out) {
    const char *join = is_path ? "\" @ \"" : "";
    buffer_append(out, "\"", 1);
    for (size_t i = 0, length; i < text.size; i += length ? length : 1) {
        uint8_t letter = text.data[i], next = i + 1 < text.size ? text.data[i + 1] : 0;
        uint32_t control;
        if ((length = text_scan_control((bytes){text.data + i, text.size - i}, &control))) {
            buffer_print(out, "%s", join);
            write_control(control, out);
            buffer_print(out, "%s", join);
            continue;
        }
        if (letter == '"' || (letter == '\\' && (next != 'c' || is_path))) buffer_print(out, "\\");
        buffer_append(out, &letter, 1);
    }
    buffer_append(out, "\"", 1);
}

static void write_word(bytes word, buffer *out) {
    const char *text = (const char *)word.data;
    bool is_plain =
        strspn(text, LETTERS DIGITS) >= word.size && (strchr(LETTERS, *text) || strspn(text, DIGITS) >= word.size);
    if (word.size && is_plain)
        buffer_append(out, word.data, word.size);
    else
        write_quoted(word, false, out);
}

static void write_field(const object *holder, const object_field *field, int depth, buffer *out) {
    size_t length = strlen(field->key), stem = strcspn(field->key, "[");
    buffer_print(out, "%*s%.*s", depth * INDENT, "", (int)stem, field->key);
    if (stem + 1 < length) {
        buffer_print(out, "[");
        write_word((bytes){(const uint8_t *)field->key + stem + 1, length - stem - 2}, out);
        buffer_print(out, "]");
    }
    const field_spec *known = schema_find_field(holder->kind, field->key);
    buffer_print(out, " = ");
    write_quoted(bytes_of_text(field->text), known && schema_names_file(known), out);
    buffer_print(out, ";\n");
}

static void write_object(const object *written, int depth, buffer *out) {
    buffer_print(out, "%*snew %s(", depth * INDENT, "", written->class_name);
    if (*written->name) write_word(bytes_of_text(written->name), out);
    buffer_print(out, ") {\n");
    size_t start = out->size;
    for (size_t i = 0; i < written->fields.count; i++) {
        if (!written->fields.items[i].derived) write_field(written, &written->fields.items[i], depth + 1, out);
    }
    LIST_FOR_EACH (node, &written->children) {
        if (out->size > start) buffer_print(out, "\n");
        write_object(node->item, depth + 1, out);
    }
    buffer_print(out, "%*s};\n", depth * INDENT, "");
}

static bool starts_with_word_of(const char *text, size_t length) {
    mis_lexer lexer;
    mis_lexer_open(&lexer, text, text);
    bool is_word = lexer.kind == TOKEN_WORD && lexer.text.size == length && lexer.next == text + length;
    mis_lexer_close(&lexer);
    return is_word;
}

bool mis_can_write(const mission *objects) {
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (!starts_with_word_of(each->class_name, strlen(each->class_name))) return false;
        for (size_t i = 0; i < each->fields.count; i++) {
            const char *key = each->fields.items[i].key;
            if (!starts_with_word_of(key, strcspn(key, "["))) return false;
        }
    }
    return true;
}

void mis_write(const mission *objects, buffer *out) {
    LIST_FOR_EACH (node, &objects->top.children) {
        write_object(node->item, 0, out);
    }
}
