#include "helpers/opener/routes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/syscall.h>

#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/os/mountinfo.h"
#include "common/os/procfs.h"
#include "helpers/opener/fsuid.h"
#include "helpers/opener/open_nofollow.h"

#ifndef SYS_faccessat2
#define SYS_faccessat2 439
#endif

bool route_is_in_use(const struct file_route *link)
{
    return strcmp(proc_link_target(link->start.text).text, link->target.text) == 0;
}

static bool leads_to_file(const struct open_request *request, struct file_route *link,
                          struct file_stamp *stamp)
{
    if (file_stamp_of_link(link->start.text, stamp, NULL)) {
        link->target = proc_link_target(link->start.text);
        return link->target.text[0] && same_inode(stamp->inode, request->inode) &&
               (!request->use.descriptor || stamp->device == request->stamp.device);
    }
    if (errno != EACCES)
        return false;
    /* The child that reads it as the user checks the inode. */
    link->target = proc_link_target(link->start.text);
    return link->target.text[0];
}

struct mapping_search {
    uint64_t inode, start, end;
};

static void match_mapping(void *context, const struct mapping *mapping)
{
    struct mapping_search *search = context;
    if (mapping->executable && mapping->inode == search->inode)
        *search = (struct mapping_search){search->inode, mapping->start, mapping->end};
}

static struct path mapping_link(pid_t pid, uint64_t start, uint64_t end)
{
    return path_of("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, start, end);
}

static bool is_old_enough(const struct file_use *use)
{
    return use->descriptor || monotonic_now() >= use->since + MIN_USE_SECONDS;
}

static bool find_link(const struct open_request *request, struct file_route *link,
                      struct file_stamp *stamp)
{
    const struct file_use *use = &request->use;
    link->start = use->descriptor       ? path_of("/proc/%d/fd/%d", use->pid, use->descriptor)
                  : request->is_library ? mapping_link(use->pid, use->start, use->end)
                                        : path_of("/proc/%d/exe", use->pid);
    if (leads_to_file(request, link, stamp))
        return true;
    /* Whoever reads the maps of a process that ends keeps all its files open meanwhile. */
    if (!request->is_library || !is_old_enough(use))
        return false;
    struct mapping_search search = {.inode = request->inode};
    proc_visit_mappings(use->pid, match_mapping, &search);
    link->start = mapping_link(use->pid, search.start, search.end);
    return leads_to_file(request, link, stamp);
}

bool route_by_link(const struct open_request *request, struct file_route *link,
                   struct file_stamp *stamp)
{
    *link = (struct file_route){.kind = BY_LINK, .viewer = request->use.pid};
    if (request->use.pid && find_link(request, link, stamp))
        return true;
    *stamp = (struct file_stamp){0};
    return false;
}

static struct path root_of(pid_t viewer)
{
    return viewer ? path_of("/proc/%d/root", viewer) : path_of("/");
}

static bool job_can_unmount(const struct open_request *request, pid_t viewer,
                            const struct mount_entry *mount)
{
    /* A container's root goes with its last process, but what chroot entered stays behind. */
    if (viewer && strcmp(proc_link_target(root_of(viewer).text).text, "/") != 0)
        return true;
    return mount_is_removable(mount, request->user.uid,
                              viewer && !shares_namespace(viewer, "user"));
}

/* Before Linux 5.8 there is no asking, and every directory counts as writable. */
static bool user_can_delete(const struct open_request *request, pid_t viewer, const char *path)
{
    AUTO_CLOSE int root = open(root_of(viewer).text, O_PATH | O_CLOEXEC);
    if (root < 0 || fsuid_become(&request->user) < 0)
        return true;
    AUTO_CLOSE int directory =
        open_nofollow(root, path_of("%.*s", (int)(base_name(path) - path), path).text);
    struct stat status;
    bool is_denied = fstat(directory, &status) == 0 && status.st_uid != request->user.uid &&
                     syscall(SYS_faccessat2, directory, ".", W_OK, AT_EACCESS) < 0 &&
                     (errno == EACCES || errno == EROFS);
    return fsuid_restore(!is_denied);
}

/* A shell or another job on this node may remove the job's files as soon as it has ended. Removing
 * them on another node is not disturbed by what this one has open. */
static bool user_is_present(const struct open_request *request)
{
    static struct {
        uint32_t job;
        double until;
        bool answer;
    } last;
    if (last.job != request->job || monotonic_now() > last.until) {
        last.job = request->job;
        last.until = monotonic_now() + EPILOG_WAIT_SECONDS;
        last.answer = proc_has_user(request->user.uid);
    }
    return last.answer;
}

/* Each file of a process that has ended comes here, and a node may have hundreds of mounts. */
static bool find_mount(pid_t viewer, const char *path, struct mount_entry *found)
{
    static struct own_mounts own = {.changes = -1};
    return viewer ? mount_of(viewer, path, found) : own_mount_of(&own, path, found);
}

/* Its files may lie on NFS, and be removed as soon as the container has ended. */
static bool is_containers_image(pid_t viewer, const char *path, const struct mount_entry *mount)
{
    struct mount_entry own;
    return viewer && (mount->is_stacked || strcmp(mount->point.text, "/") == 0) &&
           (!find_mount(0, path, &own) || own.device != mount->device);
}

/* Whether the file at `path`, as `viewer` sees it, may be read at once. In a container's image that
 * holds only while the viewer lives, so the route is then watched. */
static bool is_free(const struct open_request *request, enum job_phase phase, pid_t viewer,
                    const char *path, struct file_route *route)
{
    struct mount_entry mount;
    if (!find_mount(viewer, path, &mount))
        return false;
    route->is_on_fuse = mount.is_fuse;
    if (phase == PHASE_EPILOG && !viewer && (!mount.hides_open_files || !user_is_present(request)))
        return true;
    if (phase == PHASE_RELEASED && (viewer || strcmp(mount.point.text, "/") != 0))
        return false;
    route->is_watched = is_containers_image(viewer, path, &mount);
    return !job_can_unmount(request, viewer, &mount) &&
           (!mount.hides_open_files || mount.is_read_only ||
            !user_can_delete(request, viewer, path));
}

static void add_by_path(const struct open_request *request, enum job_phase phase, pid_t viewer,
                        struct file_routes *routes)
{
    struct file_route route = {.kind = BY_PATH, .start = root_of(viewer), .viewer = viewer};
    route.target = proc_link_target(route.start.text);
    if (is_free(request, phase, viewer, request->path.text, &route))
        routes->all[routes->count++] = route;
    else if (routes->otherwise == OPEN_EXAMINED)
        routes->otherwise = OPEN_NOT_IN_USE;
}

static bool sees_other_mounts(pid_t viewer)
{
    struct path root = proc_link_target(root_of(viewer).text);
    return root.text[0] && (strcmp(root.text, "/") != 0 || !shares_namespace(viewer, "mnt"));
}

void routes_find(const struct open_request *request, enum job_phase phase,
                 const struct file_route *link, struct file_routes *routes)
{
    routes->count = 0;
    routes->otherwise = OPEN_EXAMINED;
    struct file_route watched = {0};
    bool is_last_resort = false;
    if (link && phase != PHASE_RELEASED) {
        watched = *link;
        bool is_memfd = strncmp(link->target.text, "/memfd:", strlen("/memfd:")) == 0 &&
                        !strchr(link->target.text + 1, '/');
        if (is_memfd || is_free(request, phase, request->use.pid, link->target.text, &watched)) {
            routes->all[routes->count++] = watched;
        } else if (is_old_enough(&request->use)) {
            watched.is_watched = is_last_resort = true;
        } else {
            routes->otherwise = OPEN_TOO_YOUNG;
        }
    }
    /* What a container has from the node can be read there. */
    if (!request->is_fileless) {
        add_by_path(request, phase, 0, routes);
        for (size_t i = 0; i < COUNT(request->viewers); i++)
            if (request->viewers[i] && sees_other_mounts(request->viewers[i]))
                add_by_path(request, phase, request->viewers[i], routes);
    }
    if (is_last_resort)
        routes->all[routes->count++] = watched;
}
