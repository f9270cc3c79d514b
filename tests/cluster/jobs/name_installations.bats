#!/usr/bin/env bats
# What runs from software_dirs is named by its installation, with the shipped model and no training.
# The trees are made by hand, with the marks that EasyBuild, Spack and conda leave.
# shellcheck disable=SC2016

load ../../support/installations

setup_file() {
    start_cluster
    [ -z "${NO_CLUSTER:-}" ] || return 0
    make_program 31 1 plain -static
    export APPS=$CLUSTER/apps
    mkdir "$CLUSTER/real-apps"
    ln -s real-apps "$APPS"
}

setup() {
    [ -z "${NO_CLUSTER:-}" ] || skip "$NO_CLUSTER"
    cd "$CLUSTER/work" || return
    configure "software_dirs = $APPS/" "software_dirs = /no/such/tree"
}

@test "each kind of tree names its programs, and bundled tools keep their own names" {
    cd "$APPS"
    local eb=eb/software/MPI/GCC/12.3/QuantumESPRESSO/7.2-foss-2023a spack=spack/linux-zen3/gcc-12/wavesim-1.0-abcd234
    local eessi=eessi/versions/2023.06 env=conda/envs/tools
    program VASP/6.4.3-intel-2023a/bin/vasp_std "$eb/bin/pw.x" eb/build/left/over "$spack/bin/a.out" \
        "$eessi"/{software/zen2/software/FoldKit/2.1-GCC-12.3.0/bin/fold,compat/usr/bin/gentoo} \
        "$env"/bin/{aligner,sorter,unlisted} HYDRA/6.2/bin/solver Python/3.99.1-GCCcore-12.3.0/bin/python3.99 \
        Python/3.99.1-GCCcore-12.3.0/lib/python3.99/site-packages/ray/raylet \
        impi/2021.9.0-intel/bin/mpiexec.hydra VASP/6.4.3-intel-2023a/bin/{curl,python3} ../elsewhere/build-17/bin/run
    mkdir -p "$eb/easybuild" eb/modules "$spack/.spack" "$eessi"/software/zen2/software/FoldKit/2.1-GCC-12.3.0/easybuild \
        "$env/conda-meta" linked
    echo "name = 'QuantumESPRESSO'" >"$eb/easybuild/QuantumESPRESSO-7.2-foss-2023a.eb"
    echo '{"spec":{"nodes":[{"name":"wavesim","version":"1.0"}]}}' >"$spack/.spack/spec.json"
    echo '{"name":"seqmap","version":"0.7.17","files":["bin/aligner"]}' >"$env/conda-meta/seqmap-0.7.17-0.json"
    echo '{"name":"escaped","version":"2","files":["lib\/unlisted","bin\/sorter"]}' >"$env/conda-meta/escaped-2-0.json"
    ln -s ../../elsewhere/build-17 linked/3.0 && ln -s 3.0 linked/default
    cp /bin/dash VASP/6.4.3-intel-2023a/bin/wrapper && echo >>VASP/6.4.3-intel-2023a/bin/wrapper
    mkdir -m 700 .spack easybuild
    chmod 711 VASP/*/bin/vasp_std
    cd "$CLUSTER/work"
    # Without perf events, a program that ends at once is not seen.
    local time=0
    perf_is_allowed || time=200
    run_job "$(find "$APPS/" -type f -executable ! -name wrapper -printf "%p $time; ") $APPS/linked/default/bin/run $time
        $APPS/VASP/*/bin/wrapper -c '$APPS/VASP/*/bin/vasp_std $((300 + 4 * time)); true'"

    like "$(column_of "$job" AdminComment)" 'jobident\[static=vasp:1.00.* version=6.4.3.*'
    names vasp_std 'vasp 6.4.3 installed'
    names pw.x 'quantum-espresso 7.2 installed'
    names a.out 'wavesim 1.0 installed'
    names /fold 'foldkit 2.1 installed'
    names aligner 'seqmap 0.7.17 installed'
    names sorter 'escaped 2 installed'
    names /run 'linked 3.0 installed'
    names solver 'hydra-site 6.2 installed'
    names python3.99 'python 3.99.1 installed'
    names mpiexec.hydra 'intel-mpi 2021.9.0 installed'
    names wrapper 'dash content'
    names bin/python3 'python installed'
    names /curl '(curl installed|unknown)'
    for path in /over /gentoo /unlisted /raylet; do names $path unknown; done
    record_of "$job" | jq -e '.programs | all(.flags == []) and any(.label == "intel-mpi" and .category == "launcher")'
}

@test "an application's library names a thin program, and a general library does not" {
    mkdir -p "$APPS"/{tidal/2.0,fastmath/1.1,HDF5/1.14,FlexiBLAS/3.3}/lib
    program "$APPS"/{tidal/2.0/bin/tidal,fastmath/1.1/bin/fastmath-config,HDF5/1.14/bin/h5dump,FlexiBLAS/3.3/bin/flexiblas}
    local library name
    make_program 32 1 engine.so -shared -fPIC -Dmain=work
    for library in tidal/2.0/lib/libtidal.so fastmath/1.1/lib/libfastmath.so HDF5/1.14/lib/libhdf5.so \
        FlexiBLAS/3.3/lib/libflexiblas.so; do
        name=${library##*/}
        cp engine.so "$APPS/$library"
        thin_main work "$APPS/$library" "over-$name"
    done
    run_job 'for program in ./over-*; do $program 200; done'
    names over-libtidal.so 'tidal 2.0 installed'
    names over-libfastmath.so unknown
    names over-libhdf5.so unknown
    names over-libflexiblas.so unknown
}

@test "an installation hides neither a miner nor a suspect" {
    install -D "$BUILD/bin/jobident-test-miner" "$APPS/gromacs/2024/bin/gmx"
    make_suspect "$APPS/gromacs/2024/bin/mdrun"
    run_job "$APPS/gromacs/2024/bin/gmx 0.3 >/dev/null; $APPS/gromacs/2024/bin/mdrun 200"
    names /gmx 'jobident-test-miner content'
    names /mdrun 'gromacs 2024 installed'
    record_of "$job" | jq -e '[.programs[].flags[]] | sort == ["miner", "suspect"]'
}

@test "nothing counts that the user can change, and a tree for one group does" {
    needs_root "a user other than the admin"
    needs_perf
    local group
    group=$(as_job_user id -g)
    cd "$APPS"
    program {licensed,owned,by-group,by-acl,parent,marks,sticky,covered,read-only}/1/bin/p
    mkdir marks/1/.spack
    echo '{"spec":{"nodes":[{"name":"vasp","version":"6"}]}}' >marks/1/.spack/spec.json
    chgrp -R "$group" licensed by-group read-only && chmod -R o-rwx licensed
    chown "$(as_job_user id -u)" owned/1/bin/p marks/1/.spack/spec.json && chmod 555 owned/1/bin/p
    chmod g+w {by-group,read-only}/1/bin/p
    setfacl -m "u:$(as_job_user id -u):rwx" by-acl/1
    chmod 777 parent
    chmod 1777 sticky/1/bin
    in_cluster mount -o bind,ro read-only read-only
    cd "$CLUSTER/work"
    program mine
    local script
    script=$(printf "$APPS/%s/1/bin/p; " licensed owned by-group by-acl parent marks sticky read-only)
    run_job "$script unshare -rm sh -c 'mount --bind mine $APPS/covered/1/bin/p && $APPS/covered/1/bin/p 800'"
    names licensed/1/bin/p 'licensed 1 installed'
    for name in owned by-group by-acl parent marks sticky covered read-only; do names $name/1/bin/p unknown; done

    # Root can change everything, so for its jobs only what everybody can change is left out.
    job=$(as_cluster_admin sbatch --parsable -w n1 --wrap "$APPS/covered/1/bin/p; $APPS/parent/1/bin/p")
    await_label "$job"
    names covered/1/bin/p 'covered 1 installed'
    names parent/1/bin/p unknown
}

# make_image DIRECTORY NAME: an image with a program /opt/NAME, and a shell.
make_image() {
    mkdir -p "$1"/{dev,etc,home,proc,sys,tmp,mnt,old,usr/bin} && touch "$1"/etc/{passwd,group}
    program "$1/opt/$2"
    ldd /bin/dash | grep -o '/[^ ]*' | xargs cp -L --parents -t "$1" /bin/dash
}

@test "an image names what runs in it, but not its shell, a file from elsewhere or a user's copy" {
    needs_root "opening /dev/fuse to the job's user"
    [ -c /dev/fuse ] || skip "there is no FUSE here"
    in_cluster sh -c 'mknod -m 666 /dev/any-fuse c 10 229 && mount --bind /dev/any-fuse /dev/fuse'
    make_image "$APPS/images/unpacked/1.5" in-directory
    make_image squashed in-squashfs && mksquashfs squashed "$APPS/images/tool_2.0.sqfs" -quiet -no-progress
    make_image copied in-copy && mksquashfs copied tool_2.0.sqfs -quiet -no-progress
    program bound/in-bind
    mkdir -m 777 point
    run_job "ch-run -b bound:/mnt $APPS/images/unpacked/1.5 -- /bin/dash -c '/opt/in-directory 200; /mnt/in-bind 800'
        ch-run -m point $APPS/images/tool_2.0.sqfs -- /opt/in-squashfs 300
        ch-run -m point tool_2.0.sqfs -- /opt/in-copy 500 3<$APPS/images/tool_2.0.sqfs"
    names in-directory 'unpacked 1.5 installed'
    names in-squashfs 'tool 2.0 installed'
    names /dash 'dash content'
    names in-bind unknown
    names in-copy '(unknown|none:no-data)'
}

# These are the mounts of Apptainer and Singularity, which Debian 12 lacks, when they run as root.
@test "an image on a loop device names its programs, but not what is written to its overlay" {
    needs_root "a loop device"
    make_image looped in-loop && program looped/opt/changed
    mkdir -p "$APPS/images/CASTEP" session
    mksquashfs looped "$APPS/images/CASTEP/24.1.sif" -quiet -no-progress
    if ! losetup --find || ! grep -qw squashfs /proc/filesystems; then skip "this needs loop devices and squashfs"; fi
    # The cluster has a /dev of its own.
    tar -C /dev -c --files-from <(cd /dev && ls -d loop*) | in_cluster tar -C /dev -x
    cat >contain <<'END'
mount -t tmpfs session session && cd session && mkdir rootfs upper work final
mount -o loop,ro "$1" rootfs
mount -t overlay -o "lowerdir=$PWD/rootfs,upperdir=$PWD/upper,workdir=$PWD/work" overlay final
echo more >>final/opt/changed
unshare -m sh -c 'cd final && /usr/sbin/pivot_root . old && exec /bin/dash -c "/opt/in-loop 700 | /opt/changed 700"'
true
END
    job=$(as_cluster_admin sbatch --parsable -w n1 --wrap "unshare -m sh -e contain $APPS/images/CASTEP/24.1.sif")
    await_label "$job"
    like "$(output_of "$job")" ''
    names in-loop 'castep 24.1 installed'
    names changed unknown
}
