#!/bin/sh
# Installs the programs that the tests drive, if they are missing. Takes the Python to use.
python=$1
PATH=$PATH:/usr/sbin

has() { command -v "$1" >/dev/null 2>&1; }
has_chromium() {
    "$python" -c 'from crawler_project.browsers.chromium.discovery import find_chromium as f; exit(not f())'
}

debian="" brew=""
want() { debian="$debian $1" brew="$brew $2"; }
has_chromium || want chromium ""
has promtool || has apt-get || want prometheus prometheus
has git || want git git
has wget || want wget wget
has nginx || want nginx-light nginx
has initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || want postgresql postgresql@17
has pgbouncer || has apt-get || want pgbouncer pgbouncer
has tinyproxy || want tinyproxy-bin tinyproxy
has microsocks || want microsocks microsocks
ls /usr/share/doc/python3*/html/index.html >/dev/null 2>&1 || want python3-doc ""
ls /usr/share/doc/postgresql-doc-*/html/index.html >/dev/null 2>&1 || want postgresql-doc ""
ls /usr/share/doc/git-doc/git-add.html >/dev/null 2>&1 || want git-doc ""

if [ -n "$debian" ] && has apt-get; then
    [ "$(id -u)" = 0 ] || sudo=sudo
    install() { $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null; }
    $sudo apt-get update -qq
    # One at a time if need be, since not every release has every package.
    install $debian || for package in $debian; do install "$package"; done
elif [ -n "$debian" ] && has brew; then
    brew install $brew
fi
# Debian has promtool only in the server's package, and installing that would start the server.
if ! has promtool && has apt-get; then
    [ "$(id -u)" = 0 ] || sudo=sudo
    unpacked=$(mktemp -d)
    $sudo apt-get update -qq
    (cd "$unpacked" && { apt-get download -qq promtool || apt-get download -qq prometheus; } 2>/dev/null &&
        dpkg-deb -x ./*.deb . && $sudo cp usr/bin/promtool /usr/local/bin/)
    rm -rf "$unpacked"
fi
# PgBouncer's package would start a server too.
if ! has pgbouncer && has apt-get; then
    [ "$(id -u)" = 0 ] || sudo=sudo
    unpacked=$(mktemp -d)
    $sudo apt-get update -qq
    $sudo apt-get install -y -qq --no-install-recommends \
        $(apt-cache depends pgbouncer | awk '/Depends: lib(event|c-?ares)/ { print $2 }') >/dev/null
    (cd "$unpacked" && apt-get download -qq pgbouncer 2>/dev/null &&
        dpkg-deb -x ./*.deb . && $sudo cp usr/sbin/pgbouncer /usr/local/bin/)
    rm -rf "$unpacked"
fi
has_chromium || "$python" -m playwright install --with-deps --no-shell chromium
# What is still missing skips its tests, or in CI fails them.
exit 0
