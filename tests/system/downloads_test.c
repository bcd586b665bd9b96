/* Downloads in the real programs: in a client, while watched, and when they try to lead elsewhere. */
#include "base/file.h"
#include "base/path.h"
#include "support/downloads.h"
#include "support/programs.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static double error_at(process *client, double east_m, double south_m) {
    double place[] = {DOWNLOAD_WEST + east_m, DOWNLOAD_NORTH - south_m}, expected = download_ground(place[0], place[1]);
    raster_convert_point(DOWNLOAD_MAP, 4326, place);
    const json_t *found = ask(client, "locate %.9f %.9f", place[1], place[0]);
    double x = number_in(found, "x"), y = number_in(found, "y");
    return ask_height(client, x, y) - expected;
}

TEST(a_client_reads_an_archive_of_tiles_on_two_grids_with_a_companion) {
    download_save(download_tile(0, 0, 5, 60), "order/west.tif", "Float32");
    download_save(download_tile(300, 0, 10, 30), "order/east.tif", "Float32");
    download_save(download_tile(0, 0, 5, 60), "order/west_shaded.tif", "Byte");
    download_zip("order.zip", FILES("order/west.tif", "order/east.tif", "order/west_shaded.tif"));
    download_save(download_tile(0, 0, 5, 60), "models/dtm.tif", "Float32");
    download_save(download_tile(0, 0, 5, 60), "models/dsm.tif", "Int16");
    served running = serve_mission("new Terrain() {};");
    process *client = start_ctl(running, NULL);
    assert_contains(ask_error(client, "new TerrainStamp Two file=models"),
                    "models/dsm.tif and models/dtm.tif could each be");
    ask(client, "new TerrainStamp Land file=order.zip");
    for (int east = 290; east <= 310; east += 4) assert_near(error_at(client, east, 150), 0, 0.05);
    stop_serving(running);
}

TEST(a_watched_folder_follows_a_tile_in_a_folder_within_it) {
    download_save(download_tile(0, 0, 10, 30), "order/N46/DEM/land.tif", "Float32");
    served running = serve(WORDS("order", "--watch"));
    process *client = start_ctl(running, NULL);
    test_raster raised = download_tile(0, 0, 10, 30);
    for (int i = 0; i < 30 * 30; i++) raised.samples[i] += 9;
    download_save(raised, "order/N46/DEM/land.tif", "Float32");
    for (double patience = 0; fabs(error_at(client, 150, 150) - 9) > 0.05;) keep_waiting(&patience, "the reload");
    stop_serving(running);
}

static int listen_on_loopback(const char **url) {
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    assert_true(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 16) == 0 &&
                getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    *url = text_of("http://127.0.0.1:%d/a.tif", ntohs(address.sin_port));
    return listener;
}

static void expect_no_caller(int listener) {
    assert_true(accept(listener, NULL, NULL) < 0);
    close(listener);
}

static const char *vrt_with(const char *in_dataset, const char *band_class, const char *in_band) {
    return text_of("<VRTDataset rasterXSize='30' rasterYSize='30'>%s<VRTRasterBand dataType='Float32' %s>%s"
                   "</VRTRasterBand></VRTDataset>",
                   in_dataset, band_class, in_band);
}

static const char *source_named(const char *name) {
    return text_of("<SimpleSource><SourceFilename>%s</SourceFilename></SimpleSource>", name);
}

TEST(a_vrt_reaches_no_network_runs_nothing_and_reads_no_other_file) {
    const char *url;
    int listener = listen_on_loopback(&url);
    download_save(download_tile(0, 0, 10, 30), "a.tif", "Float32");
    write_text_file("secret", text_of("%3600s", "x"));
    const char
        *local = source_named("a.tif"),
        *const texts[] = {
            vrt_with("", "", source_named(text_of("/vsicurl/%s", url))),
            vrt_with("", "", source_named(text_of("NETCDF:\"%s\":z", url))),
            vrt_with("", "", text_of("<SimpleSource sourcefilename='%s'/>", url)),
            vrt_with(text_of("<SRS>%s</SRS>", url), "", local),
            vrt_with("", "subClass='VRTRawRasterBand'", "<SourceFilename>secret</SourceFilename>"),
            vrt_with(
                "", "subClass='VRTDerivedRasterBand'",
                text_of("<PixelFunctionType>f</PixelFunctionType><PixelFunctionLanguage>Python</PixelFunctionLanguage>"
                        "<PixelFunctionCode>def f(*a, **k): open('ran', 'w')</PixelFunctionCode>%s",
                        local)),
        };
    setenv("GDAL_VRT_ENABLE_PYTHON", "YES", 1);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        write_text_file("disguised.tif", texts[i]);
        assert_contains(expect_failure(1, WORDS("terrane-server", "--listen", "127.0.0.1:0", "disguised.tif")),
                        "a VRT may only put local raster files together");
    }
    unsetenv("GDAL_VRT_ENABLE_PYTHON");
    assert_false(file_exists("ran"));
    expect_no_caller(listener);
}

/* GDAL looks for a raster's mask and overviews by itself, with any driver. A VRT of half the size wants both. */
TEST(the_side_files_in_an_archive_reach_no_network) {
    const char *url;
    int listener = listen_on_loopback(&url);
    const char *const places[] = {text_of("/vsicurl/%s", url), text_of("/vsicurl?url=%s", url),
                                  text_of("/vsicurl_streaming/%s", url), text_of("NETCDF:\"%s\":z", url)};
    mkdir("order", 0700);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        download_save(download_tile(300 * (double)i, 0, 10, 30), "a.tif", "Float32");
        write_text_file("a.tif.aux.xml", text_of("<PAMDataset><Metadata domain='OVERVIEWS'><MDI key='OVERVIEW_FILE'>%s"
                                                 "</MDI></Metadata></PAMDataset>",
                                                 places[i]));
        write_text_file("a.tif.msk", vrt_with("<Metadata><MDI key='INTERNAL_MASK_FLAGS_1'>2</MDI></Metadata>", "",
                                              source_named(places[i])));
        write_text_file(
            "half.vrt",
            text_of("<VRTDataset rasterXSize='15' rasterYSize='15'><SRS>EPSG:%d</SRS><GeoTransform>%zu,20,0,%d,0,-20"
                    "</GeoTransform><VRTRasterBand dataType='Float32'>"
                    "<SimpleSource><SourceFilename>a.tif</SourceFilename>"
                    "<SrcRect xOff='0' yOff='0' xSize='30' ySize='30'/>"
                    "<DstRect xOff='0' yOff='0' xSize='15' ySize='15'/></SimpleSource></VRTRasterBand></VRTDataset>",
                    DOWNLOAD_MAP, DOWNLOAD_WEST + 300 * i, DOWNLOAD_NORTH));
        download_zip(text_of("order/%zu.zip", i), FILES("a.tif", "a.tif.aux.xml", "a.tif.msk", "half.vrt"));
    }
    served running = serve(WORDS("order"));
    assert_near(error_at(start_ctl(running, NULL), 750, 150), 0, 2); /* the VRT takes samples from 7 m away */
    stop_serving(running);
    expect_no_caller(listener);
}

RUN_CASES(CASE(a_client_reads_an_archive_of_tiles_on_two_grids_with_a_companion),
          CASE(a_watched_folder_follows_a_tile_in_a_folder_within_it),
          CASE(a_vrt_reaches_no_network_runs_nothing_and_reads_no_other_file),
          CASE(the_side_files_in_an_archive_reach_no_network))
