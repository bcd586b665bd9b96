#!/bin/sh
# Usage: make_worlds.sh FOLDER_OF_PROGRAMS
#
# How the worlds beside this script were made, by version 1.0. tests/system/kept_ground_test.c opens them.
set -eu
PATH=$(cd "$1" && pwd):$PATH
here=$(cd "$(dirname "$0")" && pwd)
folder=/tmp/terrane-upgrade
mkdir "$folder"
server=
trap '[ -z "$server" ] || kill "$server"; rm -r "$folder"' EXIT
cd "$folder"
export XDG_CONFIG_HOME="$folder" XDG_CACHE_HOME="$folder"
"$here/sources.sh"

# The secret key of the worlds' admin is 32 bytes of a1.
mkdir -p terrane/identities
for _ in 1 2 3 4 5 6 7 8; do printf a1a1a1a1; done > terrane/identities/default.key

# Takes a source, and then commands.
make_world() {
    source=$1 name=${1%.mis}
    shift
    : > ready
    terrane-server "$source" --listen 127.0.0.1:0 > ready &
    server=$!
    until address=$(sed -n 's/^listening on //p' ready) && [ -n "$address" ]; do kill -0 "$server"; sleep 0.1; done
    terrane-ctl --server "$address" --name Ann "$@"
    kill "$server"
    wait "$server"
    server=
    {
        echo "-- A world of format 1, from make_worlds.sh. Never change it."
        for pragma in auto_vacuum application_id user_version journal_mode; do
            echo "PRAGMA $pragma = $(sqlite3 "$name.world" "PRAGMA $pragma");"
        done
        sqlite3 "$name.world" .dump
    } > "$here/${name}_1.sql"
}
make_world mission.mis 'raise 303 3 1 2' 'set Turned rotation="0 0 1 180"' 'delete Deleted'
make_world folder 'raise 2 0 1 2'
make_world names.mis 'new TerrainRoad Live points="0 50 30; 100 50 30"'
make_world survey 'raise 3 3 1 2'
make_world gone.mis 'delete Town' 'set Ground.spacing 0.5' 'new TerrainRoad Live points="0 50 30; 100 50 30"' undo
