/* Whether the plugin fits this Slurm, and slurmd has loaded it. */
#include <string.h>

#include "cli/doctor/host.h"
#include "common/fingerprint/elf_file.h"
#include "common/os/install_paths.h"

#define GONE " (deleted)"

static bool read_variable(Elf *elf, const GElf_Sym *symbol, uint32_t *value)
{
    Elf_Scn *section = elf_getscn(elf, symbol->st_shndx);
    const Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;
    if (!data || !data->d_buf || data->d_size < sizeof *value || !gelf_getshdr(section, &header) ||
        symbol->st_value - header.sh_addr > data->d_size - sizeof *value)
        return false;
    memcpy(value, (const char *)data->d_buf + (symbol->st_value - header.sh_addr), sizeof *value);
    return true;
}

/* Slurm's number for the release that it was built for. Only Slurm's programs could load it. */
static int plugin_release(const char *path, uint32_t *release, struct error *err)
{
    AUTO_CLOSE int fd = open_regular(path, &(struct stat){0}, err);
    if (fd < 0)
        return -1;
    AUTO(elf_file_close) struct elf_file file;
    if (elf_file_open(&file, fd, err) < 0)
        return fail_in(err, path);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
            const char *name = elf_strptr(file.elf, header.sh_link, symbol.st_name) ?: "";
            if (strcmp(name, "plugin_version") == 0 && read_variable(file.elf, &symbol, release))
                return 0;
        }
    }
    return fail(err, "%s: not a Slurm plugin", path);
}

/* As in 22.05. The program on the disk counts, since each step loads the plugin anew. */
static int slurm_release(const struct host *host, struct path *release, struct error *err)
{
    struct path program = {""}, output;
    if (readlink(path_of("/proc/%d/exe", host->slurmd).text, program.text, PATH_MAX - 1) <= 0)
        program = path_of("sinfo");
    *(strstr(program.text, GONE) ?: strchr(program.text, '\0')) = '\0';
    if (run_program((char *[]){program.text, "-V", NULL}, &output, err) < 0)
        return -1;
    char *rest;
    unsigned long year = strtoul(output.text + strcspn(output.text, " "), &rest, 10);
    if (!year || *rest != '.')
        return fail(err, "%s -V printed \"%s\"", program.text, output.text);
    *release = path_of("%lu.%02lu", year, strtoul(rest + 1, NULL, 10));
    return 0;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat p, q;
    return stat(a, &p) == 0 && stat(b, &q) == 0 && p.st_dev == q.st_dev && p.st_ino == q.st_ino;
}

static bool has_plugin(const struct host *host, struct findings *findings)
{
    bool has = host->stack.count && access(host->stack.plugin.text, F_OK) == 0;
    if (!has)
        add_finding(findings, STATUS_SKIP, "no plugin is loaded here");
    return has;
}

void check_release(struct host *host, struct findings *findings)
{
    const char *plugin = host->stack.plugin.text;
    struct error err;
    uint32_t number;
    struct path running;
    if (!has_plugin(host, findings))
        return;
    if (plugin_release(plugin, &number, &err) < 0) {
        add_finding(findings, STATUS_FAIL, "%s", err.text);
        add_advice(findings, "install jobident again");
        return;
    }
    struct path built = path_of("%u.%02u", number >> 16 & 0xff, number >> 8 & 0xff);
    if (slurm_release(host, &running, &err) < 0) {
        add_finding(findings, STATUS_WARN, "cannot tell Slurm's release: %s", err.text);
        add_advice(findings, "put Slurm's commands on PATH");
    } else if (strcmp(built.text, running.text) != 0) {
        add_finding(findings, STATUS_FAIL, "the plugin is built for Slurm %s, but this is Slurm %s",
                    built.text, running.text);
        add_advice(findings, "build jobident against Slurm %s, install it, and restart slurmd",
                   running.text);
    } else {
        add_finding(findings, STATUS_OK, "the plugin is built for this Slurm, %s", built.text);
    }
    if (!is_same_file(plugin, installed_data("../../lib/jobident/" PLUGIN_FILE).text) &&
        !is_same_file(plugin, installed_data("../../lib/jobident/" NO_PROLOG_PLUGIN_FILE).text)) {
        add_finding(findings, STATUS_WARN, "%s belongs to another installation than this command",
                    plugin);
        add_advice(findings,
                   "run that installation's jobident doctor, since its defaults may differ");
    }
}

static bool is_set(const struct list *list)
{
    return list->text[strspn(list->text, LIST_SEPARATORS)];
}

/* Only a prolog learns the partition and the account of a job that srun has started. */
static void check_settings_without_prolog(const struct host *host, struct findings *findings)
{
    const struct settings *settings = &host->node.settings;
    if (strcmp(base_name(host->stack.plugin.text), NO_PROLOG_PLUGIN_FILE) != 0)
        return;
    const char *problem = NULL;
    if (is_set(&settings->partitions))
        problem = "partitions is set, so jobs from srun and salloc are not watched";
    else if (is_set(&settings->exempt_accounts))
        problem = "exempt_accounts is set, so jobs from srun and salloc are never stopped";
    if (!problem || strstr(host->site.scripts.text, "jobident-prolog"))
        return;
    add_finding(findings, STATUS_WARN, "the plugin has no prolog hook and %s", problem);
    add_advice(findings, "load " PLUGIN_FILE " in its place, and restart slurmd");
}

/* slurmd runs job hooks only for the plugins that it found when it started. */
void check_slurmd(struct host *host, struct findings *findings)
{
    if (!has_plugin(host, findings))
        return;
    /* No failure, since one of the site's own scripts may call ours. */
    if (host->site.lacks_job_hooks) {
        add_finding(
            findings, STATUS_WARN,
            "with PrologFlags=RunInJob Slurm skips the plugin's prolog and epilog, so jobs get "
            "no label");
        add_advice(findings, "add Prolog=%s and Epilog=%s to slurm.conf",
                   installed_program("jobident-prolog").text,
                   installed_program("jobident-epilog").text);
    }
    check_settings_without_prolog(host, findings);
    AUTO_FCLOSE FILE *maps = fopen(path_of("/proc/%d/maps", host->slurmd).text, "re");
    if (!host->slurmd) {
        add_finding(findings, STATUS_WARN, "no slurmd runs for node %s", host->node.name);
        add_advice(findings, "start slurmd, or name the right node with --node");
        return;
    }
    if (!maps) {
        add_finding(findings, STATUS_SKIP, "cannot look into slurmd: %m");
        return;
    }
    char real[PATH_MAX];
    const char *name = base_name(realpath(host->stack.plugin.text, real) ?: PLUGIN_FILE);
    for (char line[2 * PATH_MAX]; fgets(line, sizeof line, maps);) {
        if (strncmp(base_name(line), name, strlen(name)) == 0) {
            add_finding(findings, STATUS_OK, "slurmd has loaded the plugin");
            return;
        }
    }
    add_finding(findings, STATUS_FAIL, "slurmd has not loaded the plugin");
    add_advice(findings,
               "restart slurmd, which running jobs survive; if that is not enough, its log "
               "has the cause after \"spank:\"");
}
