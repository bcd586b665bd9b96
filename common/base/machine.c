#include "base/machine.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <string.h>

/* From how far away it can be reached. The ranges are those of RFC 3927, 1918 and 6598. */
static int reach_of(uint32_t host) {
    if (host >> 24 == 127 || host >> 16 == (169 << 8 | 254)) return 0;
    bool is_private = host >> 24 == 10 || host >> 20 == (172 << 4 | 1) || host >> 16 == (192 << 8 | 168) ||
                      host >> 22 == (100 << 2 | 1);
    return is_private ? 1 : 2;
}

uint32_t machine_ipv4_address(void) {
    uint32_t best = INADDR_LOOPBACK;
    struct ifaddrs *all = NULL;
    if (getifaddrs(&all) != 0) return htonl(best);
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        if (!each->ifa_addr || each->ifa_addr->sa_family != AF_INET || !(each->ifa_flags & IFF_RUNNING)) continue;
        struct sockaddr_in address;
        memcpy(&address, each->ifa_addr, sizeof address);
        if (reach_of(ntohl(address.sin_addr.s_addr)) > reach_of(best)) best = ntohl(address.sin_addr.s_addr);
    }
    freeifaddrs(all);
    return htonl(best);
}
