#include "net/udp_address.h"

#include "base/machine.h"
#include "base/text.h"
#include "net/invitation.h"

#include <enet/enet.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define HOST_LETTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"
enum { DEFAULT_PORT = 28512, HOST_MAX_BYTES = 253 };

typedef struct address_parts {
    char host[HOST_MAX_BYTES + 1];
    uint16_t port;
} address_parts;

static status split(const char *text, address_parts *out, fault *why) {
    if (strncmp(text, INVITATION_PREFIX, strlen(INVITATION_PREFIX)) == 0 &&
        !strchr(text, '.')) /* no name server gets a secret */
        return FAIL(why, STATUS_INVALID, "that is an invitation, not an address; give it to --join");
    size_t length = strcspn(text, ":");
    const char *digits = text[length] ? text + length + 1 : NULL;
    double port = DEFAULT_PORT;
    bool port_is_bad = digits && (digits[strspn(digits, DIGITS)] || !text_to_number(digits, &port));
    bool host_is_bad = strspn(text, HOST_LETTERS) != length || (length && strspn(text, DIGITS) == length);
    if (port_is_bad || port > UINT16_MAX || host_is_bad || length > HOST_MAX_BYTES) {
        return FAIL(why, STATUS_INVALID, "\"%.80s\" is not an address; expected HOST:PORT in IPv4, such as %s", text,
                    DEFAULT_ADDRESS);
    }
    *out = (address_parts){"127.0.0.1", (uint16_t)port};
    if (length) snprintf(out->host, sizeof out->host, "%.*s", (int)length, text);
    return STATUS_OK;
}

status udp_address_spell_out(const char *text, address_name *out, fault *why) {
    address_parts parts;
    TRY(split(text, &parts, why));
    snprintf(out->text, sizeof out->text, "%s:%u", parts.host, parts.port);
    return STATUS_OK;
}

status udp_address_parse(const char *text, udp_address *out, fault *why) {
    address_parts parts;
    TRY(split(text, &parts, why));
    ENetAddress found;
    if (enet_address_set_host_ip(&found, parts.host) != 0 && enet_address_set_host(&found, parts.host) != 0)
        return FAIL(why, STATUS_NETWORK, "cannot find an IPv4 address for \"%s\"", parts.host);
    *out = udp_address_of(found.host, parts.port);
    return STATUS_OK;
}

udp_address udp_address_of(uint32_t host, uint16_t port) {
    udp_address made = {.host = host, .port = port};
    char digits[20] = "?";
    enet_address_get_host_ip(&(ENetAddress){.host = host}, digits, sizeof digits);
    snprintf(made.text, sizeof made.text, "%s:%u", digits, port);
    return made;
}

bool udp_address_is_loopback(const udp_address *address) {
    return ENET_NET_TO_HOST_32(address->host) >> 24 == 127;
}

udp_address udp_address_for_others(const udp_address *address) {
    return address->host == ENET_HOST_ANY ? udp_address_of(machine_ipv4_address(), address->port) : *address;
}
