#!/bin/bash
# build-image.sh DIR
# Builds the guest's disk, kernel and initrd in DIR, unless this version of the script has built them already.
# The guest has this machine's release of Debian, so it can run what is compiled here. It needs root.
#
# The disk holds only packages. The guest takes its configuration and jobident from the host at each boot.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin

self=$(realpath "$0")
top=$(realpath -m "${1:?usage: build-image.sh DIR}")
root=$top/root
packages=(
    linux-image-amd64 initramfs-tools systemd-sysv udev dbus procps psmisc iproute2 mount netbase
    nfs-kernel-server mariadb-server munge slurmd slurmctld slurmdbd slurm-client
    libslurm-dev libfuzzy2 libelf1 libjson-c5 libinih1 libcsv3 libxxhash0 libseccomp2 libcap-ng0 libcurl4 libzip4 libsqlite3-0
    libcapstone4 bats jq bwa strace python3-minimal
)

mkdir -p "$top"
exec 9>"$top/lock"
flock 9
! cmp -s "$self" "$top/recipe" || exit 0
[ "$(id -u)" = 0 ] || { echo "Building the guest's disk needs root. Run this with sudo." >&2 && exit 1; }
# shellcheck source=scripts/debian-releases.sh
source "${self%/*}/../../scripts/debian-releases.sh"
release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

echo "Building the guest's disk in $top" >&2
rm -rf --one-file-system "$root" "$top"/{recipe,disk}
mkdir -p "$root"/etc/{initramfs-tools/conf.d,systemd/system/multi-user.target.wants}
printf '%s\n' MODULES=list COMPRESS=gzip >"$root/etc/initramfs-tools/conf.d/guest"
# shellcheck disable=SC2016
unshare --mount mmdebstrap --quiet --mode=root --variant=apt --skip=check/empty --include="${packages[*]}" \
    --keyring=/usr/share/keyrings/debian-archive-keyring.gpg --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
    --dpkgopt='path-exclude=/lib/modules/*/kernel/'{sound,drivers/{gpu,media,net,scsi,usb,infiniband}}'/*' \
    --customize-hook='printf "%s\n" virtio_pci virtio_blk ext4 crc32c >>"$1/etc/initramfs-tools/modules"' \
    --customize-hook='chroot "$1" update-initramfs -u >/dev/null' \
    --customize-hook='chroot "$1" useradd --uid 1000 --shell /bin/bash alice' \
    "$release" "$root" "deb $mirror $release main"

# Only the unit below starts at boot. It starts the rest once they are configured.
rm -rf "$root"/etc/systemd/system/{multi-user,timers,sockets,remote-fs}.target.wants/* "$root"/etc/rc?.d/S*
cat >"$root/etc/systemd/system/run-from-host.service" <<'END'
[Unit]
Description=Run the host's script, then power off
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate

[Service]
ExecStartPre=mount -t 9p -o trans=virtio,msize=512000 host /mnt
ExecStart=/mnt/start.sh
END
ln -s ../run-from-host.service "$root/etc/systemd/system/multi-user.target.wants"
echo guest >"$root/etc/hostname"
echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
echo '/dev/vda / ext4 noatime 0 0' >"$root/etc/fstab"
: >"$root/etc/resolv.conf"

mv "$root"/boot/vmlinuz-* "$top/kernel"
mv "$root"/boot/initrd.img-* "$top/initrd"
mke2fs -q -t ext4 -d "$root" "$top/disk" 6G >/dev/null
rm -rf --one-file-system "$root"
cp "$self" "$top/recipe"
