#include "base/file.h"
#include "mission/mis_reader.h"
#include "support/check.h"

TEST(real_torque_missions_have_all_their_objects) {
    const struct {
        const char *path;
        size_t objects; /* counted by searching each file for `new` outside comments */
    } levels[] = {
        {"t3d/levels/Empty Room.mis", 7},
        {"t3d/levels/Empty Terrain.mis", 8},
        {"t3d/levels/Outpost.mis", 36},
        {"t3d4/data/ExampleModule/levels/ExampleLevel.mis", 8},
        {"t3d_demos/data/FPSGameplay/pacific/levels/Pacific.mis", 717},
        {"uebergame/levels/Battle_Grounds/BG_VolcavIsland/BG_VolcavIsland.mis", 166},
        {"uebergame/levels/Paintball/PB_Gummifeld/PB_Gummifeld.mis", 833},
    };
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        buffer text = {0};
        mission *tree = NULL;
        assert_ok(file_read(data_file(text_of("torque/%s", levels[i].path)), SIZE_MAX, &text, &why));
        assert_ok(mis_read(&(mis_source){.file_name = levels[i].path, .saved = buffer_bytes(&text)}, &tree, &why));
        assert_int_equal(tree->by_id.count, levels[i].objects);
        mission_destroy(tree);
        buffer_free(&text);
    }
}

RUN_CASES(CASE(real_torque_missions_have_all_their_objects))
