#!/bin/sh
# Usage: unpack.sh FOLDER PACKAGE...
# Unpack Debian or Ubuntu packages into FOLDER, with whatever they need that this machine lacks.
# Unlike installing them, this needs no root and starts no mail server on a public port.
set -eu

folder=$1
shift
if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. Please install this system's equivalent of: $*" >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/root/usr" "$(dirname "$folder")"

# A config of its own, read last, because the system's hooks expect root.
cat >"$work/apt.conf" <<END
Dir::State::Lists "$work/lists";
Dir::Cache "$work";
Debug::NoLocking "true";
APT::Sandbox::User "$(id -un)";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END

echo "Unpacking $* into $folder"
apt-get -c "$work/apt.conf" -qq update
apt-get -c "$work/apt.conf" -qq install --download-only --reinstall --no-install-recommends "$@"
for name in bin sbin lib; do
    mkdir "$work/root/usr/$name"
    ln -s "usr/$name" "$work/root/$name"
done
for package in "$work"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink --no-same-owner -C "$work/root"
done
mv "$work/root" "$folder"
