#include "base/socket.h"

#include <netinet/in.h>
#include <netinet/udp.h>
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

size_t socket_send_runs(int socket, const uint8_t *datagrams, const socket_run *runs, size_t count) {
    enum { RUNS_A_CALL = 256 };
    struct mmsghdr messages[RUNS_A_CALL];
    struct {
        struct sockaddr_in to;
        struct iovec content;
        _Alignas(struct cmsghdr) char note[CMSG_SPACE(sizeof(uint16_t))];
    } parts[RUNS_A_CALL];
    for (size_t sent = 0;;) {
        unsigned batch = 0;
        for (const socket_run *run = runs + sent; batch < RUNS_A_CALL && run < runs + count; run++, batch++) {
            parts[batch].to = (struct sockaddr_in){AF_INET, htons(run->port), .sin_addr = {run->host}};
            parts[batch].content = (struct iovec){(void *)(datagrams + run->start), run->size};
            struct msghdr *header = &messages[batch].msg_hdr;
            *header = (struct msghdr){.msg_name = &parts[batch].to,
                                      .msg_namelen = sizeof parts->to,
                                      .msg_iov = &parts[batch].content,
                                      .msg_iovlen = 1};
            if (run->size == run->datagram_size) continue;
            header->msg_control = memset(parts[batch].note, 0, sizeof parts->note);
            header->msg_controllen = sizeof parts->note;
            struct cmsghdr *note = CMSG_FIRSTHDR(header);
            *note = (struct cmsghdr){
                .cmsg_len = CMSG_LEN(sizeof(uint16_t)), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
            memcpy(CMSG_DATA(note), &(uint16_t){(uint16_t)run->datagram_size}, sizeof(uint16_t));
        }
        int taken = batch ? sendmmsg(socket, messages, batch, MSG_DONTWAIT) : 0;
        sent += taken > 0 ? (size_t)taken : 0;
        if (taken < RUNS_A_CALL) return sent;
    }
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
