#include "support/examples.h"

#include "base/file.h"
#include "base/text.h"

const char *example_file(const char *path) {
    buffer content = {0};
    assert_ok(file_read(text_of(SOURCE_DIR "/%s", path), SIZE_MAX, &content, &why));
    const char *text = memcpy(test_memory(content.size + 1), buffer_text(&content), content.size);
    buffer_free(&content);
    return text;
}

bytes example_bytes(const char *text) {
    uint8_t *content = test_memory(strspn(text, " \n0123456789abcdef") / 2 + 1);
    size_t size = 0;
    for (text += strspn(text, " \n"); strcspn(text, " \n") == 2; text += 2 + strspn(text + 2, " \n"), size++) {
        if (!text_read_hex((char[]){text[0], text[1], 0}, content + size, 1)) break;
    }
    return (bytes){content, size};
}

const char *example_text(bytes content) {
    buffer digits = {0};
    for (size_t i = 0; i < content.size; i++) buffer_print(&digits, "%s%02x", i ? " " : "", content.data[i]);
    const char *text = memcpy(test_memory(digits.size + 1), buffer_text(&digits), digits.size);
    buffer_free(&digits);
    return text;
}
