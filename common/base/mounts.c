#include "base/mounts.h"

#include "base/memory.h"
#include "base/path.h"

#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdint.h>
#include <string.h>
#include <sys/vfs.h>

static const uint32_t network_kinds[] = {
    NFS_SUPER_MAGIC, SMB_SUPER_MAGIC,  CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,  V9FS_MAGIC, AFS_SUPER_MAGIC,
    AFS_FS_MAGIC,    CEPH_SUPER_MAGIC, CODA_SUPER_MAGIC, OCFS2_SUPER_MAGIC, 0x01161970, /* GFS2 */
    0x0bd00bd0,                                                                         /* Lustre */
    0x47504653,                                                                         /* GPFS */
    0x19830326,                                                                         /* BeeGFS */
    0x786f4256, /* VirtualBox's shared folders */
};

static const char *const local_fuse_kinds[] = {"fuseblk",        "fuse.fuse-overlayfs", "fuse.mergerfs", "fuse.bindfs",
                                               "fuse.gocryptfs", "fuse.encfs",          "fuse.shfs"};

static bool lies_under(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/' || !path[length]);
}

/* All of FUSE has one number, so only the table of mounts tells sshfs from a disk. The last mount over a path counts.
 */
static bool is_local_fuse(const char *path) {
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table) return false;
    char *whole = path_absolute(path), texts[3 * PATH_MAX];
    bool is_local = false;
    for (struct mntent mount; getmntent_r(table, &mount, texts, sizeof texts);) {
        if (!lies_under(whole, mount.mnt_dir)) continue;
        is_local = false;
        for (size_t i = 0; i < COUNT_OF(local_fuse_kinds); i++)
            is_local |= strcmp(mount.mnt_type, local_fuse_kinds[i]) == 0;
    }
    free(whole);
    endmntent(table);
    return is_local;
}

bool mounts_is_on_network(const char *path) {
    struct statfs facts;
    if (statfs(path, &facts) != 0) return false;
    for (size_t i = 0; i < COUNT_OF(network_kinds); i++) {
        if ((uint32_t)facts.f_type == network_kinds[i]) return true;
    }
    return facts.f_type == FUSE_SUPER_MAGIC && !is_local_fuse(path);
}
