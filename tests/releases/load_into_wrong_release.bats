#!/usr/bin/env bats
# shellcheck disable=SC2154
# Slurm has been upgraded or rolled back, and jobident not built again. OTHER_PLUGIN is that old build.

load ../support/cluster

# As YY.MM. The three lowest bytes of plugin_version are the micro, minor and major version.
release_of_plugin() {
    od -An -tu1 -N3 -j "0x$(nm -D "$1" | awk '$3 == "plugin_version" { print $1 }')" "$1" |
        awk '{ printf "%02d.%02d", $3, $2 }'
}

plugstack_line() {
    install "$OTHER_PLUGIN" "$CLUSTER/usr/lib/jobident/jobident.so"
    echo "$(cat "$CLUSTER/usr/share/jobident/plugstack.conf") state_dir=$CLUSTER/state/%n"
}

setup_file() {
    BUILT_FOR=$(release_of_plugin "$OTHER_PLUGIN")
    export BUILT_FOR
    if [[ $(slurmd -V) == *" $BUILT_FOR."* ]]; then
        export NO_CLUSTER="this machine has Slurm $BUILT_FOR too"
        return
    fi
    echo "# $(slurmd -V), with a plugin for $BUILT_FOR" >&3
    start_cluster
}

@test "srun's output and status are the tasks' own, and it names the plugin and its release" {
    run --separate-stderr in_cluster srun -N2 sh -c 'echo out; exit 3'
    like "$status $output" $'3 out\nout'
    like "${stderr_lines[0]}" "srun: .*Incompatible Slurm plugin .*/jobident\.so version \($BUILT_FOR\.[0-9]+\)"
    like "${stderr_lines[1]}" 'srun: error: spank: .*/jobident\.so: Incompatible plugin version'
}

@test "a batch job with a step completes, slurmd's log names the cause, and no node drains" {
    job=$(submit --wait -N2 'srun echo out' 2>/dev/null)
    like "$(grep -v '^srun: .*Incompatible' "slurm-$job.out")" $'out\nout'
    grep -q 'jobident\.so: Incompatible plugin version' "$CLUSTER/log/n1"
    no_node_is_drained
}
