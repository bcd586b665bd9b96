#include "terrain/surface_page.h"

#include "base/numbers.h"

void color_lay_over(const float own[4], float kept, uint8_t *sample) {
    float below = (float)sample[3] / 255 * kept * (1 - own[3]), strength = own[3] + below;
    sample[3] = (uint8_t)(MIN(strength, 1.0f) * 255 + 0.5f);
    for (int i = 0; i < 3; i++)
        sample[i] =
            (uint8_t)(sample[3] ? MIN((own[i] * 255 * own[3] + (float)sample[i] * below) / strength + 0.5f, 255.0f)
                                : 0);
}
