#!/bin/bash
# demo.sh BUILD [SETTING...]
# Runs jobs on a private Slurm, shows their labels, an alert and a report, and checks that no label is wrong.
# The jobs' inputs are drawn at random. DEMO_SEED repeats a draw.
set -euo pipefail
# shellcheck source=scripts/cluster-functions.sh
source "$(dirname "$0")/cluster-functions.sh"

applications=(gromacs bwa hmmer)
names="${applications[0]}, ${applications[1]} and ${applications[2]}"
seed=${DEMO_SEED:-$RANDOM}
seconds=6

# Sets $inputs to the numbers 1 to 6 in a random order.
shuffle_inputs() {
    local input at
    inputs=()
    for input in {1..6}; do
        at=$((RANDOM % input))
        inputs=("${inputs[@]:0:at}" "$input" "${inputs[@]:at}")
    done
}

# submit APPLICATION INPUT NAME [PROGRAM]: prints the job's id.
submit() {
    local directory
    directory=$(mktemp -d "$CLUSTER/job.XXXX")
    [ $# -lt 4 ] || cp "$("$SCRIPTS/workloads.sh" program "$1")" "$directory/$4"
    printf '#!/bin/bash\nPROGRAM=%q %q run %q %s %s %s\n' "${4:+./$4}" \
        "$SCRIPTS/workloads.sh" "$CLUSTER/inputs" "$1" "$2" "$seconds" >"$directory/$3"
    in_cluster sbatch --parsable --licenses core --chdir "$directory" "$directory/$3"
}

trap cluster_down EXIT
echo "1. The demo starts a private Slurm with two nodes. This one line in plugstack.conf turns jobident on:"
# The demo's jobs last seconds, so it samples more often than a site would.
# The nodes share this machine, so two licences keep them from running more than two jobs at a time.
EXTRA_CONF=Licenses=core:2 cluster_up "${1:?usage: demo.sh BUILD}" sample_interval=0.25 trim=1 \
    'archive_dir=@CLUSTER@/archive' 'dynamic_model=@CLUSTER@/site.model' 'alert_file=@CLUSTER@/alerts.jsonl' "${@:2}"
export XDG_CACHE_HOME=$CLUSTER/cache
sed 's/^/   /' "$CLUSTER/plugstack.conf"
cp "$CLUSTER/usr/share/jobident/dynamic.model" "$CLUSTER/site.model"

echo "2. It runs $names as jobs, each on four inputs drawn from six (DEMO_SEED=$seed). This takes about a minute."
RANDOM=$seed
jobs=() new_inputs=()
for application in "${applications[@]}"; do
    shuffle_inputs
    INPUTS=${inputs[*]:0:5} "$SCRIPTS/workloads.sh" prepare "$CLUSTER/inputs" "$application"
    for input in "${inputs[@]:0:4}"; do jobs+=("$(submit "$application" "$input" "$application")"); done
    new_inputs+=("${inputs[4]}")
done
for job in "${jobs[@]}"; do await_label "$job" >/dev/null; done

echo "3. jobident has recognised those programs by their content. Now it learns from the jobs how each one behaves:"
echo "   jobident train dynamic --from-archive --archive $CLUSTER/archive -o $CLUSTER/site.model"
"$CLUSTER/usr/bin/jobident" train dynamic --from-archive --archive "$CLUSTER/archive" -o "$CLUSTER/site.model" 2>&1 | sed 's/^/   /'
if grep -rq '"code":' "$CLUSTER/archive"; then sampled=yes; else
    sampled=no
    echo "   Without root or perf events, jobident cannot sample the jobs' code. So it says unknown more often than at a site."
fi

echo "4. The demo renames each program to a.out, and runs it from a script job.sh on a fifth input."
jobs=()
for i in "${!applications[@]}"; do jobs+=("$(submit "${applications[i]}" "${new_inputs[i]}" job.sh a.out)"); done
echo "5. It runs the harmless test miner in the same way. This is the start of the alert for the security team:"
cp "$CLUSTER/usr/bin/jobident-test-miner" "$CLUSTER/a.out"
miner=$(in_cluster sbatch --parsable -J job.sh --chdir "$CLUSTER" --wrap './a.out 1')
flagged=$(await_label "$miner")
sed 's/^/   /; s/,"ecs":.*/, .../' "$CLUSTER/alerts.jsonl"

wrong=0 unknown=0
for i in "${!jobs[@]}"; do
    comment=$(await_label "${jobs[i]}")
    case $comment in
    *"static=${applications[i]}:"*" dynamic=${applications[i]}:"*) ;;
    *"static=${applications[i]}:"*" dynamic=unknown:"*) unknown=$((unknown + 1)) ;;
    *) wrong=$((wrong + 1)) ;;
    esac
done

selection=$(IFS=, && echo "${jobs[*]},$miner")
printf '\n$ sacct -X -o JobID,JobName,AdminComment%%100 -j %s\n' "$selection"
in_cluster sacct -X -o JobID,JobName,AdminComment%100 -j "$selection"
if ((wrong)); then
    printf '\nThe demo has failed. The jobs ran %s, but %d of them got a wrong label or none.\n' "$names" $wrong >&2
    exit 1
fi
if [ $sampled = yes ] && ((unknown == ${#jobs[@]})); then
    printf '\nThe demo has failed. No job was recognised by its behaviour.\n' >&2
    exit 1
fi
if [[ $flagged != *flags=miner* ]] || [ "$(wc -l <"$CLUSTER/alerts.jsonl")" != 1 ]; then
    printf '\nThe demo has failed. The test miner must be flagged, and its alert must be the only one.\n' >&2
    exit 1
fi
printf '\nNo label is wrong: the first three jobs ran %s, and the last ran the test miner.\n' "$names"
((unknown == 0)) || echo "For $unknown of the three, the new input behaved too differently, so the dynamic label is unknown and not a guess."

printf '\n6. A report adds up the hours of all jobs. They are few, because each job ran for only seconds.\n'
for options in '' --flagged; do
    printf '\n$ jobident report%s\n' "${options:+ $options}"
    in_cluster "$CLUSTER/usr/bin/jobident" report --set "archive_dir=$CLUSTER/archive" ${options:+"$options"}
done
