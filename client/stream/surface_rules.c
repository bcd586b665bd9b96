#include "stream/surface_rules.h"

#include "base/numbers.h"

#include <math.h>

#define OPEN_END 1e7

static terrane_rule rule_of(const object *material, double base_height_m) {
    terrane_rule rule = {.id = (uint8_t)object_number(material, "splatId")};
    const field_value slopes = object_value(material, "slopeRange"), heights = object_value(material, "altitudeRange");
    double low = MIN(slopes.numbers[0], slopes.numbers[1]), high = MAX(slopes.numbers[0], slopes.numbers[1]);
    rule.slopes[0] = low > 0 ? low : -OPEN_END;
    rule.slopes[1] = high < 90 ? high : OPEN_END;
    low = rule.altitudes[0] = MIN(heights.numbers[0], heights.numbers[1]);
    high = rule.altitudes[1] = MAX(heights.numbers[0], heights.numbers[1]);
    for (int end = 0; end < 2; end++) {
        /* A beach ends within a metre, and a snow line wanders by a hundred. */
        double rise = MIN(fabs(rule.altitudes[end]), fabs(rule.altitudes[end] - base_height_m));
        double softness = MIN(0.2 + 0.015 * rise, MIN((high - low) / 16 + 0.01, 30.0));
        rule.altitude_softness[end] = softness;
        /* A whole plain can lie at the base height, and should not be all border. */
        if (rule.altitudes[end] == base_height_m) rule.altitudes[end] += (end ? 2 : -2) * ALTITUDE_FRAYING * softness;
    }
    return rule;
}

static uint8_t find_side(const surface_rules *self, const material_table *materials, const object *automatic,
                         const char *key) {
    uint8_t id = material_table_find(materials, object_text(automatic, key));
    if (id && materials->by_id[id].source->kind == CLASS_TERRAIN_MATERIAL) return id;
    return self->count ? self->rules[0].id : 0;
}

void surface_rules_read(surface_rules *self, const mission *objects, const material_table *materials) {
    const object *ground = mission_find(objects, "Ground");
    double base_height_m = ground ? object_number(ground, "baseHeight") : 0;
    self->count = 0;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (each->kind != CLASS_TERRAIN_MATERIAL || !object_is_active(each)) continue;
        terrane_rule rule = rule_of(each, base_height_m);
        bool has_range = object_find_field(each, "slopeRange") || object_find_field(each, "altitudeRange");
        if (!rule.id || self->count == MATERIAL_MAX_ID || (self->count && !has_range)) continue;
        if (!self->count)
            rule = (terrane_rule){rule.id, {-OPEN_END, OPEN_END}, {-OPEN_END, OPEN_END}, .altitude_softness = {1, 1}};
        self->rules[self->count++] = rule;
    }
    for (int id = 0; id <= MATERIAL_MAX_ID; id++) {
        const object *source = materials->by_id[id].source;
        if (!source || source->kind != CLASS_AUTO_MATERIAL) continue;
        self->automatics[id] = (terrane_automatic){find_side(self, materials, source, "flatMaterial"),
                                                   find_side(self, materials, source, "steepMaterial"),
                                                   object_number(source, "steepness")};
    }
}
