#include "net/key_file.h"

#include "base/file.h"

#include <sodium.h>

enum { KEY_FILE_MAX_BYTES = 256 };

status key_file_read(const char *path, uint8_t key[KEY_BYTES], fault *why) {
    buffer text = {0};
    size_t size = 0;
    file_make_private(path); /* a copy from a backup often is not */
    status result = file_read(path, KEY_FILE_MAX_BYTES, &text, why);
    if (result == STATUS_OK &&
        (sodium_hex2bin(key, KEY_BYTES, buffer_text(&text), text.size, " \r\n", &size, NULL) != 0 || size != KEY_BYTES))
        result = STATUS_DAMAGED;
    if (text.size) sodium_memzero(text.data, text.size);
    buffer_free(&text);
    return result;
}

status key_file_create(const char *path, const uint8_t key[KEY_BYTES], fault *why) {
    char line[2 * KEY_BYTES + 1];
    sodium_bin2hex(line, sizeof line, key, KEY_BYTES);
    line[2 * KEY_BYTES] = '\n';
    status result = file_write(path, (bytes){(const uint8_t *)line, sizeof line}, FILE_SECRET, why);
    sodium_memzero(line, sizeof line);
    return result == STATUS_DENIED ? STATUS_OK : result;
}
