/* Tells each of the caller's feeds what has changed.
 *
 * A feed keeps one entry for each page or object that differs from what its reader was last told. What comes and goes
 * again unread leaves none, so it never holds more than what is here and what was here at its oldest entry. */
#pragma once

#include "base/list.h"
#include "terrain/page_key.h"

#include <terrane.h>

/* `feeds` is the client's list of them. */
terrane_feed *change_feed_create(list *feeds, unsigned subjects);

/* `part` is counted from the page's corner. */
void change_feed_note_page(const list *feeds, terrane_change_kind kind, page_key key, rect part);
void change_feed_note_object(const list *feeds, terrane_change_kind kind, terrane_id id);
void change_feed_note_texture(const list *feeds);

/* Notes the samples in which two contents of a page differ, if any do. */
void change_feed_compare_pages(const list *feeds, page_key key, const void *before, const void *after);
