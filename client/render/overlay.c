#include "render/overlay.h"

#include "base/buffer.h"
#include "base/numbers.h"

#include <stb_easy_font.h>
#include <string.h>

enum { MARGIN = 4, LINE_HEIGHT = 8, MAX_QUADS_PER_LETTER = 16 }; /* in the font's own dots */

/* As stb_easy_font writes them, four to a quad. */
typedef struct font_vertex {
    float x, y, z;
    unsigned char color[4];
} font_vertex;

overlay overlay_create(gpu *device) {
    return (overlay){device, gpu_add_vertex_array(device, 1, 0, 0)};
}

static void draw_quads(const overlay *self, GLuint id, const font_vertex *corners, size_t count, float grey,
                       float opacity) {
    static const size_t order[] = {0, 1, 2, 0, 2, 3};
    SCOPED(buffer) triangles = {0};
    for (size_t i = 0; i < 6 * count; i++)
        buffer_append(&triangles, &corners[i / 6 * 4 + order[i % 6]], sizeof *corners);
    gpu_stream_vertices(self->device, self->vertex_array, triangles.data, triangles.size);
    glUniform4f(glGetUniformLocation(id, "ink"), grey, grey, grey, opacity);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)(6 * count));
}

void overlay_draw(overlay *self, const char *text, float scale, int width, int height) {
    if (!*text) return;
    SCOPED_MEMORY char *letters = memory_copy_text(text);
    for (char *at = letters; *at; at++) {
        if (*at < ' ' || *at > '~') *at = '?'; /* the font indexes by them, unchecked */
    }
    float right = (float)(stb_easy_font_width(letters) + 2 * MARGIN), bottom = LINE_HEIGHT + 2 * MARGIN;
    /* Whole pixels keep the letters sharp; a narrow window gets smaller ones rather than losing the line's end. */
    float dot = MAX(MIN(floorf(2 * scale + 0.5f), floorf((float)width / right)), 1.0f);

    GLuint id = program_use(&self->device->programs[PROGRAM_OVERLAY], 0);
    glUniform2f(glGetUniformLocation(id, "dot_size"), 2 * dot / (float)width, 2 * dot / (float)height);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    draw_quads(self, id, (font_vertex[]){{.x = 0}, {.x = right}, {.x = right, .y = bottom}, {.y = bottom}}, 1, 0,
               0.55f);

    SCOPED(buffer) quads = {0};
    buffer_extend(&quads, strlen(text) * MAX_QUADS_PER_LETTER * 4 * sizeof(font_vertex));
    int count = stb_easy_font_print(MARGIN, MARGIN, letters, NULL, quads.data, (int)quads.size);
    draw_quads(self, id, (const font_vertex *)(void *)quads.data, (size_t)count, 1, 1);
    glDisable(GL_BLEND);
}
