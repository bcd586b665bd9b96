/* The table of commands, in the order of `help`. Whoever includes it says what a row becomes. A COMMAND names its
 * function, less the prefix `command_`, and an EDIT needs none. The other columns are those of `struct command`. */
COMMAND(height, "height", "X Y", "The height of the ground there, from streamed pages.", 2, 2)
COMMAND(ray, "ray", "X Y Z DX DY DZ [MAX] [things=1]",
        "Where a ray first meets the ground, or also a solid thing, within MAX metres (10,000).", 6, 7,
        OPTIONS("things"))
COMMAND(material, "material", "X Y", "The materials there, strongest first.", 2, 2)
COMMAND(color, "color", "X Y", "The colour of the photographs, ground maps and tint there, and its strength.", 2, 2)
COMMAND(water, "water", "X Y", "The surface and the depth of the water there, and what it belongs to.", 2, 2)
COMMAND(lake, "lake", "X Y LEVEL [name=]", "Fills the basin around X Y up to LEVEL, as a TerrainLake.", 3, 3,
        OPTIONS("name"))
COMMAND(instances, "instances", "X0 Y0 X1 Y1 [SCATTER]",
        "Lists the scattered things whose feet lie there: by scatter, then from south to north.", 4, 5)
COMMAND(tile, "tile", "TX TY", "Streams one whole 512 m tile, and tells its packed size and range.", 2, 2)
COMMAND(locate, "locate", "LAT LON",
        "The place in a georeferenced world of a point on the globe, such as 42.5, -1.52 or 42.5N 1.52W.", 1,
        COMMAND_ANY_COUNT)
COMMAND(where, "where", "X Y", "The latitude and longitude of a place in a georeferenced world.", 2, 2)
COMMAND(export_grid, "export heights", "FILE X0 Y0 X1 Y1 [step=] [range=\"LOW HIGH\"]",
        "Saves an area's heights, both corners included, as .tif, .png, .r16 (or .raw), .r32 or .exr.", 5, 5,
        OPTIONS("step", "range"))
COMMAND(export_grid, "export map", "FILE.png X0 Y0 X1 Y1 [step=]", "Saves a shaded map of an area.", 5, 5,
        OPTIONS("step"), .variant = true)
COMMAND(export_splat, "export splat", "FILE.png X0 Y0 X1 Y1 [step=]",
        "Saves the weights of the materials, four to an RGBA image: FILE.png, FILE_1.png and so on.", 5, 5,
        OPTIONS("step"))
COMMAND(export_mesh, "export mesh", "FILE X0 Y0 X1 Y1 MAX_ERROR",
        "Saves an area as triangles within MAX_ERROR metres of the ground, as .glb or .obj.", 6, 6)
COMMAND(export_photo, "export photo", "FILE.tif NAME", "Saves the world's copy of a TerrainPhoto as a GeoTIFF.", 2, 2)
COMMAND(export_mission, "export mission", "FILE.mis",
        "Saves the whole world as a mission, with its files and brushwork in FILE_assets.", 1, 1)
COMMAND(export_torque, "export torque", "FOLDER",
        "Saves a level for Torque3D, with the ground baked into its TerrainBlocks.", 1, 1)
COMMAND(goto, "goto", "X Y [Z [HEADING PITCH]] | X Y above=METRES [HEADING PITCH] | USER",
        "Moves the viewpoint. Z defaults to eye height; heading 0 is north, 90 east. lat= and lon= may stand for X Y.",
        0, 5, OPTIONS("above", "lat", "lon"))
COMMAND(wait, "wait", "", "Waits until the view is complete, and every page held has every edit confirmed so far.", 0,
        0)
COMMAND(screenshot, "screenshot", "FILE.png", "Waits, then saves the view. Needs terrane-client.", 1, 1,
        .needs_screen = true)
COMMAND(draw, "draw", "shaded|wireframe|levels|tiles|normals|materials|silhouette|frozen",
        "Chooses how the ground is drawn; frozen holds the levels of detail until shaded. Needs terrane-client.", 1, 1,
        .needs_screen = true)
COMMAND(walk, "walk", "[SECONDS [HEADING]] [run=0] [rise=0] [wait=1]",
        "Goes on foot, and walks ahead for that long. A swimmer dives with rise=-1.", 0, 2,
        OPTIONS("run", "rise", "wait"))
COMMAND(jump, "jump", "", "Takes off, if the walker stands.", 0, 0)
COMMAND(fly, "fly", "", "Stops walking or following.", 0, 0)
COMMAND(simulate, "simulate", "SECONDS [wait=1]",
        "Lets time pass for the walker and the bodies. With wait=0, it does not wait for their ground to come.", 1, 1,
        OPTIONS("wait"))
COMMAND(confetti, "confetti", "N [X Y [Z]] [shape=sphere|box|capsule] [seed=]",
        "Throws N bodies ahead, or drops them over a place. Only this client has them.", 1, 4, OPTIONS("shape", "seed"))
COMMAND(confetti_clear, "confetti clear", "", "Removes all bodies.", 0, 0)
COMMAND(bodies, "bodies", "", "Lists the bodies.", 0, 0)
COMMAND(follow, "follow", "[ID]", "Keeps the eye behind a body; by default, the newest.", 0, 1)
COMMAND(collider_on, "collider on", "[MAX_ERROR]",
        "Lays the collision meshes around the eye over the ground (default 0.05 m).", 0, 1)
COMMAND(collider_off, "collider off", "", "Hides them.", 0, 0)
COMMAND(quality, "quality", "[low|medium|high]", "Chooses what the picture may cost, or tells. Needs terrane-client.",
        0, 1, .needs_screen = true)
COMMAND(list, "list", "", "Lists the mission's objects with their ids.", 0, 0)
COMMAND(get, "get", "NAME.FIELD | NAME", "A field's value, or its default; or all the fields of an object.", 1, 1)
COMMAND(set, "set", "NAME.FIELD VALUE | NAME.FIELD=VALUE | NAME FIELD=VALUE...",
        "Changes fields for everyone. Several fields are one edit.", 1, COMMAND_ANY_COUNT)
COMMAND(new, "new", "CLASS NAME [FIELD=VALUE]...",
        "Makes an object. A layer goes on top of the stamps. Files are read here and uploaded.", 2, COMMAND_ANY_COUNT)
COMMAND(delete, "delete", "NAME", "Deletes an object with all that it holds.", 1, 1)
COMMAND(move, "move", "NAME before|after|into OTHER", "Reorders objects. Later layers lie on top.", 3, 3)
COMMAND(duplicate, "duplicate", "NAME COPY",
        "Copies an object with all that it holds, and puts the copy just after it.", 2, 2)
COMMAND(group, "group", "GROUP NAME...", "Puts objects into a new SimGroup, which takes the place of the first.", 2,
        COMMAND_ANY_COUNT)
COMMAND(drape, "drape", "NAME", "Fits the heights of a road, a river or all in a group to the ground again.", 1, 1)
COMMAND(path, "path", "NAME [step=1]", "The centre line of a road or a river, every `step` metres.", 1, 1,
        OPTIONS("step"))
COMMAND(import_map, "import map", "FILE [X0 Y0 X1 Y1] [as=road|river|lake|wood|building] [crs=EPSG:CODE]",
        "Adds the roads, waters, woods and buildings of an OpenStreetMap, GeoJSON, GeoPackage, Shapefile or GPX file.",
        1, 5, OPTIONS("as", "crs"))
COMMAND(vegetate, "vegetate", "[treeline=METRES]",
        "Adds the trees, bushes, grass and rocks that suit the world's heights and latitude, as one step.", 0, 0,
        OPTIONS("treeline"))
COMMAND(reload, "reload", "[force=1] [upgrade=1]",
        "Applies what has changed in the server's mission file. force=1 may drop layers that hold strokes. upgrade=1 "
        "takes the corrected ground in a world of version 1.0.",
        0, 0, OPTIONS("force", "upgrade"))
BRUSH("raise", "X Y RADIUS METRES", "Raises the ground: by METRES at the centre, fading to nothing at RADIUS.", 4,
      TERRANE_RAISE)
BRUSH("lower", "X Y RADIUS METRES", "The opposite of raise.", 4, TERRANE_RAISE)
BRUSH("flatten", "X Y RADIUS HEIGHT", "Moves the ground towards a height.", 4, TERRANE_FLATTEN)
BRUSH("smooth", "X Y RADIUS", "Evens out bumps.", 3, TERRANE_SMOOTH)
BRUSH("roughen", "X Y RADIUS METRES", "Adds bumps of up to METRES either way.", 4, TERRANE_ROUGHEN)
BRUSH("erode", "X Y RADIUS", "Cuts gullies into slopes, and lets steep ones slide.", 3, TERRANE_ERODE)
COMMAND(ramp, "ramp",
        "X0 Y0 Z0 X1 Y1 Z1 WIDTH [material=MATERIAL] [strength=1] [hardness=0.5] [layer=NAME] [shape=IMAGE]",
        "Makes an even slope, with a shoulder of half its width on each side. Either Z may be the word `ground`.", 7, 7,
        OPTIONS("material", "strength", "hardness", "layer", "shape"))
BRUSH("erase", "X Y RADIUS", "Takes a layer's brushwork away: heights, paint, tint, holes and plants.", 3,
      TERRANE_ERASE)
BRUSH("paint", "X Y RADIUS MATERIAL", "Paints a material, or `automatic`.", 4, TERRANE_PAINT)
BRUSH("tint", "X Y RADIUS R G B", "Colours the ground. Each is from 0 to 1, or all from 0 to 255.", 6, TERRANE_TINT)
BRUSH("hole", "X Y RADIUS", "Cuts a hole.", 3, TERRANE_CUT_HOLE)
BRUSH("fill", "X Y RADIUS", "Closes holes.", 3, TERRANE_FILL_HOLE)
COMMAND(plants, "plant", "X Y RADIUS SCATTER [strength=1] [hardness=1] [layer=NAME] [shape=IMAGE]",
        "Grows a TerrainScatter there, whatever its rule says.", 4, 4,
        OPTIONS("strength", "hardness", "layer", "shape"), .variant = TERRANE_PLANT)
COMMAND(plants, "clear", "X Y RADIUS [SCATTER] [strength=1] [hardness=1] [layer=NAME] [shape=IMAGE]",
        "Removes a TerrainScatter there, or all of them.", 3, 4, OPTIONS("strength", "hardness", "layer", "shape"),
        .variant = TERRANE_CLEAR)
COMMAND(stroke, "stroke", "begin|end", "The edits between the two are one step to undo.", 1, 1)
EDIT("undo", "", "Takes back your last step, also from an earlier connection.", 0, 0, .ask = terrane_undo)
EDIT("redo", "", "Takes back your last undo.", 0, 0, .ask = terrane_redo)
COMMAND(history, "history", "[COUNT] [before=EDIT]",
        "Lists who did what, where and when; the last 50 steps by default.", 0, 1, OPTIONS("before"))
COMMAND(rollback, "rollback", "USER AFTER_EDIT",
        "Takes back all that one person did after an edit. USER is a name or a key from `history`.", 2, 2)
COMMAND(who, "who", "", "Lists the people who are connected.", 0, 0, .ask = terrane_who)
COMMAND(say, "say", "TEXT", "Says something to everyone.", 1, COMMAND_ANY_COUNT)
COMMAND(chat, "chat", "", "The last lines that were said since you joined.", 0, 0)
COMMAND(verify, "verify", "",
        "Compares every page held with one that the server composes afresh; fails if any differs.", 0, 0)
COMMAND(stats, "stats", "", "This client's counters.", 0, 0)
COMMAND(status, "status", "", "The server's counters.", 0, 0, .ask = terrane_server_status)
COMMAND(whoami, "whoami", "", "Your name, role and key, and the server's address and key.", 0, 0)
COMMAND(invite, "invite", "viewer|editor|admin [hours=168] [address=HOST:PORT]",
        "Makes a token that gives one person that role.", 1, 1, OPTIONS("hours", "address"))
COMMAND(invitations, "invitations", "", "Lists those that are still open.", 0, 0, .ask = terrane_invitations)
COMMAND(uninvite, "uninvite", "ID|TOKEN|all", "Withdraws invitations that nobody has used yet.", 1, 1)
COMMAND(join, "join", "TOKEN", "Takes an invitation.", 1, 1)
COMMAND(role, "role", "USER viewer|editor|admin|guest",
        "Changes someone's role, at once. USER is a name or digits of a key.", 2, 2)
COMMAND(sanction, "kick", "USER", "Ends someone's connections. They may come back.", 1, 1, .variant = TERRANE_KICK)
COMMAND(sanction, "ban", "USER", "Ends someone's connections, and refuses their key from now on.", 1, 1,
        .variant = TERRANE_BAN)
COMMAND(sanction, "unban", "USER", "Lifts a ban. They have their role again.", 1, 1, .variant = TERRANE_UNBAN)
COMMAND(sanction, "forget", "USER", "Ends someone's connections, drops their role or ban, and frees their names.", 1, 1,
        .variant = TERRANE_FORGET)
COMMAND(members, "members", "", "Lists everyone whom the world knows, with their keys and roles.", 0, 0,
        .ask = terrane_members)
COMMAND(protect, "protect", "NAME X0 Y0 X1 Y1 [USER]...",
        "Lets only those people, and admins, change the ground of a rectangle.", 5, COMMAND_ANY_COUNT)
COMMAND(unprotect, "unprotect", "NAME", "Lifts that.", 1, 1)
COMMAND(areas, "areas", "", "Lists the protected areas.", 0, 0, .ask = terrane_areas)
COMMAND(exec, "exec", "FILE", "Runs the commands in a file, one a line.", 1, 1)
COMMAND(help, "help", "[COMMAND]", "Lists the commands, or explains one.", 0, 2)
COMMAND(quit, "quit", "", "Ends the program.", 0, 0)
