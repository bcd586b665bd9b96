/* The fields of the selected object, made from the table of classes. */
#pragma once

#include "editor/workbench.h"

void inspector_show(workbench *bench, ui_box place);
