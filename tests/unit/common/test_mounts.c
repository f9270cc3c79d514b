#include "tests/unit/unit.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include "common/os/mountinfo.h"

static const char MOUNTINFO[] =
    "21 1 8:1 / / rw,relatime shared:1 - xfs /dev/sda1 rw,attr2\n"
    "30 21 0:40 / /home rw shared:9 - autofs systemd-1 rw,fd=5\n"
    "31 30 0:41 / /home rw shared:10 master:3 - nfs4 server:/home rw,vers=4.2\n"
    "32 21 0:42 / /apps ro - nfs server:/apps ro,vers=3\n"
    "33 31 0:43 / /home/ann/my\\040-\\040data rw - fuse.sshfs ann@host: "
    "rw,user_id=1000,group_id=1\n"
    "34 21 0:44 / /scratch rw - lustre 10.0.0.1@o2ib:/fs rw,flock\n"
    "35 21 0:45 / /new rw - futurefs none rootcontext=x\n";

static struct mount_entry mount_at(const char *path)
{
    struct mount_entry found;
    assert_true(mountinfo_find(MOUNTINFO, path, &found));
    return found;
}

static void a_path_ends_on_the_deepest_and_topmost_mount(void **state)
{
    assert_string_equal(mount_at("/usr/bin/true").point.text, "/");
    assert_string_equal(mount_at("/homework/a.out").point.text, "/");
    assert_string_equal(mount_at("/home/ann/my - data2/a.out").point.text, "/home");
    struct mount_entry sshfs = mount_at("/home/ann/my - data/a.out");
    assert_true(sshfs.is_fuse && sshfs.fuse_owner == 1000 && !sshfs.is_read_only);
    assert_true(mount_at("/apps/vasp").is_read_only);
    assert_false(mount_at("/new/a.out").is_read_only);
    assert_false(mountinfo_find("", "/usr/bin/true", &sshfs));
}

static void only_known_file_systems_are_trusted_to_remove_an_open_file(void **state)
{
    assert_false(mount_at("/usr/bin/true").hides_open_files);
    assert_false(mount_at("/scratch/a.out").hides_open_files);
    assert_true(mount_at("/home/ann/a.out").hides_open_files);
    assert_true(mount_at("/home/ann/my - data/a.out").hides_open_files);
    assert_true(mount_at("/new/a.out").hides_open_files);
}

static void the_kernels_own_list_is_read(void **state)
{
    struct mount_entry found;
    assert_true(mount_of(0, "/proc/self/exe", &found));
    assert_string_equal(found.point.text, "/proc");
}

enum { FOLLOWED, NOT_FOLLOWED, MAY_NOT_MOUNT };

static bool lies_on(struct own_mounts *mounts, const char *path, const char *type)
{
    struct mount_entry kept, fresh;
    return own_mount_of(mounts, path, &kept) && mount_of(0, path, &fresh) &&
           strcmp(kept.point.text, fresh.point.text) == 0 &&
           kept.is_read_only == fresh.is_read_only && strcmp(kept.type, type) == 0;
}

static int mount_in_own_namespace(void)
{
    if (unshare(CLONE_NEWNS | (geteuid() ? CLONE_NEWUSER : 0)) < 0 ||
        mount("", "/", "", MS_REC | MS_PRIVATE, NULL) < 0)
        return MAY_NOT_MOUNT;
    static struct own_mounts mounts = {.changes = -1};
    const char *point = "/proc/fs";
    bool was_proc = lies_on(&mounts, point, "proc");
    if (mount("test", point, "ramfs", 0, NULL) < 0)
        return MAY_NOT_MOUNT;
    return was_proc && lies_on(&mounts, point, "ramfs") &&
                   mount("", point, "", MS_REMOUNT | MS_RDONLY, NULL) == 0 &&
                   lies_on(&mounts, point, "ramfs") && umount(point) == 0 &&
                   lies_on(&mounts, point, "proc")
               ? FOLLOWED
               : NOT_FOLLOWED;
}

static void the_kept_list_follows_each_change_at_once(void **state)
{
    pid_t child = fork();
    if (child == 0)
        _exit(mount_in_own_namespace());
    int status = -1;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == MAY_NOT_MOUNT)
        skip();
    assert_int_equal(status, FOLLOWED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_ends_on_the_deepest_and_topmost_mount),
        cmocka_unit_test(only_known_file_systems_are_trusted_to_remove_an_open_file),
        cmocka_unit_test(the_kernels_own_list_is_read),
        cmocka_unit_test(the_kept_list_follows_each_change_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
