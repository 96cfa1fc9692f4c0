// One cluster is moved rigidly to fit the other along their border. What does not fit is the curvature that the border
// encloses, and its square predicts the stretch of the flattened whole, without flattening it.
#include "atlas/chart/joint.h"

#include <assert.h>

// Costs are in atlas area.
static const double SEAM_COST = 1.5; // more than its gap, since a seam can also be seen
static const double BULK_COST = 0.5; // a few large charts leave spaces that nothing fills
static const double MISFIT_COST = 3; // from the strain in a spherical cap
static const double MIN_STIFFNESS = 0.15;
static const double NARROWNESS_COST = 0.15;

// The fraction of a cluster's area that stretch may waste, and the same for its first few square gaps.
static const double MAX_DISTORTION = 0.04;
static const double MAX_SPECK_DISTORTION = 0.2;
static const double SPECK_AREA = 4;
static const double MAX_EDGE_MISFIT = 0.5; // the turn of a long edge, in radians

static const double MEETING_DISTANCE = 0.15;  // as a fraction of the thinner cluster's thickness
static const double MIN_HULL_FRACTION = 0.9;  // a hull so much smaller than its surface means overlap
static const double MIN_HINGE_FRACTION = 0.2; // of a run, for one of its edges to be glued alone

static uint32_t find_run(Contact *contacts, uint32_t index) {
    while (contacts[index].run != index) {
        index = contacts[index].run = contacts[contacts[index].run].run;
    }
    return index;
}

static void find_runs(const Draft *draft, const Border *border, const uint32_t *starting_at) {
    const uint32_t *indices = draft->surface->indices;
    Contact *contacts = border->contacts;
    const double slack = 0.5 * kiln_cluster_thickness(border->moving);
    for (uint32_t i = 0; i < border->count; i++) {
        const uint32_t end = indices[kiln_next_corner(contacts[i].edge)];
        const uint32_t next = starting_at[end];
        if (next >= border->count || indices[contacts[next].edge] != end) {
            continue;
        }
        const double reach = slack + 0.2 * KILN_MIN(contacts[i].length, contacts[next].length);
        if (kiln_square2(kiln_sub2(contacts[i].moving[1], contacts[next].moving[0])) < reach * reach &&
            kiln_square2(kiln_sub2(contacts[i].fixed[1], contacts[next].fixed[0])) < reach * reach) {
            const uint32_t run = find_run(contacts, next);
            contacts[find_run(contacts, i)].run = run;
        }
    }
    for (uint32_t i = 0; i < border->count; i++) {
        contacts[i].run = find_run(contacts, i);
        contacts[contacts[i].run].run_length += contacts[i].length;
    }
}

void kiln_border_measure(const Draft *draft, const Border *border, uint32_t *starting_at) {
    const Vec2 *places = draft->places;
    for (uint32_t i = 0; i < border->count; i++) {
        const uint32_t edge = border->contacts[i].edge;
        const uint32_t twin = draft->surface->twins[edge];
        border->contacts[i] = (Contact){.moving = {places[edge], places[kiln_next_corner(edge)]},
                                        .fixed = {places[kiln_next_corner(twin)], places[twin]},
                                        .length = kiln_length(kiln_edge_vector(draft->surface, edge)),
                                        .edge = edge,
                                        .run = i};
        starting_at[draft->surface->indices[edge]] = i;
    }
    find_runs(draft, border, starting_at);
}

// The contacts that a joint is fitted to: those of one run among `count` from `first`.
typedef struct Hinge {
    uint32_t first, count, run;
} Hinge;

static bool is_in_hinge(const Border *border, Hinge hinge, uint32_t index) {
    return index - hinge.first < hinge.count && border->contacts[index].run == hinge.run;
}

static RigidMotion fit_motion(const Border *border, Hinge hinge) {
    Vec2 moving_sum = {0};
    Vec2 fixed_sum = {0};
    Vec2 turn = {0};
    double weight = 0;
    const Contact *origin = &border->contacts[hinge.first];
    for (const Contact *contact = origin; contact < origin + hinge.count; contact++) {
        for (size_t end = 0; end < 2 && contact->run == hinge.run; end++) {
            const Vec2 moving = kiln_scale2(kiln_sub2(contact->moving[end], origin->moving[0]), contact->length);
            const Vec2 fixed = kiln_sub2(contact->fixed[end], origin->fixed[0]);
            moving_sum = kiln_add2(moving_sum, moving);
            fixed_sum = kiln_add2(fixed_sum, kiln_scale2(fixed, contact->length));
            turn = kiln_add2(turn, (Vec2){kiln_dot2(moving, fixed), kiln_cross2(moving, fixed)});
            weight += contact->length;
        }
    }
    const Vec2 fixed_mean = kiln_scale2(fixed_sum, 1 / weight);
    const Vec2 rotation = kiln_direction2(
        kiln_sub2(turn, (Vec2){kiln_dot2(moving_sum, fixed_mean), kiln_cross2(moving_sum, fixed_mean)}));
    const Vec2 moving_centre = kiln_add2(origin->moving[0], kiln_scale2(moving_sum, 1 / weight));
    return (RigidMotion){rotation,
                         kiln_sub2(kiln_add2(origin->fixed[0], fixed_mean), kiln_rotate2(rotation, moving_centre))};
}

static Vec2 misfit(const Contact *contact, const RigidMotion *motion, size_t end) {
    return kiln_sub2(kiln_move2(motion, contact->moving[end]), contact->fixed[end]);
}

// Besides its hinge, a joint glues whatever else happens to meet.
static bool happens_to_meet(const Border *border, Vec2 start_gap, Vec2 end_gap) {
    const double reach =
        MEETING_DISTANCE * KILN_MIN(kiln_cluster_thickness(border->moving), kiln_cluster_thickness(border->fixed));
    return KILN_MAX(kiln_square2(start_gap), kiln_square2(end_gap)) < reach * reach;
}

// Around a saddle there is more than a full turn of surface, so the sides of a cut that ends there overlap.
static bool closes_over(const Contact *contact, Vec2 start_gap, Vec2 end_gap) {
    const bool starts_wide = kiln_square2(start_gap) > kiln_square2(end_gap);
    const Vec2 wide = starts_wide ? start_gap : end_gap;
    const Vec2 narrow = starts_wide ? end_gap : start_gap;
    return kiln_square2(narrow) < 0.25 * kiln_square2(wide) &&
           kiln_cross2(kiln_sub2(contact->fixed[1], contact->fixed[0]), wide) < 0;
}

// A face that is many texels wide has only its own corners to take the strain, however little that is of the whole.
static bool squashes(const Draft *draft, const Contact *contact, Vec2 start_gap, Vec2 end_gap) {
    const double most = MAX_EDGE_MISFIT * contact->length;
    return contact->length > draft->gap && kiln_square2(kiln_sub2(end_gap, start_gap)) > most * most;
}

typedef struct Fit {
    double length;
    double distortion; // infinite if the clusters would overlap, or a face be squashed
} Fit;

static Fit measure_fit(const Draft *draft, const Border *border, Hinge hinge, const RigidMotion *motion) {
    double length = 0;
    double sum = 0;
    for (uint32_t i = 0; i < border->count; i++) {
        const Contact *contact = &border->contacts[i];
        const Vec2 start_gap = misfit(contact, motion, 0);
        const Vec2 end_gap = misfit(contact, motion, 1);
        if (is_in_hinge(border, hinge, i) || happens_to_meet(border, start_gap, end_gap)) {
            if (squashes(draft, contact, start_gap, end_gap)) {
                return (Fit){0, INFINITY};
            }
            length += contact->length;
            sum +=
                contact->length * (kiln_square2(start_gap) + kiln_square2(end_gap) + kiln_dot2(start_gap, end_gap)) / 3;
        } else if (closes_over(contact, start_gap, end_gap)) {
            return (Fit){0, INFINITY};
        }
    }
    // A strip that is thin for its length bends at little cost.
    const double stiffness = KILN_MIN(1, MIN_STIFFNESS + 4 * border->moving->area / (length * length));
    // But a gap along a narrow whole, as when a tube is closed, has little width to spread over.
    const double narrowness = length / (kiln_cluster_thickness(border->moving) + kiln_cluster_thickness(border->fixed));
    return (Fit){length, MISFIT_COST * (stiffness + NARROWNESS_COST * narrowness) * sum / length};
}

static bool is_too_distorted(const Draft *draft, const Cluster *cluster) {
    const double speck_area = KILN_MIN(cluster->area, SPECK_AREA * draft->gap * draft->gap);
    if (cluster->triangle_count > KILN_MAX_RELAXED_TRIANGLES) {
        return cluster->triangle_count > KILN_MAX_CHART_TRIANGLES || cluster->distortion > 1e-9 * cluster->area;
    }
    return cluster->distortion > MAX_DISTORTION * (cluster->area - speck_area) + MAX_SPECK_DISTORTION * speck_area;
}

static bool grows_too_long(const Draft *draft, const Border *border, const Hull *joined) {
    return kiln_hull_is_longer(joined, draft->longest_side) &&
           kiln_hull_frame(joined).length > 1.01 * kiln_hull_frame(&border->fixed->hull).length;
}

static bool try_hinge(const Draft *draft, const Border *border, Hinge hinge, Joint *best) {
    const Cluster *moving = border->moving;
    const Cluster *fixed = border->fixed;
    Joint joint;
    joint.motion = fit_motion(border, hinge);
    const Fit fit = measure_fit(draft, border, hinge, &joint.motion);
    joint.merged.area = moving->area + fixed->area;
    joint.merged.perimeter = KILN_MAX(moving->perimeter + fixed->perimeter - 2 * fit.length, sqrt(joint.merged.area));
    joint.merged.distortion = moving->distortion + fixed->distortion + fit.distortion;
    joint.merged.triangle_count = moving->triangle_count + fixed->triangle_count;
    joint.gain = (SEAM_COST * fit.length + draft->gap) * draft->gap - fit.distortion -
                 BULK_COST * moving->area / draft->longest_side * fixed->area / draft->longest_side;
    if (joint.gain + KILN_HOLLOW_COST * moving->hull.area <= best->gain || is_too_distorted(draft, &joint.merged)) {
        return false;
    }
    kiln_hull_join(&fixed->hull, &moving->hull, &joint.motion, &joint.merged.hull);
    joint.gain -= KILN_HOLLOW_COST * (joint.merged.hull.area - fixed->hull.area - moving->hull.area);
    const bool must_overlap = joint.merged.hull.area < MIN_HULL_FRACTION * joint.merged.area;
    if (!(joint.gain > best->gain) || must_overlap || grows_too_long(draft, border, &joint.merged.hull)) {
        return false;
    }
    for (uint32_t i = 0; i < border->count; i++) {
        Contact *contact = &border->contacts[i];
        contact->is_glued = is_in_hinge(border, hinge, i) || happens_to_meet(border, misfit(contact, &joint.motion, 0),
                                                                             misfit(contact, &joint.motion, 1));
    }
    *best = joint;
    return true;
}

bool kiln_border_improve_joint(const Draft *draft, const Border *border, Joint *best) {
    assert(border->count > 0);
    const Contact *contacts = border->contacts;
    uint32_t run = 0;
    uint32_t longest = 0;
    for (uint32_t i = 1; i < border->count; i++) {
        run = contacts[i].run_length > contacts[run].run_length ? i : run;
        longest = contacts[i].length > contacts[longest].length ? i : longest;
    }
    if (try_hinge(draft, border, (Hinge){0, border->count, run}, best)) {
        return true;
    }
    // A run that turns a corner may still open out on one edge, as a box does.
    const bool edge_is_worth_it = contacts[longest].length > MIN_HINGE_FRACTION * contacts[run].run_length ||
                                  border->moving->area < draft->gap * draft->gap;
    return edge_is_worth_it && contacts[longest].length < contacts[run].run_length &&
           try_hinge(draft, border, (Hinge){longest, 1, contacts[longest].run}, best);
}
