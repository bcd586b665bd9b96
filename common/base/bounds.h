/* Every limit of the system, with what happens past it. docs/limits.md shows them to users. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* Space. Input outside these is refused. */
#define WORLD_EXTENT_M 2097152
#define HEIGHT_MAX_MM 500000000 /* the sum or difference of two heights still fits in 32 bits */
#define VIEW_MAX_DISTANCE_M 1000000
#define BRUSH_MIN_RADIUS_MM 250 /* and no less than the world's spacing */
#define BRUSH_MAX_RADIUS_MM 512000
#define BRUSH_MAX_AMOUNT_MM 10000000
#define RAMP_MAX_SPAN_MM 1024000   /* along each axis */
#define STEP_MAX_BYTES (128 * MIB) /* in the log; a longer stroke goes on as a new step, so that each can be undone */
#define TAKEBACK_MAX_BYTES (896 * MIB) /* of packed brushwork in one rollback, which must fit into a row of the log */
#define HISTORY_MAX_STEPS 1000         /* in one answer */
#define CHAT_MAX_BYTES 512
#define CHAT_MAX_BURST 10 /* lines; one more is allowed each second */
#define PRESENCE_MAX_PEOPLE 32
#define PRESENCE_INTERVAL_MS 200
#define PREDICTION_MAX_DABS 1024 /* further ones show when the server has applied them */

/* Missions. A file or an edit past these is refused. */
#define MISSION_MAX_BYTES (64 * MIB)
#define MISSION_MAX_WEIGHT (128 * MIB) /* see mission_has_room */
#define MISSION_MAX_OBJECTS 250000
#define MISSION_MAX_DEPTH 64
#define OBJECT_MAX_FIELDS 4096
#define NAME_MAX_BYTES 128
#define VALUE_MAX_BYTES (16 * KIB)
#define SET_MAX_FIELDS 64
#define SET_MAX_BYTES (POINTS_MAX_BYTES + 64 * KIB)
#define ID_LIST_MAX_BYTES (64 * KIB) /* the members of a new group, or a protected area with its keepers */
#define GROUP_MAX_MEMBERS 1000       /* that one edit puts into a new group */
#define MATERIAL_MAX_ID 255          /* each cell of a texture library that is used counts as a material */
#define WORLD_MAX_EXPORTS 16         /* that a reload still recognises; the oldest is forgotten */
#define RELOAD_MAX_BRUSH_PAGES 4096

/* Roads, rivers and outlines. A file or an edit past these is refused. */
#define POINTS_MAX_COUNT 100000
#define POINTS_MAX_BYTES (8 * MIB) /* in place of VALUE_MAX_BYTES */
#define POINTS_MAX_LENGTH_M 2000000
#define WORLD_MAX_SPLINE_KM 150000
#define WORLD_MAX_SPLINE_EDGES 40000000 /* straight ones, which a tight bend needs many of; 56 bytes each */
#define POINTS_MIN_APART_M 0.005
#define SPLINE_MIN_WIDTH_M 0.1
#define SPLINE_MAX_WIDTH_M 1000
#define RIBBONS_MAX_POINTS (1 << 24) /* that a client traces; roads past them have no surface */
#define SHOULDER_MAX_M 512
#define SHOULDER_DEFAULT_M 64 /* the last half of it gets ever steeper */
#define PATH_MAX_POINTS 1000000
#define DRAPE_MAX_CROSSINGS 4000000 /* that one edit joins */
#define DRAPE_MAX_EDGE_TESTS 400000000
#define OUTLINE_MAX_EDGE_TESTS 50000000 /* pairs of edges that lie near each other */

/* One vector map. A larger one is refused, and may be imported in parts. */
#define MAP_MAX_FEATURES 200000000 /* in the file, wherever they lie */
#define MAP_MAX_LINES 500000       /* on the world, before they are joined */
#define MAP_MAX_POINTS 8000000     /* of those, before they are thinned */
#define MAP_MAX_LENGTH_KM 100000
#define MAP_MAX_PACKED_BYTES POINTS_MAX_BYTES

/* The world file. Past these, uploads and most edits are refused. */
#define WORLD_MAX_BYTES ((uint64_t)256 << 30)           /* unless the operator gives another */
#define UPLOAD_MAX_UNCLAIMED_BYTES ((uint64_t)16 << 30) /* of all people together, and at most half the world's */

/* Rasters and pictures. Larger ones are refused. */
#define RASTER_MAX_SIDE 262144
#define RASTER_MAX_SAMPLES ((int64_t)1 << 34)
#define WHOLE_IMAGE_MAX_SIDE 16385          /* for EXR and some BMP, which are held in memory whole */
#define UPLOAD_MAX_MEMORY_BYTES (512 * MIB) /* of all uploads under way; the widest heightmap takes 384 MiB */
#define MOSAIC_MAX_FILES 16384
#define VOID_MAX_SIDE 256 /* a larger hole in the data is left open */
#define EXPORT_MAX_SIDE 32769
#define SPLAT_EXPORT_MAX_SIDE 4097
#define PICTURE_MAX_SIDE 8192
#define TORQUE_TERRAIN_MAX_SIDE 8192

/* Textures. A larger picture is scaled down. */
#define MATERIAL_TEXTURE_MAX_SIDE 1024
#define LIBRARY_TEXTURE_MAX_SIDE 4096
#define TEXTURE_MAX_BYTES (16 * MIB)
#define ASSET_PART_BYTES (64 * KIB)

/* Models. A file past these is refused, but a larger picture is scaled down. */
#define MODEL_MAX_FILE_BYTES (256 * MIB) /* with all the files that it names */
#define MODEL_MAX_TRIANGLES 1000000      /* of the finest level, with each use of a mesh counted */
#define MODEL_MAX_VERTICES 1000000
#define MODEL_MAX_FINISHES 256
#define MODEL_MAX_PICTURES 128
#define MODEL_PICTURE_MAX_SIDE 2048
#define MODEL_MAX_PIXELS (32 << 20)         /* of all its pictures, which are scaled down to fit */
#define MODEL_MAX_REACH_M 100000            /* from its origin, along each axis */
#define MODEL_MAX_BYTES (32 * MIB)          /* packed */
#define MODEL_READER_MAX_BYTES (4096 * MIB) /* of memory, while its file is read */
#define MODEL_READER_MAX_S 120              /* of processor time */
#define SENT_MODELS_MAX_BYTES (256 * KIB)   /* of notes on what has been sent; the oldest go, and are sent again */

/* Buildings. A file or an edit past these is refused. */
#define BUILDING_MAX_POINTS 1000
#define BUILDING_MAX_SIDE_M 2000
#define BUILDING_MAX_HEIGHT_M 1000
#define TOWN_MAX_VERTICES 4000000 /* in one model of many buildings; further ones are left out */

/* Rays, meshes and physics. More is refused. */
#define RAY_MAX_DISTANCE_M 100000 /* of the command, which fetches every page on the way */
#define MESH_MAX_ERROR_M 1000
#define MESH_EXPORT_MAX_SIDE_M 8192
#define MESH_EXPORT_MAX_TRIANGLES 10000000
#define SIMULATE_MAX_S 3600
#define SOLIDS_MAX_SIDE_M 1024   /* of a box that they are asked about */
#define SOLIDS_MAX_PLOTS 16384   /* beyond it, they let go of unused ones without an update */
#define SOLID_SCATTER_REACH_M 32 /* from its foot; further out, a scattered thing may not be solid */
#define PHYSICS_MAX_BODIES 4096  /* in one throw; beyond it in all, the oldest goes */

/* People. One more is refused. */
#define ROSTER_MAX_MEMBERS 10000 /* with a role or a ban */
#define ROSTER_MAX_GUESTS 10000  /* beyond it, the one who has been away longest loses their names */
#define PERSON_MAX_NAMES 8       /* beyond it, the one that was used longest ago is free again */
#define INVITATION_MAX_OPEN 1000
#define INVITATION_DEFAULT_HOURS 168
#define INVITATION_MIN_HOURS 0.0003 /* a second */
#define INVITATION_MAX_HOURS 8760
#define PROTECTION_MAX_AREAS 1024
#define PROTECTION_MAX_KEEPERS 64 /* of one area */
#define ADDRESS_MAX_BYTES 261     /* a host name, a colon and a port */

/* Connections. One more is refused at once. */
#define SERVER_MAX_CLIENTS 4000     /* ENet has 4,095 slots */
#define SERVER_MAX_CONNECTIONS 4032 /* with admins, and those who have yet to join */
#define ADDRESS_MAX_CLIENTS 256     /* unless the operator says otherwise; twice as many may shake hands at once */
#define ADDRESS_RENEWAL_S 4         /* and as many again in this time */

/* What one key may ask for: so much at once, and so much more each second. Past it, requests wait their turn. */
#define EDITS_AT_ONCE 2000
#define EDITS_PER_S 1000
#define QUESTIONS_AT_ONCE 1000
#define QUESTIONS_PER_S 5000
#define BRUSHED_M2_AT_ONCE 16e6
#define BRUSHED_M2_PER_S 4e6
#define WORK_US_AT_ONCE 10e3 /* of the thread that serves everyone; not counted for someone who is alone */
#define WORK_US_PER_S 500e3

/* The wire. A peer that breaks one of these is disconnected. */
#define MESSAGES_AT_ONCE 100000
#define MESSAGES_PER_S 50000
#define STRANGER_MAX_BYTES (128 * KIB)       /* before it has joined */
#define SERVER_MAX_CLIENT_BYTES (1024 * MIB) /* queues and watches of all clients; whoever has the most goes */
#define HANDSHAKE_TIMEOUT_MS 10000
#define CONNECT_TIMEOUT_MS 4000
#define RECONNECT_TIMEOUT_S 30
#define SERVER_MAX_SILENCE_MS 5000 /* as its clients hear it */
#define CLIENT_MAX_SILENCE_MS 20000
#define PAGE_MAX_PACKED_BYTES (192 * KIB)
#define PAGE_MAX_WHOLE_BYTES (384 * KIB) /* a page of 16 bytes a sample packs to more than its size if it is noise */
#define CONTROL_MESSAGE_MAX_BYTES (256 * KIB)
#define REQUEST_MAX_BYTES (SET_MAX_BYTES + KIB) /* on the control lane, from a client */
#define BULK_MESSAGE_MAX_BYTES (MISSION_MAX_WEIGHT + MIB)
#define CONNECTION_MAX_BACKLOG_BYTES (4 * MIB)
#define CONNECTION_MAX_WATCHES 16384
#define CLIENT_MAX_WAITING_BYTES (16 * MIB) /* deltas and changes that came before their base */
#define CLIENT_MAX_UNPOLLED_BYTES (128 * MIB)
#define ANSWER_MAX_BYTES MIB                                       /* of steps or people */
#define LISTING_MAX_BYTES (5 * MIB)                                /* of members or areas */
#define CHANGE_MAX_MOVED_OBJECTS ((size_t)4 * MISSION_MAX_OBJECTS) /* a move of a few bytes walks all that it moves */
#define CLIENT_MAX_BACKLOG_BYTES (2 * CLIENT_MAX_UNANSWERED_BYTES) /* not acknowledged; more counts as a break */

/* The wire, where the sender waits or takes another way. */
#define UPLOAD_MAX_PARTS_IN_FLIGHT 16
#define UPLOAD_MAX_UNUSED_MS 600000 /* then what no edit has named may be removed, and must be sent again */
#define UPLOAD_MAX_BREAK_MS 60000   /* likewise, once its connection has broken */
#define FETCH_MAX_PARTS_IN_FLIGHT 16
#define WELCOME_MAX_TREE_BYTES (16 * KIB) /* packed; a larger tree follows the ground, and an outline goes ahead */
#define OUTLINE_MAX_BYTES (64 * KIB)      /* before packing; further objects are left out of it */
#define OUTLINE_MAX_THINGS 250            /* placed ones, the nearest to the start */
#define OUTLINE_THINGS_REACH_M 1000
#define CHANGE_MAX_BYTES (128 * KIB)        /* a larger change of the objects travels as a fresh tree */
#define NEWS_MAX_BACKLOG_BYTES MIB          /* a client this far behind misses chat, and gets a fresh tree later */
#define DELTA_MAX_BYTES (6 * KIB)           /* a larger change travels as a fresh page */
#define DELTA_MAX_BACKLOG_BYTES (128 * KIB) /* so does any change, to a client this far behind */

/* Requests. One more is refused, and may be sent again. */
#define CONNECTION_MAX_SUBMITTED_EDITS 64 /* further ones wait their turn */
#define CONNECTION_MAX_SYNCS 64
#define CONNECTION_MAX_DEFERRED_BYTES (16 * KIB) /* waits and fetches behind the object tree or the ground */
#define CONNECTION_MAX_WAITING_REQUESTS                                                                                \
    CLIENT_MAX_REQUESTS /* so that all that waited out a break may be sent at once */
#define CONNECTION_MAX_WAITING_EDIT_BYTES CLIENT_MAX_UNANSWERED_BYTES
#define CONNECTION_MAX_WAITING_QUESTION_BYTES MIB
#define JOURNAL_MAX_PENDING_EDITS 4096
#define JOURNAL_MAX_PENDING_BYTES (64 * MIB)
#define JOURNAL_MAX_UNSAVED_PAGES 4096
#define SERVER_MAX_MISSED_BYTES (256 * MIB) /* of edits that a slow one has yet to catch up with; then others wait */
#define SERVER_MAX_HELD_EXPORTS 64          /* whose brushwork may still be fetched; the oldest goes */
#define SERVER_MAX_SUBMITTED_EDITS 2048     /* of all clients together, like the next two */
#define SERVER_MAX_SUBMITTED_PARTS 512
#define SERVER_MAX_QUERIES 4096
#define GATEWAY_MAX_UNREAD_BYTES                                                                                       \
    (8 * MIB) /* that the serving thread has yet to take; then datagrams wait in the socket */
#define SERVER_MAX_OUTDATED_TREE_BYTES (256 * MIB) /* that slow clients are still being sent; they then start anew */
#define CLIENT_MAX_REQUESTS 4096
#define CLIENT_MAX_UNANSWERED_BYTES (16 * MIB) /* kept, to be sent again after a break */
#define COMMAND_MAX_BYTES SET_MAX_BYTES
#define CLIENT_MAX_HELD_PAGES 2048
#define PLACER_MAX_SIDE_M 2048      /* of the ground that it covers */
#define CELL_MAX_INSTANCES 16384    /* on average, of all its scatters */
#define SCATTER_MAX_PLANT_ID 255    /* scatters that have been planted or cleared by name */
#define SCATTER_PAGE_SLOTS 5        /* those, and masks that are not black, at one place */
#define INSTANCES_MAX_LISTED 250000 /* by one command */
#define INSTANCES_MAX_SIDE_M 8192
#define CLIENT_MAX_VIEWPOINTS 256 /* beside its own */

/* What a client takes on. */
#define CLIENT_MAX_PAGES_IN_VIEW (CONNECTION_MAX_WATCHES * 5 / 8) /* leaves room for holds; views then get coarser */
#define CLIENT_MAX_MODELS 16384  /* known at once; beyond it, those that are not in use are forgotten */
#define MODEL_IN_USE_MS 2000     /* after it was wanted; until then it gives its memory to no other */
#define MODEL_RETRY_MS 10000     /* before one that the server did not give is asked for again */
#define CLIENT_MAX_TEXTURES 4096 /* further ones are not fetched */
#define POLL_MAX_WORK (1 << 18)  /* messages, objects and fields; the rest waits for the next poll */

/* Caches. The least recently used entry goes first. */
#define PAGE_CACHE_BYTES (256 * MIB)
#define BLOCK_CACHE_BYTES (128 * MIB)
#define BRUSH_CACHE_PAGES 1024
#define BRUSH_MAX_UNPACKED_PAGES 768     /* that one edit has changed; it keeps the others packed */
#define TAKEBACK_OPEN_PAGES 1024         /* an undo keeps the others packed */
#define CLIENT_MEMORY_BYTES (1024 * MIB) /* pages, textures and models; a view that needs more gets coarser */
#define CLIENT_MIN_MEMORY_BYTES (4 * MIB)
#define CLIENT_MAX_SPARE_PAGES 4096 /* that queries have released, so that an export does not fill the budget */
#define DISK_CACHE_BYTES (1024 * MIB)
#define DISK_CACHE_MIN_BYTES MIB
#define DISK_CACHE_MAX_UNWRITTEN_BYTES (16 * MIB) /* what comes while the disk is this far behind is not kept */

/* What the GPU holds of models. Those that are not in view give way first. */
#define RENDER_MAX_MESH_BYTES (256 * MIB) /* with the scatters' instances; a float must count its texels exactly */
#define RENDER_MAX_MODEL_PICTURES 128
#define RENDER_MAX_IMPOSTORS 64 /* shaders/card.vert repeats it */

/* A checkpoint is written when one of these is reached, which bounds memory and the replay after a crash. */
#define CHECKPOINT_EDITS 1000
#define CHECKPOINT_PAGES 1024       /* more than fifty editors keep changing, or one checkpoint would chase the other */
#define CHECKPOINT_SAMPLES 64000000 /* of strokes, which a start after a crash must add again */

/* The nearest coordinate in the world. It needs numbers.h. */
#define WITHIN_WORLD(metres) clamp(metres, -WORLD_EXTENT_M, WORLD_EXTENT_M)
