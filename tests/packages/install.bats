#!/usr/bin/env bats
# What `make deb`, `make rpm` and `make dist` made, installed as docs/admins.md says. dpkg, rpm and
# make install work on overlays of /usr, /etc and /var that only a private cluster sees. RPM knows
# nothing of a Debian host, so a stand-in package tells it of Slurm and the libraries.
# shellcheck disable=SC2154,SC2016

load ../support/cluster

PACKAGES=$BUILD/packages
VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
RELEASE=$("$ROOT/packaging/slurm-release.sh")
DEB=$(compgen -G "$PACKAGES/jobident_*.deb")
RPM=$(compgen -G "$PACKAGES/jobident-$VERSION-*.$(uname -m).rpm")
PATH=${PATH#"$BUILD/bin:"}

setup_file() {
    if [ "$(id -u)" != 0 ] || command -v jobident; then
        export NO_CLUSTER="installing in private needs root, and a host without jobident"
        return
    fi
    CLUSTER=$(mktemp -d /tmp/jobident.XXXXXX)
    export CLUSTER
    chmod 755 "$CLUSTER"
    mkdir -m 777 "$CLUSTER/work"
    cd "$CLUSTER/work" || return
    # The two builds from source go on while the packages are tried.
    { build_from_source || true; touch built; } >"$CLUSTER/builds.log" 2>&1 3>&- &
    export BUILDER=$!

    PLUGSTACK='include /usr/share/jobident/plugstack*.conf
include /usr/local/share/jobident/plugstack*.conf' "$SCRIPTS/private-cluster.sh" up "$CLUSTER"
    local top
    for top in usr etc var; do
        mkdir -p "$CLUSTER/overlay/$top"/{upper,work}
        in_cluster mount -t overlay -o "lowerdir=/$top,upperdir=$CLUSTER/overlay/$top/upper,workdir=$CLUSTER/overlay/$top/work" \
            private "/$top"
    done
}

teardown_file() {
    [ -z "${BUILDER:-}" ] || wait "$BUILDER" || true
    cluster_down
}

# Without optimisation, to save time. The packages are built from the same tarball with it.
build_from_source() {
    tar -xzf "$PACKAGES/jobident-$VERSION.tar.gz"
    MAKEFLAGS='' make -C "jobident-$VERSION" BUILD=build CFLAGS=-O0
    [ ! -e "$ROOT/.git" ] || { git clone "file://$ROOT" clone && MAKEFLAGS='' make -C clone BUILD=build CFLAGS=-O0; }
}

restart_slurmd() {
    local node old
    for node in n1 n2; do
        old=$(cat "$CLUSTER/run/$node.pid")
        in_cluster bash -c 'kill "$1"' - "$old"
        eventually in_cluster test ! -e "/proc/$old"
        : >"$CLUSTER/log/$node"
        in_cluster setsid -f slurmd -D -N "$node" >/dev/null 2>&1 3>&-
        eventually grep -q 'slurmd started' "$CLUSTER/log/$node"
    done
}

# srun_is_quiet [COMMAND...]: srun, after those words, prints only what its task does.
srun_is_quiet() {
    like "$(in_cluster "$@" srun --quiet -n1 echo hello 2>&1)" hello
}

without_package() {
    srun_is_quiet unshare --mount bash -c 'umount -l /usr && ! command -v jobident && exec "$@"' -
}

await_file() {
    echo "until [ -e $1 ]; do sleep 0.1; done"
}

# A job on both nodes that runs bwa, waits for the file NAME, and then runs the rest in a new step.
start_job() {
    submit -N2 -o "$1.out" "bwa 2>/dev/null; touch $1.started; $(await_file "$1"); srun --quiet $2"
    eventually test -e "$1.started"
}

has_ended_as() {
    [ "$(column_of "$1" State)" = "$2" ]
}

# amid_new_steps COMMAND...: while it runs, srun starts one step after another, and none is disturbed.
amid_new_steps() {
    rm -f enough steps.out
    in_cluster salloc --quiet -N2 bash -c 'until [ -e enough ]; do srun --quiet true || echo failed; touch steps.began; done' \
        >steps.out 2>&1 3>&- &
    eventually rm steps.began 2>/dev/null
    "$@" || { touch enough && return 1; }
    touch enough
    wait $!
    like "$(cat steps.out)" ''
}

agents() {
    in_cluster pgrep -x jobident-agent || true
}

agents_are_new() {
    local pid
    for pid in $(agents); do
        [[ $(in_cluster readlink "/proc/$pid/exe") == */jobident-agent ]] || return 1
    done
    [ -n "$(agents)" ]
}

no_agent_runs() {
    [ -z "$(agents)" ]
}

labels_a_job() {
    restart_slurmd
    job=$(submit -N2 'srun bwa 2>/dev/null; true')
    like "$(await_label "$job")" "jobident\[static=bwa:$SURE dynamic=[^ ]* nodes=2/2\]"
    in_cluster jobident doctor
    in_cluster man -w jobident jobident.conf
    srun_is_quiet
    without_package
}

# survives_upgrade COMMAND...
survives_upgrade() {
    rm -f upgrade*
    job=$(start_job upgrade jobident-test-miner)
    before=$(in_cluster stat -c %i "$(in_cluster which jobident)")
    amid_new_steps "$@"
    [ "$(in_cluster stat -c %i "$(in_cluster which jobident)")" != "$before" ]
    eventually agents_are_new
    touch upgrade
    like "$(await_label "$job")" "jobident\[static=[^ ]*jobident-test-miner.* nodes=2/2 flags=miner\]"
    like "$(await_label "$job")" '.*bwa:.*'
    has_ended_as "$job" COMPLETED
    in_cluster jobident doctor
}

# survives_removal COMMAND...
survives_removal() {
    rm -f removal*
    job=$(start_job removal 'echo survived')
    amid_new_steps "$@"
    eventually no_agent_runs
    touch removal
    eventually has_ended_as "$job" COMPLETED
    like "$(xargs <removal.out)" 'survived survived'
    srun_is_quiet
    no_node_is_drained
    no_agent_runs
    like "$(in_cluster find /usr -name '*jobident*')" ''
    # The archive is the site's.
    in_cluster bash -c 'ls /var/spool/jobident/n1/archive/private/*.jsonl && rm -r /var/spool/jobident'
}

# try_slurm_deb VERSION: offers dpkg such a Slurm, in a root that has only a copy of its status.
try_slurm_deb() {
    rm -rf root
    mkdir -p fake/DEBIAN root/var/lib/dpkg/{info,updates}
    printf '%s\n' 'Package: slurm-wlm-basic-plugins' "Version: $1" "Architecture: $(dpkg --print-architecture)" \
        'Maintainer: test <test@jobident.invalid>' 'Description: stand-in' >fake/DEBIAN/control
    dpkg-deb -b fake fake.deb
    in_cluster dpkg -s jobident >root/var/lib/dpkg/status
    in_cluster dpkg --root="$PWD/root" -i fake.deb
}

# fake_slurm_rpm VERSION
fake_slurm_rpm() {
    {
        printf '%s\n' 'Name: slurm' "Version: $1" 'Release: 1' 'Summary: stand-in' 'License: none' 'BuildArch: noarch'
        rpm -qpR "$RPM" | grep -E '\.so|^rtld|^/' | sed 's/^/Provides: /'
        printf '%s\n' %description stand-in %files
    } >fake.spec
    rpmbuild --quiet -bb --define "_topdir $PWD/rpm" --define "_dbpath $CLUSTER/rpmdb" fake.spec
}

private_rpm() {
    in_cluster rpm --dbpath "$CLUSTER/rpmdb" "$@"
}

@test "installed from the deb, it labels a job, holds Slurm to its release, and survives upgrade and removal" {
    srun_is_quiet
    in_cluster dpkg -i "$DEB"
    labels_a_job
    try_slurm_deb "$RELEASE.99-1"
    run -1 try_slurm_deb "$((${RELEASE%.*} + 1)).02.1-1"
    like "$output" '.*jobident [^ ]* breaks slurm-wlm-basic-plugins.*'

    in_cluster sed -i '$a trim = 1' /etc/jobident.conf
    dpkg-deb -R "$DEB" newer
    sed -i 's/^Version: .*/&.1/' newer/DEBIAN/control
    dpkg-deb -Znone -b newer newer.deb
    survives_upgrade in_cluster dpkg -i newer.deb
    in_cluster grep -x 'trim = 1' /etc/jobident.conf
    survives_removal in_cluster dpkg --purge jobident
    in_cluster test ! -e /etc/jobident.conf
}

@test "installed from the RPM, it labels a job, holds Slurm to its release, and survives upgrade and removal" {
    like "$RPM" ".*-1\.slurm$RELEASE\..*"
    fake_slurm_rpm "$RELEASE.3"
    fake_slurm_rpm "$((${RELEASE%.*} + 1)).02.1"
    private_rpm -i "rpm/RPMS/noarch/slurm-$RELEASE.3-1.noarch.rpm"
    private_rpm -i "$RPM"
    labels_a_job
    run ! private_rpm -U rpm/RPMS/noarch/slurm-*.02.1-1.noarch.rpm
    like "$output" ".*slurm < $RELEASE.* is needed by \(installed\) jobident.*"

    in_cluster sed -i '$a trim = 1' /etc/jobident.conf
    survives_upgrade private_rpm --reinstall "$RPM"
    in_cluster grep -x 'trim = 1' /etc/jobident.conf
    survives_removal private_rpm -e jobident
}

@test "installed from the tarball, it labels a job, and survives upgrade and removal" {
    PATIENCE=600 eventually test -e built
    tail "$CLUSTER/builds.log"
    make=(in_cluster env -u BUILD MAKEFLAGS= make -s -C "jobident-$VERSION")
    "${make[@]}" install
    labels_a_job
    survives_upgrade "${make[@]}" install
    survives_removal "${make[@]}" uninstall
}

@test "installed from a clone, it labels a job" {
    [ -e "$ROOT/.git" ] || skip "this is no git repository"
    in_cluster env -u BUILD MAKEFLAGS= make -s -C clone install
    rm -rf clone
    labels_a_job
}

@test "the host is left untouched" {
    like "$(find /usr/bin /usr/lib /usr/local/bin /etc /var/spool -maxdepth 1 -name 'jobident*' -newer "$CLUSTER/munge.key")" ''
    run ! dpkg -s jobident
}

@test "the include is needed: a line that names a missing plugin makes srun print errors" {
    [ "${RELEASE%.*}" -le 24 ] || skip "this Slurm is newer"
    echo 'optional /usr/lib/jobident/jobident.so' >"$CLUSTER/plugstack.conf"
    like "$(in_cluster srun --quiet true 2>&1)" 'srun: error: .*jobident.so.*'
}
