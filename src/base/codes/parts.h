// The diagnostics of compiling parts.
#pragma once

// clang-format off
#define KILN_PARTS_CODES(CODE) \
    CODE(PART_NAME_INVALID, ERROR, "Give the part a name, in UTF-8.") \
    CODE(PART_NAME_DUPLICATE, ERROR, "Rename one of the two parts.") \
    CODE(PART_PARENT_UNKNOWN, ERROR, "Correct the name, or add the parent at this level too.") \
    CODE(PART_PARENT_LOOP, ERROR, "Give one part of the loop another parent, or none.") \
    CODE(PART_STRIP_UNKNOWN, ERROR, "Correct the name, or add the strip to the sheet.") \
    CODE(PART_NOT_FINITE, ERROR, "Look for a division by zero in the code that places the part.") \
    CODE(PART_SHAPE_INVALID, ERROR, "Correct the value that the shape was made or changed with.") \
    CODE(PART_SURFACE_INVALID, ERROR, "Use a known surface, and a tint from 0 to 1.") \
    CODE(PART_MOTION_INVALID, ERROR, "Correct the motion, or leave it out.") \
    CODE(PART_SOCKET_INVALID, ERROR, "Give the socket a kind and a direction, and any data as an object.") \
    CODE(PART_LIGHT_INVALID, ERROR, "Correct that value of the light.") \
    CODE(PART_EMITTER_INVALID, ERROR, "Give the emitter a kind, and a rate, life and size of 0 or more.") \
    CODE(PART_FLOATING, ERROR, "Move the part until it touches another, or allow it to float.") \
    CODE(PARTS_OVER_BUDGET, ERROR, "Use fewer sides or parts at this level, or raise its budget.") \
    CODE(PART_TOO_LARGE, ERROR, "Make the part smaller, or bring it nearer to its pivot.") \
    CODE(MOTION_UNBAKEABLE, ERROR, "Bring the rates closer together, or have the game play the motion from the node's extras.") \
    CODE(MOTION_RATE_CHANGED, NOTE, "For exact rates, make them simple multiples of each other.") \
    CODE(GLOW_INVALID, ERROR, "Use a colour from 0 to 1, and a strength of 0 or more.") \
    CODE(METADATA_INVALID, ERROR, "Use UTF-8, and the keys of kiln_metadata.") \
    CODE(GLOW_UNMATCHED, WARNING, "Correct the pattern, or remove the rule.")
// clang-format on
