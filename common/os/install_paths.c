#include "common/os/install_paths.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "build_options.h"

const char *loaded_library(void)
{
    static const char anchor = 0;
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(&anchor, &info, (void **)&object, RTLD_DL_LINKMAP);
    return object && object->l_name[0] ? object->l_name : NULL;
}

static struct path prefix(void)
{
    struct path path = {""};
    const char *library = loaded_library();
    /* Unlike realpath(), readlink() still answers after an upgrade has replaced the program. */
    if (library ? !realpath(library, path.text)
                : readlink("/proc/self/exe", path.text, sizeof path.text - 1) <= 0)
        return (struct path){""};

    /* bin/jobident lies two levels down, lib/jobident/… and libexec/jobident/… three. */
    *strrchr(path.text, '/') = '\0';
    for (int up = strcmp(base_name(path.text), "jobident") == 0 ? 2 : 1; up > 0; up--) {
        char *slash = strrchr(path.text, '/');
        if (slash)
            *slash = '\0';
    }
    return path;
}

struct path installed_program(const char *name)
{
    return path_of("%s/libexec/jobident/%s", prefix().text, name);
}

struct path installed_data(const char *name)
{
    return path_of("%s/share/jobident/%s", prefix().text, name);
}

struct path installed_configuration(void)
{
    if (strlen(SYSCONFDIR) > 0)
        return path_of("%s/jobident.conf", SYSCONFDIR);
    struct path top = prefix();
    return path_of("%s/etc/jobident.conf", strcmp(top.text, "/usr") == 0 ? "" : top.text);
}
