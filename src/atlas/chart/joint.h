// Whether two clusters are worth gluing together, and how.
#pragma once

#include "atlas/chart/draft.h"

// An edge of the moving cluster whose twin is in the fixed one.
typedef struct Contact {
    Vec2 moving[2], fixed[2]; // where each cluster has the edge's two ends
    double length;
    double run_length;
    uint32_t edge;
    uint32_t run; // the same for contacts that follow each other in both clusters
    bool is_glued;
} Contact;

typedef struct Border {
    const Cluster *moving, *fixed;
    Contact *contacts; // the caller sets `edge`
    uint32_t count;
} Border;

typedef struct Joint {
    RigidMotion motion;
    Cluster merged;
    double gain; // the atlas area saved
} Joint;

// Fills in the contacts. `starting_at` is scratch: an initialised index for each vertex.
void kiln_border_measure(const Draft *draft, const Border *border, uint32_t *starting_at);

// If some joint gains more than `best`, replaces it, marks the contacts that it glues, and returns true.
bool kiln_border_improve_joint(const Draft *draft, const Border *border, Joint *best);
