/* The brush pages that checkpoints have saved, as each checkpoint left them. Any thread.
 *
 * The store holds only the latest. So before a checkpoint overwrites a page, the old one is set aside in memory, for as
 * long as anyone reads that epoch or an earlier one. */
#pragma once

#include "compose/brush_page.h"

/* The time between two checkpoints. A shared block, which keeps the archive alive. */
typedef struct brush_epoch brush_epoch;

/* The store must outlive every epoch. */
brush_epoch *brush_archive_open(store *file, size_t cache_bytes);
store *brush_archive_file(const brush_epoch *epoch);

/* A shared reference to the page's samples, or NULL where nobody has brushed. The store notes a page that is damaged.
 */
status brush_archive_read(brush_epoch *epoch, uint64_t sheet, page_key key, brush_samples **out, fault *why);

/* The same for a page that the caller holds, and that is not damaged. */
brush_samples *brush_archive_unpack(brush_epoch *epoch, const brush_page *page);

/* Gives a page that could not be read the samples that it had in that epoch. The next checkpoint saves them. */
void brush_archive_repair(brush_epoch *epoch, uint64_t sheet, page_key key, brush_samples *mm);
bool brush_archive_has_repairs(brush_epoch *epoch);

/* Moves a reader on to the latest epoch. `changes`, the set of pages in which it differs from its epoch, loses those
 * that have been saved, and gains the old version of any that were saved without it. */
void brush_archive_catch_up(brush_epoch **epoch, trie **changes);

/* One checkpoint at a time, from the latest epoch: the first adds the repairs to the set of pages that are to be
 * written, and the second follows once the store has them. */
status brush_archive_begin_save(brush_epoch *latest, trie **pages, fault *why);
void brush_archive_end_save(brush_epoch *latest, trie *pages);
