/* Missions that several drawing tests share. */
#pragma once

/* Slopes past 70 degrees, and a 1,000 m tower with sheer walls from 100 to 400 in X. */
#define STEEP_SCENE                                                                                                    \
    "new LevelInfo() { visibleDistance = 20000; };"                                                                    \
    "new TerrainStamp() { generator = ridged; size = 90000 90000; heightRange = 0 700; featureSize = 512; };"          \
    "new TerrainStamp() { generator = flat; position = 250 0 1000; size = 300 500; };"

#define NO_FOG "new LevelInfo() { visibleDistance = 3000; fogDensity = 0; };"

/* The quickest ground to draw, and the most even. */
#define SNOW_ONLY "new TerrainMaterial() { generator = snow; };"
