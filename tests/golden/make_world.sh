#!/bin/sh
# Usage: make_world.sh FOLDER_OF_PROGRAMS OUTPUT.sql
#
# How format_1.sql was made, by the first release. It is a record: that file is never made again, because it stands for
# the worlds that people have. tests/unit/world/golden_test.c works its expected values out from what is done here.
set -eu
export LC_ALL=C
PATH=$(cd "$1" && pwd):$PATH
output=$(cd "$(dirname "$2")" && pwd)/$(basename "$2")
folder=/tmp/terrane-golden
mkdir "$folder"
server=
trap '[ -z "$server" ] || stop TERM; rm -r "$folder"' EXIT
cd "$folder"
export XDG_CONFIG_HOME="$folder" XDG_CACHE_HOME="$folder"

# Each secret key is one byte, 32 times.
mkdir -p terrane/identities
key() { for _ in 1 2 3 4 5 6 7 8; do printf %s "$2$2$2$2"; done > "terrane/$1.key"; }
key identities/default a1
key identities/bob b2
key identities/eve e3
key server 55

# These take a name, a size, and awk's expressions of x and y, where y is 0 in the north; in a .ter, in the south.
grid() {
    awk -v w="$2" -v h="$3" 'BEGIN {
        printf "ncols %d\nnrows %d\nxllcorner 500000\nyllcorner 5000000\ncellsize 1\nNODATA_value -9999\n", w, h
        for (y = 0; y < h; y++) for (x = 0; x < w; x++) printf "%s%s", ('"$4"'), x + 1 < w ? " " : "\n" }' > "$1"
}
bytes='function put(n, size) { for (; size > 0; size--) { printf "%c", n % 256; n = int(n / 256) } }'
picture() {
    awk -v s="$2" "$bytes"' BEGIN {
        put(0, 2); put(2, 10); put(s, 2); put(s, 2); put(24, 1); put(32, 1)
        for (y = 0; y < s; y++) for (x = 0; x < s; x++) { put('"$5"', 1); put('"$4"', 1); put('"$3"', 1) } }' > "$1"
}
terrain() {
    awk -v s="$2" -v version="$3" "$bytes"' BEGIN {
        put(version, 1); if (version == 7) put(s, 4)
        for (y = 0; y < s; y++) for (x = 0; x < s; x++) put(32 * ('"$4"'), 2)
        for (y = 0; y < s; y++) for (x = 0; x < s; x++) put('"$5"', 1)
        if (version == 7) put(2, 4)
        printf "%cGrass%cSand", 5, 4
        if (version == 3) { put(0, 6); for (i = 0; i < 2 * s * s; i++) put(i < s * s ? 51 : 204, 1); put(0, 8) } }' > "$1"
}
grid whole.asc 131 5 '10 + x + 200 * y'
grid fine.asc 9 9 'x == 0 && y == 0 ? -9999 : x / 4 - y - 0.125'
echo 'PROJCS["WGS_1984_UTM_Zone_32N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000],PARAMETER["False_Northing",0],PARAMETER["Central_Meridian",9],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0],UNIT["Meter",1]]' > fine.prj
grid first.asc 5 5 '30 + x'
grid second.asc 5 5 '40 + y'
grid third.asc 5 5 '50 + x + y'
picture brick.tga 8 200 40 20
picture splat.tga 9 'x < 4 ? 255 : 0' 'x < 4 ? 0 : 255' 0
picture mask.tga 9 'y < 6 ? 255 : 0' 'y < 6 ? 255 : 0' 'y < 6 ? 255 : 0'
picture index.tga 9 20 77 30
picture library.tga 64 90 90 90
terrain seven.ter 16 7 '5 + x' 'x == 3 && y == 3 ? 255 : x >= 8'
terrain three.ter 256 3 '7 + (y >= 128)' 0

mission() {
    cat > "$1.mis" << END
new SimGroup(MissionGroup) {
   new Terrain(Ground) { heightPrecision = 0.001; };
   new LevelInfo(Level) { fogDensity = $2; };
   new TerrainMaterial(Grass) {};
   new TerrainMaterial(Sand) {};
   new TerrainMaterial(Brick) { diffuseMap = "brick.tga"; };
   new ScriptObject(Game) { item = "sword"; item = "shield"; motto = "café"; };
   new TerrainBlock(Three) { terrainFile = "three.ter"; squareSize = 1; tile = 0; };
   new TerrainBlock(Seven) { terrainFile = "seven.ter"; position = "1000 0 0"; };
   new TerrainStamp(Whole) { file = "whole.asc"; position = "2000 0 0"; };
   new TerrainStamp(Fine) { file = "fine.asc"; position = "3000 0 0"; };
   new TerrainStamp(Mapped) {
      generator = flat; position = "4000 0 6"; size = "80 80"; mask = "mask.tga";
      splatMap[0] = "splat.tga"; splatMaterials[0] = "Sand Brick - -"; groundMap = "brick.tga";
   };
   new TerrainStamp(Tiled) {
      generator = flat; position = "5000 0 0"; size = "80 80"; indexMap = "index.tga"; textureLibrary = "library.tga";
   };
   new StampGroup(Range) {
      position = "6000 0 0"; scale = "1 1 2";
      new TerrainStamp(Step) { generator = flat; position = "0 0 4"; size = "80 80"; };
   };
   new BrushLayer(Brushwork) { $3 };
};
END
}
serve() {
    terrane-server "$1" --listen 127.0.0.1:0 --guests view > ready &
    server=$!
    until address=$(sed -n 's/^listening on //p' ready) && [ -n "$address" ]; do kill -0 "$server"; sleep 0.1; done
}
stop() { kill -s "$1" "$server"; wait "$server" || [ "$1" = KILL ]; server=; : > ready; }
as() { name=$1; identity=$2; shift 2; terrane-ctl --server "$address" --name "$name" --identity "$identity" "$@"; }
ann() { as Ann default "$@"; }
bob() { as Bob bob "$@"; }
invite() { ann --json invite "$1" | sed 's/.*"token": *"\([^"]*\)".*/\1/'; }

# A world that is only there to export the strokes that the golden one is made with. All dabs lie at y = 1064.
: > ready
mission draft 0.001 ''
serve draft.mis
ann 'raise 64 1064 4 3' 'paint 64 1064 4 Sand' 'export mission exported.mis'
stop TERM

mission golden 0.001 'strokes = "exported_assets/Brushwork";'
serve golden.mis
bob join "$(invite editor)"
as Eve eve whoami
as Evelyn eve whoami
open_invitation=$(invite admin)
ann 'ban Evelyn' 'protect Garden 9000 9000 9100 9200 Bob'

# Edits 1 to 12.
ann 'raise 64 1064 4 2' 'stroke begin' 'raise 84 1064 4 1' 'raise 84 1064 4 10' 'stroke end' undo redo \
    'paint 44 1064 4 Brick hardness=1' 'tint 44 1064 4 255 0 255 hardness=1' 'hole 24 1064 4' 'fill 24 1064 1' \
    'new TerrainStamp Late file=first.asc position="7000 0 0"' 'move Late before Whole' \
    'flatten 104 1064 4 9 hardness=1'
# 13 and 14, then the reload as 15.
bob 'raise 84 1064 4 100'
ann 'rollback Bob 12'
mission golden 0.002 'strokes = "exported_assets/Brushwork";'
ann reload 'export mission again.mis'
# 16 and 17. Only the history now names first.asc.
ann 'set Late.file second.asc' 'delete Range'
stop TERM

# 18 to 20 come after the last checkpoint.
serve golden.mis
bob 'raise 64 1064 4 20'
ann 'new TerrainStamp Last file=third.asc position="8000 0 0"' 'lower -64 -1064 4 8'
stop KILL

{
    echo "-- A world of format 1, from make_world.sh. Never change it. Its open invitation is $open_invitation"
    for name in auto_vacuum application_id user_version journal_mode; do
        echo "PRAGMA $name = $(sqlite3 golden.world "PRAGMA $name");"
    done
    sqlite3 golden.world .dump
} > "$output"
