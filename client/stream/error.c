#include "stream/error.h"

#include "base/memory.h"
#include "base/text.h"

bool error_set(terrane_error *error, terrane_code code, const char *format, ...) {
    if (!error) return false;
    *error = (terrane_error){.code = code};
    TEXT_FROM_FORMAT(error->text, format);
    return false;
}

terrane_code error_code_of(uint64_t wire_status) {
    static const terrane_code codes[] = {
        [STATUS_MALFORMED] = TERRANE_ERROR_PROTOCOL,  [STATUS_INVALID] = TERRANE_ERROR_INVALID,
        [STATUS_NOT_FOUND] = TERRANE_ERROR_NOT_FOUND, [STATUS_LIMIT] = TERRANE_ERROR_LIMIT,
        [STATUS_DENIED] = TERRANE_ERROR_DENIED,       [STATUS_IO] = TERRANE_ERROR_STORAGE,
        [STATUS_DAMAGED] = TERRANE_ERROR_STORAGE,     [STATUS_NETWORK] = TERRANE_ERROR_NETWORK,
        [STATUS_UNSUPPORTED] = TERRANE_ERROR_PROTOCOL};
    if (wire_status == STATUS_OK) return TERRANE_OK;
    return wire_status < COUNT_OF(codes) ? codes[wire_status] : TERRANE_ERROR_OTHER;
}
