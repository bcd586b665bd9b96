#include "mission/list_part.h"

#include "base/numbers.h"

#include <string.h>

list_part list_part_between(const char *before, const char *after) {
    size_t before_size = strlen(before), after_size = strlen(after), shorter = MIN(before_size, after_size);
    size_t head = 0, tail = 0;
    while (head < shorter && before[head] == after[head]) head++;
    while (head && (head + 1 >= shorter || before[head - 1] != ';')) head--;
    while (head + tail + 1 < shorter && before[before_size - 1 - tail] == after[after_size - 1 - tail]) tail++;
    while (tail && before[before_size - tail] != ';') tail--;
    return (list_part){head, before_size - head - tail, after_size - head - tail};
}

static bool lies_at(const char *text, const char *item, const char *run, size_t size) {
    return (item == text || item[-1] == ';') && strncmp(item, run, size) == 0 && (!item[size] || item[size] == ';');
}

bool list_part_find(const char *text, const char *run, size_t *at) {
    size_t size = strlen(run), wanted = *at, least = SIZE_MAX;
    if (wanted <= strlen(text) && lies_at(text, text + wanted, run, size)) return true;
    for (const char *item = text; (item = strstr(item, run)) && *item; item++) {
        size_t place = (size_t)(item - text), distance = place > wanted ? place - wanted : wanted - place;
        if (distance < least && lies_at(text, item, run, size)) least = distance, *at = place;
    }
    return least != SIZE_MAX;
}
