// What a companion should do this tick.
#include "runtime/world.h"

static const kiln_rt_situation DEFAULTS = {.leash = KILN_RT_DEFAULT_LEASH};

static const struct Rule {
    kiln_rt_anchor anchor;
    bool takes_threats;
    bool takes_owner_target;
} RULES[] = {
    [KILN_RT_COMMAND_PASSIVE] = {KILN_RT_ANCHOR_OWNER, false, false},
    [KILN_RT_COMMAND_FOLLOW] = {KILN_RT_ANCHOR_OWNER, false, true},
    [KILN_RT_COMMAND_STAY] = {KILN_RT_ANCHOR_HOME, false, true},
    [KILN_RT_COMMAND_NEUTRAL] = {KILN_RT_ANCHOR_OWNER, true, false},
    [KILN_RT_COMMAND_AGGRESSIVE] = {KILN_RT_ANCHOR_OWNER, true, true},
};

void kiln_rt_situation_init(kiln_rt_situation *situation) {
    if (situation) {
        *situation = DEFAULTS;
    }
}

kiln_rt_status kiln_rt_companion_situation(const kiln_rt_world *world, kiln_rt_id id, kiln_rt_situation *situation) {
    const kiln_rt_companion *companion = kiln_rt_companion_get(world, id);
    if (!situation || !companion) {
        return situation ? KILN_RT_UNKNOWN_COMPANION : KILN_RT_BAD_ARGUMENT;
    }
    // A tick mostly visits companions in memory order. The address stays within the slab, whose details follow its
    // entries.
    const Entry *ahead = (const Entry *)companion + 12;
    __builtin_prefetch(&ahead->companion);
    __builtin_prefetch(&ahead->next_in_bucket);
    __builtin_prefetch(&ahead->entity.pose);
    const kiln_rt_entity *owner = kiln_rt_entity_get(world, companion->owner);
    situation->command = companion->command;
    situation->leash = companion->leash;
    situation->home = companion->has_home ? &companion->home : NULL;
    situation->owner_position = owner ? &owner->pose.position : NULL;
    return KILN_RT_OK;
}

static void add_candidate(kiln_rt_intent *intent, kiln_rt_id *candidates, size_t capacity, kiln_rt_id id) {
    intent->target = intent->target ? intent->target : id;
    bool is_wanted = id != KILN_RT_NO_ID && intent->candidate_count < capacity;
    for (size_t i = 0; is_wanted && i < intent->candidate_count; i++) {
        is_wanted = candidates[i] != id;
    }
    if (is_wanted) {
        candidates[intent->candidate_count++] = id;
    }
}

kiln_rt_status kiln_rt_intent_resolve(const kiln_rt_situation *given, kiln_rt_id *candidates, size_t capacity,
                                      kiln_rt_intent *intent) {
    const kiln_rt_situation situation = given ? *given : DEFAULTS;
    if (!intent || (capacity && !candidates) || (unsigned)situation.command > KILN_RT_COMMAND_AGGRESSIVE ||
        (situation.threat_count && !situation.threats)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    const struct Rule *rule = &RULES[situation.command];
    const bool stays = rule->anchor == KILN_RT_ANCHOR_HOME;
    const kiln_rt_vec3 *point = stays ? situation.home : situation.owner_position;
    *intent = (kiln_rt_intent){.action = stays ? KILN_RT_ACTION_HOLD : KILN_RT_ACTION_FOLLOW,
                               .anchor = rule->anchor,
                               .has_anchor_point = point,
                               .anchor_point = point ? *point : (kiln_rt_vec3){0},
                               .leash = situation.leash,
                               .candidates = candidates};
    for (size_t i = 0; rule->takes_threats && i < situation.threat_count; i++) {
        add_candidate(intent, candidates, capacity, situation.threats[i]);
    }
    if (rule->takes_owner_target) {
        add_candidate(intent, candidates, capacity, situation.owner_target);
    }
    if (intent->target != KILN_RT_NO_ID) {
        intent->action = intent->target == situation.owner_target ? KILN_RT_ACTION_ASSIST : KILN_RT_ACTION_ENGAGE;
    }
    return KILN_RT_OK;
}
