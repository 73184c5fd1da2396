#!/usr/bin/env bash
# Builds a static gridtail and a .deb that holds it, in dist/.
#
#     packaging/package.sh [BINARY]
#
# With BINARY, packages that static binary instead of building one.
set -euo pipefail
umask 022

binary=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
dist=${GRIDTAIL_DIST:-dist}

if [ -z "$binary" ]; then
    # Only the last link is static, so the dependencies of an ordinary release build are reused.
    binary=$(cargo rustc --release --locked --bin gridtail --message-format json-render-diagnostics \
        -- -C target-feature=+crt-static | sed -n 's/.*"executable":"\([^"]*\/gridtail\)".*/\1/p')
fi

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
install -D --strip "$binary" "$root/usr/bin/gridtail"
gridtail() { "$root/usr/bin/gridtail" --config /dev/null "$@"; }

# A binary that needs this machine's C library gives a package that says so.
depends=passwd
if readelf --program-headers "$binary" | grep -q INTERP; then
    libc=$(readelf --version-info "$binary" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
    depends+=", libc6 (>= ${libc#GLIBC_}), libgcc-s1"
    echo "warning: $binary is not static; the package needs $depends" >&2
fi

put() { install -D -m 644 /dev/stdin "$root/$1"; }
gridtail completions bash | put usr/share/bash-completion/completions/gridtail
gridtail completions zsh | put usr/share/zsh/vendor-completions/_gridtail
gridtail completions fish | put usr/share/fish/vendor_completions.d/gridtail.fish
for page in man/*; do
    gzip -9n <"$page" | put "usr/share/man/man${page##*.}/${page##*/}.gz"
done
for page in README*.md docs/*.{md,svg}; do
    put "usr/share/doc/gridtail/$page" <"$page"
done
put lib/systemd/system/gridtail.service <packaging/gridtail.service
# Everyone on the machine shares the service's data folder, and the gridtail group may operate.
sed -e 's/^#   \(data_dir = \)/\1/' -e 's/^#   operators = .*/operators = "gridtail"/' assets/config.toml |
    put etc/gridtail/config.toml

version=$(gridtail --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
size=$(du -sk "$root" | cut -f 1)
(cd "$root" && find usr lib -type f -exec md5sum {} +) | put DEBIAN/md5sums
sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@SIZE@/$size/; s/@DEPENDS@/$depends/" \
    packaging/debian/control | put DEBIAN/control
echo /etc/gridtail/config.toml | put DEBIAN/conffiles
install packaging/debian/{postinst,prerm,postrm} "$root/DEBIAN"

install -D "$root/usr/bin/gridtail" "$dist/gridtail"
# Old versions of dpkg cannot read zstd.
dpkg-deb --root-owner-group -Zgzip --build "$root" "$dist/gridtail_${version}_$architecture.deb"
