// Constants of the binary container and of buffer views.
#pragma once

enum {
    GLB_MAGIC = 0x46546C67,
    GLB_JSON_CHUNK = 0x4E4F534A,
    GLB_BINARY_CHUNK = 0x004E4942,
    GLB_HEADER_SIZE = 12,
    GLB_CHUNK_HEADER_SIZE = 8,
};

enum {
    TARGET_VERTICES = 34962,
    TARGET_INDICES = 34963,
    MAX_VIEW_STRIDE = 252,
};
