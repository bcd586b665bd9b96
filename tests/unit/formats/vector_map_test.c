/* Vector maps, from files that the tests write to the objects that go to a server. */
#include "support/rasters.h"

#include "base/file.h"
#include "formats/map_tags.h"
#include "formats/vector_map.h"

#include <cpl_conv.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <gdal_utils.h>
#include <netinet/in.h>
#include <unistd.h>

#define UTM 32631
#define EAST 380000.0
#define NORTH 4710000.0
#define ALL ((area){-5000, -5000, 5000, 5000})

typedef struct reading {
    status result;
    mission *objects;
    const char *notes;
} reading;

static mission *last_read;

/* The objects last until the next call. */
static reading read_with(vector_map_desc desc) {
    desc.world_crs = "EPSG:32631", desc.origin[0] = EAST, desc.origin[1] = NORTH;
    mission_destroy(last_read);
    last_read = NULL;
    vector_map *source = NULL;
    SCOPED(buffer) notes = {0};
    status result = vector_map_open(&desc, &source, &why);
    while (result == STATUS_OK) result = vector_map_advance(source, &(double){0}, &why);
    if (result == STATUS_ENOUGH) result = vector_map_finish(source, &last_read, &notes, &why);
    vector_map_close(source);
    return (reading){result, last_read, text_of("%s", buffer_text(&notes))};
}

static reading read_map(const char *path) {
    reading read = read_with((vector_map_desc){path, .region = ALL});
    CHECK(read.result == STATUS_OK, "%s: %s", path, why.text);
    return read;
}

static void expect_refusal(const char *path, const char *part) {
    CHECK(read_with((vector_map_desc){path, .region = ALL}).result != STATUS_OK, "%s is taken", path);
    assert_contains(why.text, part);
    CHECK(!strstr(why.text, "/vsimem/map"), "%s", why.text);
}

static const char *field(reading read, const char *name, const char *key) {
    const object *found = mission_find(read.objects, name);
    CHECK(found, "there is no %s", name);
    return object_text(found, key);
}

/* `form` takes a longitude and then a latitude. */
static const char *on_globe(const char *form, double x, double y) {
    double point[] = {EAST + x, NORTH + y};
    raster_convert_point(UTM, 4326, point);
    return text_of(*form == '[' ? "[%.9f, %.9f]" : "lon=\"%.7f\" lat=\"%.7f\"", point[0], point[1]);
}

/* From "X Y, X Y" in the world. */
static const char *coordinates(const char *places) {
    const char *text = "";
    for (char *at = (char *)places; *at; at += *at == ',') {
        double x = strtod(at, &at), y = strtod(at, &at);
        text = text_of("%s%s%s", text, *text ? ", " : "", on_globe("[", x, y));
    }
    return text_of("[%s]", text);
}

static const char *feature(const char *properties, const char *type, const char *shape) {
    return text_of(
        "{\"type\": \"Feature\", \"properties\": {%s}, \"geometry\": {\"type\": \"%s\", \"coordinates\": %s}}",
        properties, type, shape);
}

static const char *line(const char *properties, const char *places) {
    return feature(properties, "LineString", coordinates(places));
}

#define WRITE_MAP(path, ...) write_map(path, (const char *const[]){__VA_ARGS__, NULL})
static const char *write_map(const char *path, const char *const *features) {
    const char *text = "";
    for (; *features; features++) text = text_of("%s%s\n%s", text, *text ? "," : "", *features);
    write_text_file(path, text_of("{\"type\": \"FeatureCollection\", \"features\": [%s]}\n", text));
    return path;
}

static void write_valley(void) {
    WRITE_MAP("valley.geojson",
              line("\"highway\": \"primary\", \"name\": \"Côte d'Or\", \"width\": \"7,5\"", "0 0, 100 10, 200 0"),
              line("\"waterway\": \"stream\", \"name\": \"Riu\"", "0 500, 300 500"));
}

static void expect_valley(const char *path) {
    reading read = read_map(path);
    assert_string_equal(field(read, "Côte_d_Or", "points"), "0 0; 100 10; 200 0");
    assert_string_equal(field(read, "Côte_d_Or", "width"), "7.5");
    assert_string_equal(field(read, "Riu", "points"), "0 500; 300 500");
    assert_true(mission_find(read.objects, "Riu")->kind == CLASS_TERRAIN_RIVER);
    assert_string_equal(mission_find(read.objects, "Riu")->parent->name, "Rivers");
}

#define CONVERT(path, ...) convert(path, (char *[]){__VA_ARGS__, NULL})
static void convert(const char *path, char **words) {
    GDALDatasetH source = GDALOpenEx("valley.geojson", GDAL_OF_VECTOR, NULL, NULL, NULL);
    GDALVectorTranslateOptions *options = GDALVectorTranslateOptionsNew(words, NULL);
    GDALDatasetH made = GDALVectorTranslate(path, NULL, 1, &source, options, NULL);
    CHECK(made, "cannot write %s", path);
    GDALClose(made);
    GDALClose(source);
    GDALVectorTranslateOptionsFree(options);
}

static void copy_start(const char *from, const char *to, double share) {
    SCOPED(buffer) content = {0};
    assert_ok(file_read(from, SIZE_MAX, &content, &why));
    VSILFILE *file = VSIFOpenL(to, "wb");
    VSIFWriteL(content.data, 1, (size_t)((double)content.size * share), file);
    VSIFCloseL(file);
}

TEST(every_format_and_projection_gives_the_same_objects) {
    write_valley();
    expect_valley("valley.geojson");
    copy_start("valley.geojson", "/vsigzip/valley.geojson.gz", 1);
    expect_valley("valley.geojson.gz");
    CONVERT("lambert.gpkg", "-f", "GPKG", "-t_srs", "EPSG:2154");
    expect_valley("lambert.gpkg");
    CONVERT("web.json", "-f", "GeoJSON", "-t_srs", "EPSG:3857");
    expect_valley("web.json");
    CONVERT("lines.geojsonl", "-f", "GeoJSONSeq");
    expect_valley("lines.geojsonl");
    CONVERT("old.shp", "-f", "ESRI Shapefile", "-t_srs", "EPSG:25831", "-lco", "ENCODING=CP850");
    expect_valley("old.shp");
    CONVERT("feet.shp", "-f", "ESRI Shapefile", "-t_srs", "+proj=tmerc +lon_0=1 +datum=WGS84 +units=ft");
    for (const char *each = "shp\0shx\0dbf\0prj\0"; *each; each += 4)
        copy_start(text_of("feet.%s", each), text_of("/vsizip/order.zip/data/feet.%s", each), 1);
    expect_valley("order.zip");
    const char *const maps[] = {"valley.geojson.gz", "lambert.gpkg", "web.json", "old.shp", "order.zip"};
    for (size_t i = 0; i < COUNT_OF(maps); i++) CHECK(vector_map_is_one(maps[i]), "%s is no map", maps[i]);
    copy_start("feet.prj", "/vsizip/order.zip/data/dem.tif", 1);
    assert_false(vector_map_is_one("order.zip"));
}

/* As an editor saves new nodes, and as a query gives them: numbered downwards, and after their ways. */
TEST(a_road_with_a_bridge_is_one_object_and_openstreetmap_is_credited) {
    const char *nodes = "";
    for (int i = 0; i < 4; i++) nodes = text_of("%s<node id=\"-%d\" %s/>\n", nodes, i + 1, on_globe("<", 100 * i, 0));
    const char *tags = "<tag k=\"highway\" v=\"secondary\"/><tag k=\"ref\" v=\"CG-1\"/>";
    write_text_file("town.osm",
                    text_of("<?xml version='1.0' encoding='UTF-8'?>\n<osm version=\"0.6\">\n"
                            "<way id=\"7\"><nd ref=\"-1\"/><nd ref=\"-2\"/>%s</way>\n"
                            "<way id=\"8\"><nd ref=\"-3\"/><nd ref=\"-2\"/>%s<tag k=\"bridge\" v=\"yes\"/></way>\n"
                            "<way id=\"9\"><nd ref=\"-3\"/><nd ref=\"-4\"/>%s<tag k=\"width\" v=\"20 ft\"/></way>\n"
                            "<way id=\"10\"><nd ref=\"-1\"/><nd ref=\"-4\"/><tag k=\"power\" v=\"line\"/></way>\n"
                            "%s</osm>\n",
                            tags, tags, tags, nodes));
    copy_start("town.osm", "/vsigzip/town.osm.gz", 1);
    reading read = read_map("town.osm.gz");
    assert_string_equal(field(read, "CG_1", "points"), "0 0; 100 0 - - bridge; 200 0 - 6.1; 300 0 - 6.1");
    assert_string_equal(field(read, "CG_1", "width"), "7");
    assert_contains(field(read, "Town", "credit"), "OpenStreetMap contributors");
    assert_contains(read.notes, "left out 1 line or area of another kind");
    copy_start("town.osm", "cut.osm", 0.9);
    expect_refusal("cut.osm", "cut.osm is damaged or cut short");
}

TEST(what_an_editor_has_marked_as_deleted_is_left_out) {
    const char *rest = "<nd ref='1' /><nd ref='2' /><tag k='highway' v='track' /><tag k='name' v=";
    write_text_file("edited.osm",
                    text_of("<osm version='0.6' generator='JOSM'>\n<node id='1' %s />\n<node id='2' %s />\n"
                            "<node id='3' action='delete' %s />\n"
                            "<way id='4' user='a>b' action='delete' visible='true'>%s'Gone' /></way>\n"
                            "<way id='5' action='delete' />\n"
                            "<way id='6' action='modify' user=\"action='delete'\">%s'Kept' /></way>\n"
                            "<way id='7' visible=\"false\">%s'Old' /></way>\n</osm>\n",
                            on_globe("<", 0, 0), on_globe("<", 100, 0), on_globe("<", 200, 0), rest, rest, rest));
    reading read = read_map("edited.osm");
    assert_string_equal(field(read, "Kept", "points"), "0 0; 100 0");
    assert_int_equal(mission_find(read.objects, "Kept")->parent->children.count, 1);
}

TEST(a_recorded_walk_is_a_track_without_its_jitter) {
    const char *points = "";
    for (int i = 0; i <= 40; i++)
        points = text_of("%s<trkpt %s><ele>9</ele></trkpt>", points, on_globe("<", 5 * i, i % 2 ? 1 : 0));
    write_text_file("walk.gpx",
                    text_of("<?xml version=\"1.0\"?><gpx version=\"1.1\"><metadata><copyright author=\"Ann\"/>"
                            "</metadata><trk><name>Walk 1</name><trkseg>%s</trkseg></trk></gpx>",
                            points));
    reading read = read_map("walk.gpx");
    assert_string_equal(field(read, "Walk_1", "points"), "0 0; 200 0");
    assert_string_equal(field(read, "Walk_1", "material"), "Track");
    assert_string_equal(field(read, "Walk", "credit"), "Ann");
}

TEST(widths_are_read_as_people_type_them) {
    const struct {
        const char *text;
        double metres;
    } good[] = {{"4", 4},          {"3,5", 3.5},           {"4 m", 4},      {"4M", 4},
                {"12 ft", 3.6576}, {"12'6\"", 3.81},       {"80 cm", 0.8},  {"2-3", 2.5},
                {"~ 3.5", 3.5},    {"5\xc2\xa0metres", 5}, {"2 yd", 1.8288}};
    double metres;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        CHECK(map_tags_read_width(good[i].text, &metres), "%s is refused", good[i].text);
        assert_near(metres, good[i].metres, 1e-9);
    }
    const char *const bad[] = {"narrow", "", "3 5", "-2", "1.2.3", "4 lanes", "nan"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) CHECK(!map_tags_read_width(bad[i], &metres), "%s is taken", bad[i]);
}

TEST(junctions_outlast_thinning_and_lines_are_cut_to_the_area) {
    WRITE_MAP("net.geojson",
              line("\"highway\": \"primary\", \"name\": \"Main\"", "-300 0, -50 0.2, 10 0, 60 0.2, 300 0"),
              line("\"highway\": \"track\", \"name\": \"Side\", \"surface\": \"asphalt\"", "10 0, 10 90"),
              line("\"highway\": \"track\", \"width\": \"narrow\"", "10 90, 90 90"),
              line("\"highway\": \"track\"", "900 0, 900 90"));
    reading read = read_with((vector_map_desc){"net.geojson", .region = {-100, -100, 100, 100}});
    assert_string_equal(field(read, "Main", "points"), "-100 0.2; 10 0; 100 0.2");
    assert_string_equal(field(read, "Side", "material"), "");
    assert_string_equal(field(read, "Track", "material"), "Track");
    assert_contains(read.notes, "1 feature outside");
    assert_contains(read.notes, "\"narrow\"");
}

TEST(a_lake_keeps_its_island_and_single_bad_features_are_counted) {
    const char *rings =
        text_of("[%s, %s]", coordinates("0 0, 90 0, 90 90, 0 90, 0 0"), coordinates("30 30, 60 30, 60 60, 30 30"));
    const char *knot = text_of("[%s]", coordinates("200 0, 290 90, 290 0, 200 90, 200 0"));
    WRITE_MAP("water.geojson", feature("\"natural\": \"water\"", "Polygon", knot), line("\"highway\": \"path\"", "5 5"),
              line("\"highway\": \"path\"", "5 5, 5 5"),
              feature("\"highway\": \"path\"", "LineString", "[[NaN, 42.5], [1.5, 42.5]]"),
              feature("\"highway\": \"path\"", "LineString", "[[\"a\", 42.5], [1.5]]"),
              feature("\"building\": \"yes\"", "Polygon", rings), feature("\"natural\": \"water\"", "Polygon", rings));
    reading read = read_map("water.geojson");
    assert_string_equal(field(read, "Lake", "outline"), "0 0; 90 0; 90 90; 0 90; 0 0; 30 30; 60 30; 60 60");
    assert_contains(read.notes, "left out 5 features with broken shapes");
}

static const char *plot(const char *properties) {
    return feature(properties, "Polygon", text_of("[%s]", coordinates("0 0, 12 0, 12 0.3, 20 0.3, 20 9, 0 9, 0 0")));
}

TEST(woods_go_by_their_leaves_and_buildings_by_their_height_or_levels) {
    reading read = read_map(WRITE_MAP(
        "town.geojson", plot("\"landuse\": \"forest\", \"leaf_type\": \"broadleaved\", \"name\": \"Oaks\""),
        plot("\"natural\": \"wood\""), plot("\"natural\": \"scrub\""),
        plot("\"building\": \"yes\", \"height\": \"50 ft\", \"building:levels\": 2, \"name\": \"Mill\""),
        plot("\"building\": \"house\", \"height\": \"tall\", \"building:levels\": 3, \"roof:shape\": \"hipped\""),
        plot("\"building\": \"garage\""), plot("\"building\": \"roof\""), plot("\"building\": \"no\""),
        feature("\"building\": \"yes\"", "Polygon", text_of("[%s]", coordinates("0 0, 2500 0, 0 9, 0 0")))));
    assert_string_equal(field(read, "Oaks", "generator"), "broadleaf");
    assert_string_equal(field(read, "Wood", "generator"), "conifer");
    assert_string_equal(field(read, "Scrub", "generator"), "bush");
    assert_string_equal(field(read, "Mill", "height"), "15.24");
    assert_string_equal(field(read, "Mill", "outline"), "0 0; 12 0; 12 0.3; 20 0.3; 20 9; 0 9");
    assert_string_equal(field(read, "Building", "height"), "11.5");
    assert_string_equal(field(read, "Building", "roof"), "hipped");
    assert_string_equal(field(read, "Shed", "height"), "4");
    assert_contains(read.notes, "left out 2 lines and areas of other kinds, 1 building past the limits");
}

TEST(lines_without_tags_go_by_their_layer_or_by_the_user) {
    assert_string_equal(field(read_map(WRITE_MAP("streams.geojson", line("", "0 0, 50 0"))), "River", "width"), "8");
    assert_contains(read_map(WRITE_MAP("a.geojson", line("", "0 0, 50 0"))).notes, "so they are roads");
    WRITE_MAP("b.geojson", feature("", "Polygon", text_of("[%s]", coordinates("0 0, 90 0, 90 90, 0 0"))));
    expect_refusal("b.geojson", "as=lake");
    reading read = read_with((vector_map_desc){"b.geojson", .region = ALL, .only = &map_kind_rows[MAP_LAKE]});
    assert_string_equal(field(read, "Lake", "outline"), "0 0; 90 0; 90 90");
}

TEST(a_map_that_cannot_be_used_is_refused_with_the_cause) {
    WRITE_MAP("peru.geojson", feature("\"highway\": \"path\"", "LineString", "[[-77, -12], [-77.1, -12]]"));
    expect_refusal("peru.geojson", "around latitude -12.0000, longitude -77.0500");
    WRITE_MAP("swapped.geojson", feature("", "LineString", "[[42.53, 1.54], [42.54, 1.54]]"));
    expect_refusal("swapped.geojson", "swapped");
    WRITE_MAP("metres.geojson", feature("", "LineString", "[[380000, 4710000], [380100, 4710000]]"));
    expect_refusal("metres.geojson", "names no projection");
    reading read = read_with((vector_map_desc){"metres.geojson", .region = ALL, .own_crs = "EPSG:32631"});
    assert_string_equal(field(read, "Road", "points"), "0 0; 100 0");
    write_valley();
    CONVERT("bare.shp", "-f", "ESRI Shapefile");
    copy_start("bare.shp", "bare.shp", 0.9);
    expect_refusal("bare.shp", "bare.shp is damaged");
    file_remove("bare.prj");
    expect_refusal("bare.shp", "names no projection");
    file_remove("bare.dbf");
    expect_refusal("bare.shp", "needs its .dbf");
    copy_start("valley.geojson", "cut.geojson", 0.8);
    expect_refusal("cut.geojson", "cut.geojson is damaged");
    write_text_file("empty.osm", "");
    expect_refusal("empty.osm", "is empty");
    expect_refusal(WRITE_MAP("none.geojson", ""), "has no roads, rivers, lakes, woods or buildings");
    write_text_file("other.geojson", "<OGRVRTDataSource><OGRVRTLayer name=\"valley\"><SrcDataSource>valley.geojson"
                                     "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>");
    expect_refusal("other.geojson", "is no map");
    expect_refusal("/vsimem/valley.geojson", "virtual paths");
}

TEST(a_link_to_a_projection_is_not_followed) {
    struct sockaddr_in own = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    assert_true(bind(listener, (struct sockaddr *)&own, sizeof own) == 0 && listen(listener, 1) == 0 &&
                getsockname(listener, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0);
    setenv("no_proxy", "*", 1), setenv("GDAL_HTTP_TIMEOUT", "1", 1);
    const char *const forms[][2] = {{"link", "href"}, {"url", "url"}, {"name", "name"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_text_file("a.geojson",
                        text_of("{\"type\": \"FeatureCollection\", \"crs\": {\"type\": \"%s\", \"properties\": "
                                "{\"%s\": \"http://127.0.0.1:%d/crs\"}}, \"features\": [%s]}",
                                forms[i][0], forms[i][1], ntohs(own.sin_port),
                                feature("", "LineString", "[[380000, 4710000], [380100, 4710000]]")));
        expect_refusal("a.geojson", "names no projection");
        CHECK(accept(listener, NULL, NULL) < 0, "a crs of the type %s is fetched", forms[i][0]);
    }
    close(listener);
}

TEST(a_real_map_that_is_cut_short_is_refused) {
    copy_start(data_file("maps/andorra.osm.pbf"), "cut.osm.pbf", 0.8);
    expect_refusal("cut.osm.pbf", "cut.osm.pbf is damaged or cut short");
}

RUN_CASES(CASE(every_format_and_projection_gives_the_same_objects),
          CASE(a_road_with_a_bridge_is_one_object_and_openstreetmap_is_credited),
          CASE(what_an_editor_has_marked_as_deleted_is_left_out), CASE(a_recorded_walk_is_a_track_without_its_jitter),
          CASE(widths_are_read_as_people_type_them), CASE(junctions_outlast_thinning_and_lines_are_cut_to_the_area),
          CASE(a_lake_keeps_its_island_and_single_bad_features_are_counted),
          CASE(woods_go_by_their_leaves_and_buildings_by_their_height_or_levels),
          CASE(lines_without_tags_go_by_their_layer_or_by_the_user),
          CASE(a_map_that_cannot_be_used_is_refused_with_the_cause), CASE(a_link_to_a_projection_is_not_followed),
          CASE(a_real_map_that_is_cut_short_is_refused))
