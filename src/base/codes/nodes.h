// The diagnostics of scaling, pruning and merging.
#pragma once

// clang-format off
#define KILN_NODES_CODES(CODE) \
    CODE(SCALE_OVERFLOWS, ERROR, "Choose a --scale nearer to 1.") \
    CODE(SCALE_INCOMPLETE, WARNING, "Scale them in the tool that wrote them, or pass --drop-extension NAME.") \
    CODE(EXTRAS_INDEX_STALE, WARNING, "Refer to the node by its name, or pass --no-prune.") \
    CODE(NODES_RENUMBERED, NOTE, "Nothing, unless a number is a node's index: then use its name, or pass --no-prune.") \
    CODE(PRUNED, NOTE, "Nothing, or pass --keep GLOB to spare nodes.") \
    CODE(PRUNE_SKIPPED, NOTE, "Nothing, or give the file a scene, or pass --drop-extension NAME.") \
    CODE(MERGE_SKIPPED, NOTE, "Nothing, or pass --drop-extension if an unknown extension is the cause.")
// clang-format on
