/* The keys, on one card. */
#pragma once

#include "editor/ui.h"

void help_card_show(ui_point window_size);
