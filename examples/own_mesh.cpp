// own_mesh HOST:PORT FILE.obj [COUNT]
// Keeps a mesh of its own of the four tiles around the origin, and writes it out whenever someone changes the ground
// there. With COUNT, it ends after writing that many times.
#include <terrane.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

namespace {

constexpr int level = 2, spacing = 1 << level, cells = TERRANE_TILE_SIDE / spacing, side = cells + 1;

struct Tile {
    int x, y;
    bool is_stale;
    std::vector<float> heights;
    std::vector<uint8_t> holes;
};

bool touches(const terrane_change &change, const Tile &tile) {
    const double west = tile.x * TERRANE_TILE_SIDE, south = tile.y * TERRANE_TILE_SIDE;
    return change.level == level && change.x1 >= west && change.x0 <= west + TERRANE_TILE_SIDE && change.y1 >= south &&
           change.y0 <= south + TERRANE_TILE_SIDE;
}

// True if some tile is new, and none is missing.
bool refresh(const terrane_client *client, terrane_feed *feed, std::vector<Tile> &tiles) {
    while (const terrane_change *change = terrane_feed_next(feed)) {
        for (Tile &tile : tiles) tile.is_stale |= touches(*change, tile);
    }
    bool has_news = false, is_whole = true;
    for (Tile &tile : tiles) {
        if (!tile.is_stale) continue;
        tile.is_stale = !terrane_read_tile(client, level, tile.x, tile.y, tile.heights.data(), tile.holes.data());
        has_news = true;
        is_whole = is_whole && !tile.is_stale;
    }
    return has_news && is_whole;
}

// Cells split from south-west to north-east, as they do for every query.
void write_tile(std::ostream &out, const Tile &tile, size_t first_vertex) {
    for (size_t i = 0; i < tile.heights.size(); i++) {
        out << "v " << tile.x * TERRANE_TILE_SIDE + int(i % side) * spacing << ' '
            << tile.y * TERRANE_TILE_SIDE + int(i / side) * spacing << ' ' << tile.heights[i] << '\n';
    }
    for (size_t i = 0; i < tile.holes.size(); i++) {
        if (tile.holes[i]) continue;
        const size_t south = first_vertex + i / cells * side + i % cells, north = south + side;
        out << "f " << south << ' ' << south + 1 << ' ' << north + 1 << '\n';
        out << "f " << south << ' ' << north + 1 << ' ' << north << '\n';
    }
}

// Under another name first, so that nobody reads half a file.
bool write_obj(const std::string &path, const std::vector<Tile> &tiles) {
    std::ofstream out(path + ".part");
    out.precision(7);
    for (size_t i = 0; i < tiles.size(); i++) write_tile(out, tiles[i], 1 + i * side * side);
    out.close();
    return out && std::rename((path + ".part").c_str(), path.c_str()) == 0;
}

int fail(const std::string &text, int status = 1) {
    std::fprintf(stderr, "own_mesh: %s\n", text.c_str());
    return status;
}

int follow(terrane_client *client, const std::string &path, long count) {
    terrane_error error;
    terrane_feed *feed = terrane_feed_create(client, TERRANE_FEED_HEIGHTS, &error);
    const double reach = TERRANE_TILE_SIDE;
    if (!feed || !terrane_hold_area(client, level, -reach, -reach, reach, reach, &error)) return fail(error.text);
    std::vector<Tile> tiles(4, Tile{0, 0, true, std::vector<float>(side * side), std::vector<uint8_t>(cells * cells)});
    tiles[0].x = tiles[0].y = tiles[1].y = tiles[2].x = -1;

    for (long written = 0; count == 0 || written < count;) {
        terrane_idle(client, 100);
        if (terrane_poll(client) == TERRANE_CLOSED) return fail(terrane_close_reason(client));
        if (!refresh(client, feed, tiles)) continue;
        if (!write_obj(path, tiles)) return fail("cannot write " + path);
        std::printf("wrote %s\n", path.c_str());
        std::fflush(stdout);
        written++;
    }
    return 0;
}

} // namespace

int main(int argc, char **argv) {
    const long count = argc == 4 ? std::strtol(argv[3], nullptr, 10) : 0;
    if (argc != 3 && count < 1) return fail("usage: own_mesh HOST:PORT FILE.obj [COUNT]", 2);
    terrane_connect_desc desc = {};
    desc.size = sizeof desc;
    desc.address = argv[1];
    terrane_error error;
    std::unique_ptr<terrane_client, void (*)(terrane_client *)> client(terrane_connect(&desc, &error),
                                                                       terrane_disconnect);
    return client ? follow(client.get(), argv[2], count) : fail(error.text);
}
