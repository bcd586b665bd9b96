/* A protected area keeps its look as well as its heights. */
#include "support/programs.h"

#define OBJECTS                                                                                                        \
    "new TerrainMaterial(Grass); new TerrainMaterial(Rock) { slopeRange = 40 90; };"                                   \
    "new SimGroup(Box) { new TerrainMaterial(Sand); new WaterBlock(Pond) { position = 50 50 1; scale = 9 9 1; }; };"   \
    "new TerrainMaterial(Tar); new TerrainMaterial(Moss); new TerrainMaterial(Clay);"                                  \
    "new AutoMaterial(Mix) { flatMaterial = Moss; steepMaterial = Rock; };"                                            \
    "new TerrainStamp(Yard) { generator = flat; size = 9 9; position = 80 80; material = Tar; };"

static void expect_refusals(process *client, const char *const *deeds) {
    for (; *deeds; deeds++) assert_contains(ask_error(client, *deeds), "protected area Garden");
}

TEST(only_keepers_change_the_materials_that_show_in_an_area) {
    served world = serve_mission_with(OBJECTS, WORDS("--guests", "edit"));
    process *admin = start_ctl(world, NULL), *ann = start_person(world, "ann"), *bob = start_person(world, "bob");
    ask(ann, "paint 10 10 5 Sand");
    ask(ann, "paint 30 30 5 Mix");
    ask(bob, "paint 115 50 9 Clay"); /* on the area's own page */
    ask(bob, "set Sand.color 1 1 0");
    ask(admin, "protect Garden 0 0 100 100 ann");
    expect_refusals(bob, WORDS("undo", "delete Sand", "delete Box", "set Sand.color 1 0 0", "delete Tar",
                               "set Tar.color 1 0 0", "set Mix.steepness 5", "delete Moss", "set Moss.generator snow",
                               "new TerrainMaterial Sly internalName=Moss", "set Grass.color 1 0 0", "delete Rock",
                               "move Clay before Grass", "set Clay.slopeRange 0 90",
                               "new TerrainMaterial Lava altitudeRange='-9 9'"));
    assert_near(ask_material_share(bob, 10, 10, "Sand"), 1, 0);
    ask(bob, "new TerrainMaterial Snow");
    ask(bob, "set Clay.color 1 0 0");
    ask(bob, "move Sand after Clay");
    ask(bob, "delete Clay");
    ask(ann, "set Grass.color 1 0 0");
    ask(ann, "delete Sand");
    stop_serving(world);
}

TEST(only_keepers_flood_or_drain_an_area) {
    served world = serve_mission_with(OBJECTS, WORDS("--guests", "edit"));
    process *admin = start_ctl(world, NULL), *ann = start_person(world, "ann"), *bob = start_person(world, "bob");
    ask(ann, "whoami");
    ask(admin, "protect Garden 0 0 100 100 ann");
    ask(bob, "new WaterBlock Canal position='200 50 9' scale='20 400 9'");
    expect_refusals(bob, WORDS("new WaterPlane Sea position='0 0 500'", "new WaterBlock Lake position='0 0 500'",
                               "set Canal.position 105 50 9", "set Canal.scale 400 400 9",
                               "set Canal.rotation 0 0 1 90", "set Canal rotation='9 0 1 90'",
                               "new WaterBlock Ditch position='200 50 9' scale='400 20 9' rotation='0 0 0.1 90'",
                               "set Pond.position 900 900 1", "set Pond.baseColor 255 0 0", "delete Pond"));
    ask(bob, "set Canal.position 115 50 90");
    ask(bob, "delete Canal");
    ask(ann, "new WaterPlane Sea");
    expect_refusals(bob, WORDS("set Sea.position 0 0 500"));
    stop_serving(world);
}

TEST(only_keepers_change_the_surface_of_a_road_through_an_area) {
    served world =
        serve_mission_with(OBJECTS "new TerrainRoad(Lane) { points = \"0 20 0; 50 20 0\"; material = Clay; };"
                                   "new TerrainRoad(Drive) { points = \"0 40 0; 50 40 0\"; };"
                                   "new TerrainRoad(Far) { points = \"0 400 0; 50 400 0\"; material = Sand; };"
                                   "new DecalRoad(Trail) { Node = \"0 60 0 4\"; Node = \"50 60 0 4\"; };",
                           WORDS("--guests", "edit"));
    process *admin = start_ctl(world, NULL), *bob = start_person(world, "bob");
    ask(admin, "protect Garden 0 0 100 100");
    expect_refusals(bob, WORDS("set Lane.material Track", "set Clay.color 1 0 0", "delete Clay", "delete Trail",
                               "set Trail.Material dirt", "new TerrainMaterial Asphalt"));
    ask(bob, "set Sand.color 1 0 0");
    ask(bob, "set Far.material Track");
    assert_contains(ask_error(bob, "set Far.material Asfalt"), "no material");
    stop_serving(world);
}

RUN_CASES(CASE(only_keepers_change_the_surface_of_a_road_through_an_area),
          CASE(only_keepers_change_the_materials_that_show_in_an_area), CASE(only_keepers_flood_or_drain_an_area))
