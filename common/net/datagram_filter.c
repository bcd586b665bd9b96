#include "net/datagram_filter.h"

#include <enet/enet.h>
#include <string.h>

/* A connection sends reliably only its handshake and its last words. */
enum { MAX_RELIABLE_PACKETS = 64 };

/* The size of the data that follows the command, or -1 if it is refused. */
static int review(ENetProtocol *command) {
    switch (command->header.command & ENET_PROTOCOL_COMMAND_MASK) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        if (ENET_NET_TO_HOST_16(command->header.reliableSequenceNumber) > MAX_RELIABLE_PACKETS) return -1;
        return command->sendReliable.dataLength ? ENET_NET_TO_HOST_16(command->sendReliable.dataLength) : -1;
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        return command->sendUnsequenced.dataLength ? ENET_NET_TO_HOST_16(command->sendUnsequenced.dataLength) : -1;
    case ENET_PROTOCOL_COMMAND_CONNECT:
        command->connect.incomingBandwidth = command->connect.outgoingBandwidth = 0;
        return 0;
    case ENET_PROTOCOL_COMMAND_VERIFY_CONNECT:
        command->verifyConnect.incomingBandwidth = command->verifyConnect.outgoingBandwidth = 0;
        return 0;
    case ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT:
        command->bandwidthLimit.incomingBandwidth = command->bandwidthLimit.outgoingBandwidth = 0;
        return 0;
    case ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE:
        command->throttleConfigure.packetThrottleDeceleration = 0;
        return 0;
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_DISCONNECT:
    case ENET_PROTOCOL_COMMAND_PING:
        return 0;
    default:
        return -1;
    }
}

bool datagram_filter_admits(uint8_t *datagram, size_t size) {
    if (size < sizeof(enet_uint16) || size > DATAGRAM_MAX_BYTES) return false;
    unsigned flags = (unsigned)datagram[0] << 8;
    if (flags & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) return false;
    size_t at = flags & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? sizeof(ENetProtocolHeader) : sizeof(enet_uint16);
    while (at < size) {
        unsigned kind = datagram[at] & ENET_PROTOCOL_COMMAND_MASK;
        size_t command_size = kind < ENET_PROTOCOL_COMMAND_COUNT ? enet_protocol_command_size(datagram[at]) : 0;
        if (!command_size || command_size > size - at) return false;
        ENetProtocol command;
        memcpy(&command, datagram + at, command_size);
        int data_size = review(&command);
        if (data_size < 0) return false;
        memcpy(datagram + at, &command, command_size);
        at += command_size + (size_t)data_size;
    }
    return at == size;
}
