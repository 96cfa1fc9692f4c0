// The diagnostics of scaling, pruning and merging.
#pragma once

// clang-format off
#define KILN_NODES_CODES(CODE) \
    CODE(SCALE_OVERFLOWS, ERROR, "Choose a --scale nearer to 1.") \
    CODE(SCALE_INCOMPLETE, WARNING, "Scale those lengths in the tool that wrote them, or pass --drop-extension NAME.") \
    CODE(EXTRAS_INDEX_STALE, WARNING, "Refer to the node by its name, or pass --no-prune.") \
    CODE(NODES_RENUMBERED, NOTE, "If a number in extras is a node's index, refer to the node by its name, or pass --no-prune.") \
    CODE(PRUNED, NOTE, "To keep nodes that the game needs, name them with --keep GLOB.") \
    CODE(PRUNE_SKIPPED, NOTE, "To have the file pruned, give it a scene, or remove the unknown extension with --drop-extension NAME.") \
    CODE(MERGE_SKIPPED, NOTE, "No action is needed. If an unknown extension is the cause, --drop-extension NAME allows merging.")
// clang-format on
