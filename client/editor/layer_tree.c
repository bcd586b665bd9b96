#include "editor/layer_tree.h"

#include "commands/object_line.h"
#include "editor/add_menu.h"
#include "editor/handles.h"

enum { INDENT = 30, MARK_WIDTH = 26 };

void layer_tree_free(layer_tree *self) {
    map_free(&self->folded, NULL);
    free(self->rows.items);
}

static bool is_group(class_id kind) {
    return kind == CLASS_SIM_GROUP || kind == CLASS_SCENE || kind == CLASS_STAMP_GROUP;
}

/* Layers are what can be hidden. */
static bool is_layer(class_id kind) {
    return schema_find_field(kind, "enabled") != NULL;
}

/* Adds the rows of `id` and all that it holds, bottom first, and returns the object after those. The mission's own
 * group has no row. A plain group shows on the tab where its content does, and while it is empty, among the layers. */
static terrane_id add_rows(layer_tree *self, terrane_id id, int depth) {
    const terrane_client *client = self->bench->client;
    class_id kind = workbench_class(self->bench, id);
    bool is_root = !terrane_get_object(client, id).parent && kind != CLASS_STAMP_GROUP && is_group(kind);
    size_t first = self->rows.count;
    terrane_id next = terrane_next_object(client, id);
    bool is_empty = terrane_get_object(client, next).parent != id;
    while (next && terrane_get_object(client, next).parent == id) next = add_rows(self, next, depth + !is_root);
    bool has_rows = self->rows.count > first;
    bool belongs =
        is_group(kind) && !is_layer(kind) ? is_empty && !self->shows_world : is_layer(kind) != self->shows_world;
    if (is_root || (!belongs && !has_rows)) return next;
    if (map_get(&self->folded, id)) self->rows.count = first;
    ARRAY_PUSH(&self->rows, (tree_row){id, depth, is_group(kind) || has_rows});
    return next;
}

static void update_rows(layer_tree *self) {
    const workbench *bench = self->bench;
    if (bench->selected && bench->selected != self->revealed) {
        class_id kind = workbench_class(bench, bench->selected);
        if (is_layer(kind) || !is_group(kind)) self->shows_world = !is_layer(kind);
        for (terrane_id at = bench->selected; (at = terrane_get_object(bench->client, at).parent);)
            map_remove(&self->folded, at);
        self->rows_are_current = false;
    }
    uint64_t revision = terrane_get_info(bench->client)->object_revision;
    if (self->rows_are_current && revision == self->revision) return;
    self->rows_are_current = true;
    self->revision = revision;
    self->rows.count = 0;
    for (terrane_id id = terrane_next_object(bench->client, 0); id;) id = add_rows(self, id, 0);
}

void layer_tree_duplicate(workbench *bench) {
    if (!bench->selected) return;
    workbench_await_free_name(bench, workbench_label(bench, bench->selected));
    workbench_queue(bench, "duplicate #%u %s", bench->selected, bench->awaited);
}

void layer_tree_delete(workbench *bench) {
    if (bench->selected) workbench_queue(bench, "delete #%u", bench->selected);
}

static void group_selected(workbench *bench) {
    workbench_await_free_name(bench, "Group");
    workbench_queue(bench, "group %s #%u", bench->awaited, bench->selected);
}

/* The list runs against the order of the file, so the upper part of a row means after it. */
static void catch_drop(workbench *bench, tree_row row) {
    uint32_t dragged;
    bool is_dropped;
    ui_box box = ui_last_item().box;
    if (!ui_item_catches(&dragged, &is_dropped)) return;
    float share = (ui_get_input().mouse.y - box.y) / box.height, y = share < 0.5f ? box.y : box.y + box.height;
    bool goes_into = is_group(workbench_class(bench, row.id)) && share > 0.25f && share < 0.75f;
    if (goes_into)
        ui_draw_box(box, UI_YELLOW, false);
    else
        ui_draw_line((ui_point){box.x, y}, (ui_point){box.x + box.width, y}, UI_YELLOW, 2);
    if (is_dropped)
        workbench_queue(bench, "move #%u %s #%u", dragged,
                        goes_into      ? "into"
                        : share < 0.5f ? "after"
                                       : "before",
                        row.id);
}

static void show_row_menu(workbench *bench, terrane_id id) {
    if (!ui_begin_item_menu()) return;
    bench->selected = id;
    class_id kind = workbench_class(bench, id);
    if ((schema_find_field(kind, "position") || object_line_field(kind)) && ui_menu_item("Go to"))
        handles_look_at(bench, id);
    if (ui_menu_item("Duplicate")) layer_tree_duplicate(bench);
    if (ui_menu_item("Put in a group")) group_selected(bench);
    if (ui_menu_item("Delete")) layer_tree_delete(bench);
    ui_end();
}

static void show_marks(layer_tree *self, tree_row row, bool *is_shown) {
    if (is_layer(workbench_class(self->bench, row.id))) {
        *is_shown = workbench_choice(self->bench, row.id, "enabled") != 0;
        if (ui_checkbox("##shown", is_shown)) workbench_queue(self->bench, "set #%u enabled=%d", row.id, *is_shown);
        ui_item_help("Shows or hides the layer, for everyone.");
        ui_same_line(0);
    } else if (!self->shows_world) {
        ui_indent(MARK_WIDTH);
    }
    ui_indent((float)(INDENT * row.depth));
    if (!row.is_group) return;
    bool is_folded = map_get(&self->folded, row.id);
    if (ui_arrow(!is_folded)) {
        if (is_folded)
            map_remove(&self->folded, row.id);
        else
            map_put(&self->folded, row.id, self);
        self->rows_are_current = false;
    }
    ui_same_line(0);
}

static void show_row(void *context, size_t index) {
    layer_tree *self = context;
    workbench *bench = self->bench;
    tree_row row = self->rows.items[self->rows.count - 1 - index];
    bool is_shown = true;
    ui_begin_id(row.id);
    show_marks(self, row, &is_shown);
    const char *label = workbench_label(bench, row.id), *kind = terrane_get_object(bench->client, row.id).class_name;
    if (ui_list_row(label, kind, row.id == bench->selected, !is_shown))
        workbench_select(bench, self->revealed = row.id);
    if (ui_last_item().is_double_clicked) handles_look_at(bench, row.id);
    ui_item_drags(row.id, label);
    catch_drop(bench, row);
    show_row_menu(bench, row.id);
    ui_end();
}

static void show_buttons(layer_tree *self, workbench *bench) {
    for (int tab = 0; tab < 2; tab++) {
        if (ui_button(tab ? "World" : "Layers", 64, self->shows_world == tab)) {
            self->shows_world = tab;
            self->rows_are_current = false;
        }
        ui_item_help(tab ? "The sun, fog, water and materials."
                         : "Stamps and brush layers, the top one first. Drag to reorder.");
        ui_same_line(0);
    }
    if (ui_begin_menu("Add", NULL)) {
        add_menu_show(bench);
        ui_end();
    }
    ui_same_line(0);
    ui_begin_disabled(!bench->selected);
    if (ui_button("Copy", 0, false)) layer_tree_duplicate(bench);
    ui_item_help("Duplicates what is selected. Ctrl+D");
    ui_same_line(0);
    if (ui_button("Delete", 0, false)) layer_tree_delete(bench);
    ui_end();
}

void layer_tree_show(layer_tree *self, workbench *bench, ui_box place) {
    if (!ui_begin_panel("Layers", place, (ui_point){0, 0})) return;
    self->bench = bench;
    show_buttons(self, bench);
    update_rows(self);
    ui_begin_region("rows", 0);
    for (size_t i = 0; i < self->rows.count && bench->selected != self->revealed; i++) {
        if (self->rows.items[i].id == bench->selected) ui_scroll_to_row(self->rows.count - 1 - i);
    }
    self->revealed = bench->selected;
    ui_rows(self->rows.count, show_row, self);
    ui_end();
    ui_end();
}
