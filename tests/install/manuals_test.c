/* Man pages, bash completion and the installed manual. */
#include "installing.h"

static const char *const programs[] = {"terrane-server", "terrane-client", "terrane-ctl"};

static const char *options_of(const char *program) {
    return shell("moved/" BINDIR "/%s --help | grep -oE '^  -[-a-z]+' | tr -d ' ' | sort", program);
}

/* The first word of each entry in a section of a man page. */
static const char *entries_of(const char *program, const char *section) {
    return shell("sed -n '/^\\.SH %s/,/^\\.SH/p' moved/share/man/man1/%s.1 | sed -n '/^\\.TP/ { n; p }' | "
                 "sed -E 's/\\\\f[BIR]//g; s/\\\\-/-/g; s/ .*//' | sort -u",
                 section, program);
}

static const char *command_names(void) {
    return shell("moved/" BINDIR
                 "/terrane-ctl --json help | grep -oE '\"name\": ?\"[a-z]+' | sed 's/.*\"//' | sort -u");
}

/* What the Tab key offers at the end of a line. */
static const char *offers(const char *line) {
    return shell("set +e; PATH=$PWD/moved/" BINDIR ":$PATH; . /usr/share/bash-completion/bash_completion; "
                 "COMP_LINE='%s'; COMP_POINT=${#COMP_LINE}; COMP_WORDS=($COMP_LINE); "
                 "[[ $COMP_LINE == *' ' ]] && COMP_WORDS+=(''); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
                 ". moved/share/bash-completion/completions/$COMP_WORDS; "
                 "_terrane $COMP_WORDS 2>/dev/null; printf '%%s\\n' \"${COMPREPLY[@]}\" | sort -u",
                 line);
}

TEST(the_man_pages_have_an_entry_for_every_option_and_command) {
    install("library server ctl client");
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        assert_string_equal(entries_of(programs[i], "OPTIONS"), options_of(programs[i]));
    assert_string_equal(entries_of("terrane-ctl", "COMMANDS"), command_names());
}

TEST(completion_offers_options_and_their_choices) {
    install("library server ctl client");
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        assert_string_equal(offers(text_of("%s -", programs[i])), options_of(programs[i]));
    assert_string_equal(offers("terrane-server --guests "), "edit\nnone\nview");
    assert_string_equal(offers("terrane-server --guests v"), "view");
    assert_string_equal(offers("terrane-server --threads "), "");
    write_text_file("valley.tif", "");
    assert_string_equal(offers("terrane-server --watch val"), "valley.tif");
    assert_string_equal(offers("terrane-server --world val"), "valley.tif");
}

TEST(completion_offers_commands_and_their_words) {
    install("library ctl client");
    assert_string_equal(offers("terrane-ctl "), command_names());
    assert_string_equal(offers("terrane-ctl --server 127.0.0.1:1 --json flat"), "flatten");
    assert_string_equal(offers("terrane-ctl help flat"), "flatten");
    assert_string_equal(offers("terrane-client -c screen"), "screenshot");
    assert_string_equal(offers("terrane-ctl export m"), "map\nmesh\nmission");
    assert_string_equal(offers("terrane-ctl quality "), "high\nlow\nmedium");
    assert_string_equal(offers("terrane-ctl move Hill "), "after\nbefore\ninto");
    assert_string_equal(offers("terrane-ctl raise 0 "), "");
    assert_string_equal(offers("terrane-ctl raise 0 -5 60 25 ha"), "hardness=");
    write_text_file("valley.tif", "");
    assert_string_equal(offers("terrane-ctl export heights val"), "valley.tif");
}

TEST(the_links_of_the_installed_readme_lead_somewhere) {
    install("docs");
    assert_contains(shell("cd moved/share/doc/terrane; ls -d $(grep -oP '\\]\\(\\K[^)#:]+(?=[)#])' README.md)"),
                    "docs/commands.md");
}

RUN_CASES(CASE(the_man_pages_have_an_entry_for_every_option_and_command),
          CASE(completion_offers_options_and_their_choices), CASE(completion_offers_commands_and_their_words),
          CASE(the_links_of_the_installed_readme_lead_somewhere))
