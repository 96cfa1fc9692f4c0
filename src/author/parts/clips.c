// Bakes motions to a still clip and a looping one.
#include "author/parts/compiler.h"
#include "author/parts/space.h"
#include "gltf/accessor.h"

#include <string.h>

// With up to MAX_ROUNDS cycles of the slowest motion, no rate is further than this from a whole number of cycles.
static const double RATE_TOLERANCE = 0.02;
static const double EXACT = 1e-6;
// In seconds. A loop is lengthened this far to keep every rate exact.
static const double LONGEST_EXACT_LOOP = 120;

enum {
    MAX_ROUNDS = 25,
    MAX_EXACT_ROUNDS = 120,
    MAX_KEYS = 1 << 18, // of one track, so that floats still space its times evenly
    KEYS_PER_TURN = 8,
    KEYS_PER_SWING = 16,
};

// All that decides a track's values. It has no padding, as it is compared by its bytes.
typedef struct Curve {
    uint32_t kind;
    uint32_t is_one_way;
    Vec3 vector;    // a unit axis, or an offset in the parent's space
    Vec3 origin;    // of a slide
    double yaw;     // of a turn
    double degrees; // of a sway
    double cycles;  // negative runs backwards; 0 is a single key, at rest
    double steps;   // between its keys
} Curve;

typedef struct Loop {
    double seconds;
    double error;          // the largest, as a fraction of the rate
    const Mover *worst;    // whose that is
    const Mover *overfull; // one that needs too many keys, or NULL
} Loop;

static double cycles_in(const PartMotion *motion, double seconds) {
    return rint(motion->rate * seconds);
}

// Keys of a rotation must be well under half a turn apart.
static double keys_per_cycle(const PartMotion *motion) {
    return motion->kind == MOTION_SPIN ? KEYS_PER_TURN : KEYS_PER_SWING * fmax(ceil(fabs(motion->degrees) / 90), 1);
}

static Loop try_loop(const Compiler *compiler, double seconds) {
    Loop loop = {.seconds = seconds};
    for (const Mover *mover = compiler->movers; mover < compiler->movers + compiler->mover_count; mover++) {
        const PartMotion *motion = &mover->part->motion;
        const double cycles = cycles_in(motion, seconds);
        const double error = fabs(cycles / (motion->rate * seconds) - 1);
        loop.worst = error > loop.error ? mover : loop.worst;
        loop.error = fmax(error, loop.error);
        loop.overfull = fabs(cycles) * keys_per_cycle(motion) <= MAX_KEYS ? loop.overfull : mover;
    }
    return loop;
}

// Whole cycles of the slowest motion: the fewest that suit all exactly, or else the fewest that suit all nearly.
static Loop choose_loop(const Compiler *compiler, double slowest) {
    Loop best = try_loop(compiler, 1 / slowest);
    for (int rounds = 2; !best.overfull && best.error > EXACT && rounds <= MAX_EXACT_ROUNDS; rounds++) {
        const bool is_near = best.error <= RATE_TOLERANCE;
        const Loop loop = try_loop(compiler, rounds / slowest);
        if (loop.overfull || (is_near && loop.seconds > LONGEST_EXACT_LOOP)) {
            break;
        }
        best = loop.error <= EXACT || (!is_near && rounds <= MAX_ROUNDS && loop.error < best.error) ? loop : best;
    }
    return best;
}

static Curve curve_of(const Mover *mover, double seconds) {
    const PartMotion *motion = &mover->part->motion;
    const bool slides = motion->kind == MOTION_SLIDE;
    Curve curve = {.kind = slides ? MOTION_SLIDE : MOTION_SPIN,
                   .origin = slides ? mover->rest.offset : (Vec3){0},
                   .yaw = slides ? 0 : mover->rest.yaw + 0.0};
    if (seconds > 0) {
        const Matrix yawed = kiln_yaw_matrix((Vec3){0}, mover->rest.yaw);
        curve.kind = motion->kind;
        curve.is_one_way = motion->is_one_way;
        curve.vector = slides ? kiln_transform_direction(&yawed, motion->vector) : kiln_unit_direction(motion->vector);
        curve.vector = kiln_add(curve.vector, (Vec3){0}); // -0 becomes 0
        curve.degrees = motion->degrees;
        curve.cycles = cycles_in(motion, seconds);
        curve.steps = fabs(curve.cycles) * keys_per_cycle(motion);
    }
    return curve;
}

static void store_key(const Curve *curve, uint32_t key, float *value) {
    const double phase = key ? 360 * curve->cycles * key / curve->steps : 0;
    const double swing = curve->is_one_way ? (1 - kiln_turn(phase).x) / 2 : kiln_turn(phase).y;
    if (curve->kind == MOTION_SLIDE) {
        kiln_vec3_store(value, kiln_add(curve->origin, kiln_scale(curve->vector, swing)));
        return;
    }
    const Quaternion turn =
        kiln_yawed_rotation(curve->yaw, curve->vector, curve->kind == MOTION_SPIN ? phase : curve->degrees * swing);
    kiln_vec3_store(value, (Vec3){turn.x, turn.y, turn.z});
    value[3] = (float)turn.w;
}

static uint32_t add_values(Document *document, const Curve *curve) {
    const Shape shape = curve->kind == MOTION_SLIDE ? SHAPE_VEC3 : SHAPE_VEC4;
    const size_t width = kiln_shape_width(shape);
    const uint32_t count = (uint32_t)curve->steps + 1;
    float *values = KILN_ALLOC(kiln_document_arena(document), float, count *width);
    for (uint32_t key = 0; values && key < count; key++) {
        store_key(curve, key, values + key * width);
    }
    return KILN_ADD(document, accessors, kiln_accessor_over(KILN_FLOATS(shape), count, values));
}

static uint32_t add_times(Document *document, uint32_t steps, double seconds) {
    Arena *arena = kiln_document_arena(document);
    float *times = KILN_ALLOC(arena, float, steps + 1);
    if (!times) {
        return KILN_NONE;
    }
    for (uint32_t key = 0; key <= steps; key++) {
        times[key] = key ? (float)(seconds * ((double)key / steps)) : 0;
    }
    Accessor accessor = kiln_accessor_over(KILN_FLOATS(SHAPE_SCALAR), steps + 1, times);
    kiln_accessor_set_bounds(&accessor, arena);
    return KILN_ADD(document, accessors, accessor);
}

static bool same_curve(const void *context, uint32_t a, uint32_t b) {
    const uint8_t *bytes = context;
    return memcmp(bytes + a * sizeof(Curve), bytes + b * sizeof(Curve), sizeof(Curve)) == 0;
}

static bool same_steps(const void *context, uint32_t a, uint32_t b) {
    const Curve *curves = context;
    return curves[a].steps == curves[b].steps;
}

// A clip of no length holds everything at rest.
static void add_clip(Compiler *compiler, const char *name, double seconds) {
    Document *document = compiler->document;
    const uint32_t count = compiler->mover_count;
    Animation clip = {KILN_NEW_OBJECT(name), KILN_ALLOC(kiln_document_arena(document), Channel, count),
                      .tracks = KILN_ALLOC(kiln_document_arena(document), Track, count)};
    Curve *curves = KILN_ALLOC(&compiler->scratch, Curve, count); // of the tracks
    IndexSet by_curve = kiln_index_set_create(&compiler->scratch, count);
    IndexSet by_steps = kiln_index_set_create(&compiler->scratch, count);
    for (uint32_t i = 0; kiln_compiler_ok(compiler) && i < count; i++) {
        const uint32_t next = clip.track_count;
        const Curve curve = curves[next] = curve_of(&compiler->movers[i], seconds);
        const uint32_t track =
            kiln_index_set_intern(&by_curve, next, kiln_hash(&curve, sizeof curve, 0), same_curve, curves);
        if (track == next) {
            const uint64_t hash = kiln_hash(&curve.steps, sizeof curve.steps, 0);
            const uint32_t timed = kiln_index_set_intern(&by_steps, next, hash, same_steps, curves);
            const uint32_t times =
                timed == next ? add_times(document, (uint32_t)curve.steps, seconds) : clip.tracks[timed].times;
            clip.tracks[clip.track_count++] = (Track){.times = times, .values = add_values(document, &curve)};
        }
        clip.channels[clip.channel_count++] = (Channel){.path = curve.kind == MOTION_SLIDE ? "translation" : "rotation",
                                                        .track = track,
                                                        .node = compiler->movers[i].node};
    }
    KILN_ADD(document, animations, clip);
}

// Leaves out those that stand still, and returns the slowest of the others.
static const Mover *keep_moving(Compiler *compiler) {
    const Mover *slowest = NULL;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < compiler->mover_count; i++) {
        const double rate = fabs(compiler->movers[i].part->motion.rate);
        if (rate > 0) {
            compiler->movers[kept] = compiler->movers[i];
            slowest = slowest && fabs(slowest->part->motion.rate) <= rate ? slowest : &compiler->movers[kept];
            kept++;
        }
    }
    compiler->mover_count = kept;
    return slowest;
}

bool kiln_parts_add_clips(Compiler *compiler) {
    const Mover *slowest = keep_moving(compiler);
    if (!slowest) {
        return true;
    }
    Report *report = compiler->work->report;
    const double rate = fabs(slowest->part->motion.rate);
    if (rate < 1e-9 || rate > 1e9) {
        return kiln_diagnose(report, CODE_MOTION_UNBAKEABLE, (Place){.name = slowest->part->name},
                             "no clip can hold a motion of %g cycles a second", rate);
    }
    const Loop loop = choose_loop(compiler, rate);
    if (loop.overfull) {
        return kiln_diagnose(report, CODE_MOTION_UNBAKEABLE, (Place){.name = loop.overfull->part->name},
                             "its motion needs more than %d keys in the %g s that one cycle of %s takes", MAX_KEYS,
                             loop.seconds, slowest->part->name);
    }
    if (loop.worst && loop.error > EXACT) {
        kiln_diagnose(report, CODE_MOTION_RATE_CHANGED, (Place){.name = loop.worst->part->name},
                      "the rates share no short period, so to loop in %.4g s they change, this part's most: by %.2g%%",
                      loop.seconds, loop.error * 100);
    }
    add_clip(compiler, "rest", 0);
    add_clip(compiler, "run", loop.seconds);
    return kiln_compiler_ok(compiler);
}
