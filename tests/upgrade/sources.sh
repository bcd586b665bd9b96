#!/bin/sh
# Writes, in the current folder, sources that version 1.0 read otherwise than later versions do. The worlds beside this
# script were made of them, so they never change.
set -eu
export LC_ALL=C

# Takes a name, a side, the south-western corner, and awk's expression of x and y, where y is 0 in the north.
grid() {
    awk -v s="$2" -v west="$3" -v south="$4" 'BEGIN {
        printf "ncols %d\nnrows %d\nxllcorner %d\nyllcorner %d\ncellsize 1\n", s, s, west, south
        for (y = 0; y < s; y++) for (x = 0; x < s; x++) printf "%s%s", ('"$5"'), x + 1 < s ? " " : "\n" }' > "$1.asc"
    echo 'PROJCS["WGS_1984_UTM_Zone_32N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000],PARAMETER["False_Northing",0],PARAMETER["Central_Meridian",9],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0],UNIT["Meter",1]]' > "$1.prj"
}
grid land 9 500000 5000000 50
grid mask 27 499991 4999991 'x < 11'
grid marked 9 500100 5000000 'x == 4 && y == 4 ? 77 : 20'
grid plain 9 500200 5000000 30
mkdir -p folder
grid folder/tile_dem 9 500000 5000000 'x == 4 && y == 4 ? -32767 : 1500 + x'

# Half a metre apart, with a wall through the middle.
mkdir -p survey
grid survey/wall 17 500000 5000000 'x == 8 ? 11.5 : 10'
sed -i 's/^cellsize 1$/cellsize 0.5/' survey/wall.asc

# 16 samples a side, which rise by a metre each towards the east.
awk 'function put(n, size) { for (; size > 0; size--) { printf "%c", n % 256; n = int(n / 256) } } BEGIN {
    put(7, 1); put(16, 4)
    for (i = 0; i < 256; i++) put(32 * (5 + i % 16), 2)
    put(0, 256); put(1, 4); printf "%cGrass", 5 }' > slope.ter
echo '<ModuleDefinition ModuleId="Hills"><DeclaredAssets Extension="asset.taml"/></ModuleDefinition>' > Hills.module
echo '<TerrainAsset AssetName="Slope" terrainFile="@assetFile=slope.ter"/>' > slope.asset.taml

cat > mission.mis << 'END'
new SimGroup(MissionGroup) {
   new TerrainMaterial(Grass) {};
   new TerrainStamp(Masked) { file = "land.asc"; mask = "mask.asc"; };
   new TerrainStamp(Marked) { file = "marked.asc"; noData = "77"; };
   new TerrainStamp(Plain) { file = "plain.asc"; };
   new TerrainBlock(Turned) { terrainFile = "slope.ter"; position = "300 0 0"; rotation = "0 0 1 90"; };
   new TerrainBlock(Deleted) { terrainFile = "slope.ter"; position = "400 0 0"; rotation = "0 0 1 90"; };
   new TerrainBlock(OfAsset) { terrainAsset = "Hills:Slope"; position = "500 0 0"; };
};
END

cat > names.mis << 'END'
new SimGroup(MissionGroup) {
   new Terrain(Ground) { baseHeight = "10"; spacing = "wide"; };
   new TerrainRoad(Old) { points = "0 0 30; 100 0 30"; new ScriptObject(Sign) { text = "Slow"; }; };
   new TerrainLake(Pond) { outline = "round"; };
};
END

cat > gone.mis << 'END'
new SimGroup(MissionGroup) {
   new Terrain(Ground) { baseHeight = "10"; spacing = "wide"; };
   new SimGroup(Town) { new TerrainRoad(Old) { points = "0 0 30; 100 0 30"; }; };
};
END
