/* The pieces of roads or rivers as straight edges, as long as one page allows. */
#pragma once

#include "compose/spline_set.h"

typedef ARRAY_OF(spline_edge) spline_edge_list;

/* Replaces `out` by the edges of the pieces that may reach the part. Free its items. */
void spline_edges_list(const piece_list *pieces, page_key key, rect part, spline_edge_list *out);
