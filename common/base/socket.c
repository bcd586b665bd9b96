#include "base/socket.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>

static bool turn_on(int socket, int level, int option) {
    return setsockopt(socket, level, option, &(int){1}, sizeof(int)) == 0;
}

/* SO_REUSEADDR would let any account take the port's datagrams. */
bool socket_share_port(int socket) {
    return turn_on(socket, SOL_SOCKET, SO_REUSEPORT);
}

bool socket_note_destinations(int socket) {
    return turn_on(socket, IPPROTO_IP, IP_PKTINFO);
}

bool socket_take_destination(int socket, uint32_t *out) {
    struct in_pktinfo facts;
    _Alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof facts)];
    struct msghdr datagram = {.msg_control = room, .msg_controllen = sizeof room};
    if (recvmsg(socket, &datagram, MSG_DONTWAIT) < 0) return false;
    const struct cmsghdr *note = CMSG_FIRSTHDR(&datagram);
    if (!note || note->cmsg_level != IPPROTO_IP || note->cmsg_type != IP_PKTINFO) return false;
    memcpy(&facts, CMSG_DATA(note), sizeof facts);
    *out = facts.ipi_spec_dst.s_addr; /* unlike ipi_addr, never a broadcast address */
    return true;
}

/* Linux doubles the size that it grants, to allow for its own bookkeeping. */
static size_t buffer_bytes_of(int socket, int option) {
    int size = 0;
    getsockopt(socket, SOL_SOCKET, option, &size, &(socklen_t){sizeof size});
    return (size_t)size / 2;
}

socket_buffers socket_get_buffers(int socket) {
    return (socket_buffers){buffer_bytes_of(socket, SO_RCVBUF), buffer_bytes_of(socket, SO_SNDBUF)};
}
