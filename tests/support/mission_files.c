#include "support/mission_files.h"

#include "base/file.h"

void save_mission(const char *objects) {
    write_text_file("test.mis", text_of("new SimGroup(MissionGroup) {\n%s\n};\n", objects));
}

work work_begin(const char *source, const char *world_path) {
    served host = serve(WORDS(source, "--world", world_path));
    return (work){host, start_ctl(host, NULL)};
}

void work_end(work self) {
    process_finish(self.client, 0);
    stop_serving(self.host);
}

void work_do(work self, const char *const *commands) {
    for (; *commands; commands++) ask(self.client, "%s", *commands);
}

bool work_reload(work self) {
    const json_t *changed = json_object_get(ask(self.client, "reload"), "changed");
    return json_is_true(changed);
}

void copy_world(const char *from, const char *to) {
    buffer content = {0};
    assert_ok(file_read(from, SIZE_MAX, &content, &why));
    assert_ok(file_write(to, buffer_bytes(&content), FILE_REPLACE_UNSYNCED, &why));
    buffer_free(&content);
}

void edit_text_file(const char *path, const char *before, const char *after) {
    buffer content = {0};
    assert_ok(file_read(path, SIZE_MAX, &content, &why));
    const char *text = text_of("%s", buffer_text(&content)), *found = strstr(text, before);
    buffer_free(&content);
    CHECK(found, "%s lacks %s", path, before);
    write_text_file(path, text_of("%.*s%s%s", (int)(found - text), text, after, found + strlen(before)));
}
