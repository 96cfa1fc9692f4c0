// Draws a model on the CPU. The same input gives the same bytes on any pool, NULL included.
//
// The caller owns every output array: one entry for each pixel, rows from the top. Each function fills all of them, and
// returns false only when memory runs out.
#pragma once

#include "base/pool.h"
#include "raster/model.h"

enum {
    KILN_MAX_SUPERSAMPLING = 4
};

// Orthographic, and without near or far planes.
typedef struct Camera {
    Vec3 origin;  // the middle of the picture, at depth 0
    Vec3 right;   // these three are unit vectors,
    Vec3 up;      // and forward = up x right
    Vec3 forward; // the way it looks
    double width; // of the picture, in the world's units
    double height;
} Camera;

// Looks back along `towards_eye` with +Y up, or -Z up from straight above. Its origin and extents are zero.
Camera kiln_camera_facing(Vec3 towards_eye);
// From the space that `transform` places to distances along right, up and forward from the origin.
Matrix kiln_camera_view(const Camera *camera, const Matrix *transform);
// The extent of the model in those distances. Empty for a model without triangles.
Box kiln_camera_bounds(const Camera *camera, Model model);
// Centres the camera on such bounds, and makes its picture just hold them.
void kiln_camera_frame(Camera *camera, const Box *bounds);

typedef struct Shot {
    Camera camera;
    uint32_t width; // in pixels, up to KILN_MAX_IMAGE_SIDE
    uint32_t height;
    uint32_t supersampling; // samples along a pixel's side, up to KILN_MAX_SUPERSAMPLING; 0 is 1
} Shot;

typedef struct VisibilitySample {
    uint32_t instance; // KILN_NONE where there is nothing
    uint32_t triangle;
} VisibilitySample;

typedef struct Coverage {
    double fraction;           // of the picture, from 0 to 1
    float *pixels;             // the same for each pixel; may be NULL
    VisibilitySample *samples; // the nearest surface at the sample nearest each pixel's middle; may be NULL
} Coverage;

// Shades nothing. A blended surface counts as a cut-out at half opacity.
bool kiln_render_coverage(Pool *pool, Model model, const Shot *shot, Coverage *coverage);

// Each is the mean over what covers the pixel, and zero where nothing does. Any may be NULL.
typedef struct Layers {
    uint8_t *albedo; // four: unlit sRGB, and coverage as straight alpha
    float *normals;  // three: a unit vector in the world, with normal maps applied and turned round on back faces
    float *depths;   // one: from the origin along `forward`
    // In place of the mean, takes one of the surfaces, by its part in the pixel. A mean normal is lit differently.
    bool picks_one;
    bool blends_in_order; // a primitive's translucent triangles cover each other as a GPU draws them, not by depth
} Layers;

bool kiln_render_layers(Pool *pool, Model model, const Shot *shot, const Layers *layers);

typedef enum Look {
    LOOK_LIT,       // the materials under the studio light
    LOOK_COLORS,    // the vertices' colours alone, with the material's cut-outs
    LOOK_NORMALS,   // world-space normals as RGB
    LOOK_LIGHTMAP,  // a checker in the lightmap's UVs
    LOOK_WIREFRAME, // edges on plain clay, without cut-outs
} Look;

// Four bytes a pixel: sRGB with straight alpha, over `background`, which is in the same form.
bool kiln_render_picture(Pool *pool, Model model, const Shot *shot, Look look, const uint8_t background[4],
                         uint8_t *rgba);
