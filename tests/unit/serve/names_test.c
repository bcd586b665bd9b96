/* People's names as version 1.0 stored them, when fewer letters were folded. */
#include "authority/roster.h"
#include "store/access_store.h"
#include "support/worlds.h"

static void store_name(store *file, uint8_t number, const char *name) {
    public_key key = {{number}};
    buffer content = {0};
    wire_write_signed(&content, 20000);
    wire_write_text(&content, name);
    assert_ok(access_store_save(file, &(access_record){ACCESS_NAMES, {key.bytes, KEY_BYTES}, buffer_bytes(&content)}, 1,
                                &why));
    buffer_free(&content);
}

static uint8_t number_of(const roster *people, const char *name) {
    person *found = NULL;
    assert_ok(roster_find(people, name, &found, &why));
    return found->key.bytes[0];
}

static status try_name(const roster *people, uint8_t number, const char *name) {
    return roster_choose_name(people, &(public_key){{number}}, name, &(person_name){{0}}, &why);
}

TEST(two_stored_names_that_now_fold_alike_both_stay_with_their_keys) {
    world_file opened = world_from_objects("a", "");
    store_name(opened.file, 1, "Strauß");
    store_name(opened.file, 2, "Strauss");
    store_name(opened.file, 3, "Łucja Ёж");
    roster *people = NULL;
    assert_ok(roster_load(opened.file, NULL, 0, &people, &why));
    assert_int_equal(number_of(people, "Strauß"), 1);
    assert_int_equal(number_of(people, "Strauss"), 2);
    assert_int_equal(number_of(people, "łucjaёЖ"), 3);
    assert_int_equal(roster_find(people, "STRAUSS", &(person *){NULL}, &why), STATUS_INVALID);
    assert_contains(why.text, "several people");
    assert_ok(try_name(people, 1, "Strauß"));
    assert_ok(try_name(people, 2, "Strauss"));
    assert_int_equal(try_name(people, 1, "Strauss"), STATUS_DENIED);
    assert_int_equal(try_name(people, 4, "strauss"), STATUS_DENIED);

    roster_leave(people, roster_enter(people, &(public_key){{1}}, &(person_name){"Strauß"}, 0));
    roster_leave(people, roster_enter(people, &(public_key){{2}}, &(person_name){"Strauss"}, 0));
    roster_destroy(people);
    assert_ok(roster_load(opened.file, NULL, 1, &people, &why));
    assert_int_equal(number_of(people, "Strauß"), 1);
    assert_int_equal(number_of(people, "Strauss"), 2);
    roster_destroy(people);
    world_file_close(&opened);
}

RUN_CASES(CASE(two_stored_names_that_now_fold_alike_both_stay_with_their_keys))
