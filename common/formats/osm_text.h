/* The text of .osm files, as GDAL's driver can take it. Not for other rooms. */
#pragma once

/* An editor keeps what was deleted in its file, with a mark that the driver ignores. This writes spaces over those
 * elements, and keeps the line feeds. `text` may be hostile. */
void osm_text_blank_deleted(char *text);
