/* What a file that Terrane wrote names as its software, so that an export in a source folder is not taken for a source.
 * A TIFF has it in TIFFTAG_SOFTWARE, a PNG in the text chunk Software, and an EXR in the attribute software. */
#pragma once

#define EXPORT_MARK "Terrane export"
