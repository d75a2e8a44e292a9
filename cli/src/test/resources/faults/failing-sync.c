// Preloaded into a server, it makes fsync and fdatasync fail with EIO while the file $FAILING_SYNC exists.
// That file holds a pattern for the paths that fail. If the pattern starts with `!`, only one call fails.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fails(int descriptor) {
    char pattern[256] = {0}, link[64], path[4096] = {0};
    const char *control = getenv("FAILING_SYNC");
    int file = open(control, O_RDONLY);
    if (file < 0) return 0;
    ssize_t length = read(file, pattern, sizeof pattern - 1);
    close(file);
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (length <= 0 || readlink(link, path, sizeof path - 1) < 0) return 0;
    int once = pattern[0] == '!';
    return fnmatch(pattern + once, path, 0) == 0 && (!once || unlink(control) == 0);
}

static int sync_with(long call, int descriptor) {
    if (!fails(descriptor)) return syscall(call, descriptor);
    errno = EIO;
    return -1;
}

int fsync(int descriptor) { return sync_with(SYS_fsync, descriptor); }

int fdatasync(int descriptor) { return sync_with(SYS_fdatasync, descriptor); }
