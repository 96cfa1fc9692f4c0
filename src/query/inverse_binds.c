#include "query/inverse_binds.h"

#include "gltf/accessor.h"

const Matrix *kiln_inverse_binds(const Document *document, const Skin *skin, Arena *arena) {
    const Accessor *accessor =
        skin->inverse_binds == KILN_NONE ? NULL : &document->accessors.items[skin->inverse_binds];
    const float *floats =
        accessor && accessor->format.shape == SHAPE_MAT4 ? kiln_accessor_floats(accessor, arena) : NULL;
    Matrix *binds = KILN_ALLOC(arena, Matrix, skin->joints.count);
    for (size_t j = 0; binds && j < skin->joints.count; j++) {
        binds[j] = KILN_IDENTITY;
        for (size_t i = 0; floats && j < accessor->count && i < 16; i++) {
            binds[j].m[i] = floats[j * 16 + i];
        }
    }
    return binds;
}
