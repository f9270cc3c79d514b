#!/usr/bin/env bats
# jobident train static and fingerprint, on trees as sites have them.

load ../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

HASH=abcdefghijklmnopqrstuvwxyz234567

# knows_next_versions MODEL LABEL...: version 9 of programs 1, 2, ... gets these labels.
knows_next_versions() {
    local seed files=()
    for ((seed = 1; seed < $#; seed++)); do
        make_program $seed 9 next$seed -O2
        files+=("next$seed")
    done
    like "$(labels_of --model "$1" "${files[@]}")" "${*:2}"
}

@test "EasyBuild's tree, from its root, from software/, or below other directories" {
    make_program 1 1 apps/zen4/software/WaveSim/1.0-foss-2023a/bin/wave
    make_program 2 1 apps/zen4/software/QuantumESPRESSO/7.2-intel-2022b/bin/pw.x
    make_program 3 1 apps/zen4/build/Leftover/1.0/a.out
    mkdir -p apps/zen4/modules/all apps/zen4/software/WaveSim/1.0-foss-2023a/easybuild
    for tree in apps apps/zen4 apps/zen4/software/; do
        jobident train static "$tree" -o model
        knows_next_versions model wavesim quantum-espresso unknown
    done
}

@test "EasyBuild's tree with classes of modules" {
    make_program 1 1 apps/phys/WaveSim/1.0/bin/wave
    make_program 2 1 apps/bio/Aligner/2/bin/align
    mkdir apps/phys/WaveSim/1.0/easybuild apps/bio/Aligner/2/easybuild
    jobident train static apps -o model
    knows_next_versions model wavesim aligner
}

@test "Spack's tree, in the old layout and the new" {
    top=apps/spack/opt/spack
    make_program 1 1 "$top/linux-rocky8-zen2/gcc-12.2.0/wave-sim-1.0-rc2-$HASH/bin/wave"
    make_program 2 1 "$top/linux-zen4/aligner-develop-$HASH/bin/align"
    make_program 3 1 "$top/linux-zen4/flow-3d-2.1-$HASH/bin/flow"
    make_program 4 1 apps/spack/var/spack/stage/a.out
    mkdir apps/spack/bin "$top/linux-zen4/flow-3d-2.1-$HASH/.spack"
    echo '{"spec": {"nodes": [{"name": "flow-3d", "version": "2.1"}]}}' >"$top/linux-zen4/flow-3d-2.1-$HASH/.spack/spec.json"
    for tree in apps apps/spack $top; do
        jobident train static "$tree" -o model
        knows_next_versions model wave-sim aligner flow-3d unknown
    done
}

@test "spellings of a name are merged, and a file counts once however it is linked or copied" {
    make_program 1 1 apps/Cell-Ranger/1/bin/a
    make_program 1 2 apps/CellRanger/2/bin/a
    (cd apps/CellRanger/2/bin && ln a hard && ln -s a soft && cp a copy && ln -s missing broken && ln -s .. loop)
    ln -s 2 apps/CellRanger/latest
    run -0 jobident train static apps --category cell_ranger=genomics -o model
    like "${lines[0]}" 'jobident: read 9 of 9 files'
    like "${lines[1]}" 'jobident: model: 1 applications, from 2 files'
}

@test "a bundled Python, MPI, libc or aligner does not name its host" {
    make_program 1 1 apps/suite/1/bin/suite
    for program in /usr/bin/python3 mpirun bash ldconfig bwa; do
        cp -L "$(command -v $program)" apps/suite/1/bin/
        echo site >>"apps/suite/1/bin/${program##*/}"
    done
    cp -L "$(cc -print-file-name=libc.so.6)" apps/suite/1/
    jobident train static apps -o model
    like "$(labels_of --model model apps/suite/1/bin/{suite,python3,mpirun,bash,ldconfig,bwa})" 'suite( unknown){5}'
}

@test "--extend adds to the shipped model, without its corpus" {
    make_program 1 1 apps/wave/1/wave
    jobident train static apps --extend -o model
    knows_next_versions model wave unknown
    cp "$(command -v phmmer)" a.out && echo padding >>a.out
    jobident classify --json --model model a.out | jq -e '.label == "hmmer" and .category == "bioinformatics"'
}

@test "shards of saved fingerprints give the tree's model" {
    for seed in 1 2 3 4 5 6; do make_program $seed 1 apps/app$seed/1/run; done
    jobident train static apps -o direct.model
    for shard in 1 2 3; do jobident fingerprint apps --shard $shard/3 -o $shard.jsonl; done
    like "$(cat ./*.jsonl | wc -l)" 6
    rm -r apps
    jobident train static ./*.jsonl -o saved.model
    cmp direct.model saved.model
}

@test "saved fingerprints that don't fit are refused" {
    make_program 1 1 apps/wave/1/wave
    jobident fingerprint apps --toolchain apps >other.jsonl
    jobident hash --json /bin/true >hashes.jsonl
    refuses 1 'other.jsonl:1: made with another --base or --toolchain.*' train static other.jsonl -o model
    refuses 1 'hashes.jsonl:1: damaged, or neither a directory nor the output of jobident fingerprint' train static hashes.jsonl -o model
    refuses 2 '--shard needs I/N.*' fingerprint apps --shard 0/3
}
