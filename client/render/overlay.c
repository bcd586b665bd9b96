#include "render/overlay.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <stb_easy_font.h>
#include <string.h>

extern const char embedded_overlay_vert[], embedded_overlay_frag[];

enum { MARGIN = 4, LINE_HEIGHT = 8, MAX_QUADS_PER_LETTER = 16 }; /* in the font's own dots */

/* As stb_easy_font writes them, four to a quad. */
typedef struct font_vertex {
    float x, y, z;
    unsigned char color[4];
} font_vertex;

status overlay_create(overlay *self, fault *why) {
    glGenVertexArrays(1, &self->vertex_array);
    glGenBuffers(1, &self->vertices);
    glBindVertexArray(self->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, self->vertices);
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(font_vertex), NULL);
    return program_create(&self->inking, "overlay", embedded_overlay_vert, embedded_overlay_frag, why);
}

void overlay_destroy(overlay *self) {
    program_destroy(&self->inking);
    glDeleteBuffers(1, &self->vertices);
    glDeleteVertexArrays(1, &self->vertex_array);
}

static void draw_quads(GLuint id, const font_vertex *corners, size_t count, float grey, float opacity) {
    static const size_t order[] = {0, 1, 2, 0, 2, 3};
    buffer triangles = {0};
    for (size_t i = 0; i < 6 * count; i++)
        buffer_append(&triangles, &corners[i / 6 * 4 + order[i % 6]], sizeof *corners);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)triangles.size, triangles.data, GL_STREAM_DRAW);
    glUniform4f(glGetUniformLocation(id, "ink"), grey, grey, grey, opacity);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)(6 * count));
    buffer_free(&triangles);
}

void overlay_draw(overlay *self, const char *text, float scale, int width, int height) {
    if (!*text) return;
    char *letters = memory_copy_text(text);
    for (char *at = letters; *at; at++) {
        if (*at < ' ' || *at > '~') *at = '?'; /* the font indexes by them, unchecked */
    }
    float right = (float)(stb_easy_font_width(letters) + 2 * MARGIN), bottom = LINE_HEIGHT + 2 * MARGIN;
    /* Whole pixels keep the letters sharp; a narrow window gets smaller ones rather than losing the line's end. */
    float dot = MAX(MIN(floorf(2 * scale + 0.5f), floorf((float)width / right)), 1.0f);

    GLuint id = program_use(&self->inking, 0);
    glUniform2f(glGetUniformLocation(id, "dot_size"), 2 * dot / (float)width, 2 * dot / (float)height);
    glBindVertexArray(self->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, self->vertices);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    draw_quads(id, (font_vertex[]){{.x = 0}, {.x = right}, {.x = right, .y = bottom}, {.y = bottom}}, 1, 0, 0.55f);

    buffer quads = {0};
    buffer_extend(&quads, strlen(text) * MAX_QUADS_PER_LETTER * 4 * sizeof(font_vertex));
    int count = stb_easy_font_print(MARGIN, MARGIN, letters, NULL, quads.data, (int)quads.size);
    draw_quads(id, (const font_vertex *)(void *)quads.data, (size_t)count, 1, 1);
    buffer_free(&quads);
    free(letters);
    glDisable(GL_BLEND);
}
