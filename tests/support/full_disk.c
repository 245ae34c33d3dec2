/* Preloaded into a program, this asks full_disk.py before each call that changes a file under $FULL_DISK_FOLDER.
 * At this level it also sees the writes of DuckDB and Arrow. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int fails(const char *call, const char *path) {
    const char *folder = getenv("FULL_DISK_FOLDER");
    if (!folder || strncmp(path, folder, strlen(folder))) return 0;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, getenv("FULL_DISK_SOCKET"), sizeof address.sun_path - 1);
    char question[PATH_MAX + 64], answer = 0;
    int size = snprintf(question, sizeof question, "%d %s %s", getpid(), call, path);
    int test = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (!connect(test, (struct sockaddr *)&address, sizeof address) && send(test, question, size, MSG_NOSIGNAL) > 0)
        while (recv(test, &answer, 1, 0) < 0 && errno == EINTR) {}
    close(test);
    if (answer == 'y') errno = ENOSPC;
    return answer == 'y';
}

static int fails_on_file(const char *call, int file) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && fails(call, path);
}

/* Only a write that begins a block needs room. */
static int write_fails(int file, off_t at, size_t size) {
    return at >= 0 && (at + 4095) / 4096 != (at + size + 4095) / 4096 && fails_on_file("write", file);
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define WRAP(type, name, parameters, arguments, failing) \
    type name parameters { return failing ? -1 : REAL(name) arguments; }
#define WRAP_OPEN(name) \
    int name(const char *path, int flags, ...) { \
        va_list rest; \
        va_start(rest, flags); \
        mode_t mode = va_arg(rest, mode_t); \
        va_end(rest); \
        return flags & O_CREAT && fails("open", path) ? -1 : REAL(name)(path, flags, mode); \
    }

WRAP_OPEN(open)
WRAP_OPEN(open64)
WRAP(ssize_t, write, (int file, const void *data, size_t size), (file, data, size),
     write_fails(file, lseek(file, 0, SEEK_CUR), size))
WRAP(ssize_t, pwrite, (int file, const void *data, size_t size, off_t at), (file, data, size, at),
     write_fails(file, at, size))
WRAP(ssize_t, pwrite64, (int file, const void *data, size_t size, off64_t at), (file, data, size, at),
     write_fails(file, at, size))
WRAP(int, fsync, (int file), (file), fails_on_file("fsync", file))
WRAP(int, rename, (const char *from, const char *to), (from, to), fails("rename", to))
WRAP(int, mkdir, (const char *path, mode_t mode), (path, mode), access(path, F_OK) && fails("mkdir", path))
WRAP(int, unlink, (const char *path), (path), !access(path, F_OK) && fails("unlink", path))
