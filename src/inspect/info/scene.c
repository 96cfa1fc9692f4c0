// The node tree, and the skins, clips, cameras and lights in it.
#include "query/scene.h"
#include "gltf/accessor.h"
#include "gltf/json.h"
#include "inspect/info/info.h"
#include "query/scene_stats.h"

#define PUNCTUAL "KHR_lights_punctual"

void kiln_describe_nodes(const InfoSubject *subject) {
    static const TableShape NODES = {"nodes",
                                     false,
                                     {"node", "name", "parent", "depth", "descendants", "mesh", "skin", "camera",
                                      "light", "instances", "level", "joint", "shown"}};
    const Document *document = subject->document;
    const SceneView *scene = &subject->scene;
    const ChainLink *links = scene->chains;
    uint32_t *rows = KILN_ALLOC(subject->arena, uint32_t, document->nodes.count);
    for (uint32_t n = 0; rows && n < document->nodes.count; n++) {
        rows[scene->spans[n].first] = n;
    }
    for (uint32_t i = 0; rows && i < document->nodes.count; i++) {
        const uint32_t n = rows[i];
        const Node *node = &document->nodes.items[n];
        const uint32_t light = kiln_json_index_or(kiln_extension(node->object.rest, PUNCTUAL), "light", KILN_NONE);
        kiln_report_add_row(
            subject->report, &NODES,
            (const Cell[]){KILN_NUMBER(n), KILN_TEXT(node->object.name), kiln_index_cell(scene->hierarchy.parents[n]),
                           KILN_NUMBER(scene->spans[n].depth), KILN_NUMBER(scene->spans[n].size - 1),
                           kiln_index_cell(node->mesh), kiln_index_cell(node->skin), kiln_index_cell(node->camera),
                           kiln_index_cell(light), KILN_NUMBER(kiln_instance_count(document, node)),
                           kiln_index_cell(links[n].head == KILN_NONE ? KILN_NONE : links[n].level),
                           KILN_NUMBER(scene->is_joint[n]), KILN_NUMBER(scene->is_shown[n])});
    }
}

void kiln_describe_skins(const InfoSubject *subject) {
    static const TableShape SKELETONS = {"skeletons", false, {"skin", "name", "joints", "nodes"}};
    const Document *document = subject->document;
    uint32_t *users = KILN_ZEROED(subject->arena, uint32_t, document->skins.count);
    for (uint32_t n = 0; users && n < document->nodes.count; n++) {
        if (document->nodes.items[n].skin != KILN_NONE) {
            users[document->nodes.items[n].skin]++;
        }
    }
    for (uint32_t s = 0; users && s < document->skins.count; s++) {
        const Skin *skin = &document->skins.items[s];
        kiln_report_add_row(subject->report, &SKELETONS,
                            (const Cell[]){KILN_NUMBER(s), KILN_TEXT(skin->object.name),
                                           KILN_NUMBER(skin->joints.count), KILN_NUMBER(users[s])});
    }
}

void kiln_describe_clips(const InfoSubject *subject) {
    static const TableShape CLIPS = {"clips", false, {"clip", "name", "seconds", "channels", "keys", "paths"}};
    const Document *document = subject->document;
    for (uint32_t a = 0; a < document->animations.count; a++) {
        const Animation *clip = &document->animations.items[a];
        Arena scratch = {0};
        Words paths = {0};
        double seconds = 0;
        uint64_t keys = 0;
        for (uint32_t c = 0; c < clip->channel_count; c++) {
            const Accessor *times = &document->accessors.items[clip->tracks[clip->channels[c].track].times];
            const float *last = kiln_accessor_pick(times, (Indices){&(uint32_t){times->count - 1}, 1}, &scratch);
            seconds = last ? fmax(seconds, *last) : seconds;
            keys += times->count;
            kiln_words_add(&paths, clip->channels[c].path);
        }
        kiln_report_add_row(subject->report, &CLIPS,
                            (const Cell[]){KILN_NUMBER(a), KILN_TEXT(clip->object.name),
                                           KILN_NUMBER(rint(seconds * 1e6) / 1e6), KILN_NUMBER(clip->channel_count),
                                           KILN_NUMBER(keys), kiln_words_cell(&paths, &scratch)});
        subject->arena->failed |= !kiln_arena_finish(&scratch);
    }
}

void kiln_describe_cameras(const InfoSubject *subject) {
    static const TableShape CAMERAS = {"cameras", false, {"camera", "name", "type", "yfovDegrees", "near", "far"}};
    for (uint32_t c = 0; c < subject->document->cameras.count; c++) {
        const Object *camera = &subject->document->cameras.items[c].object;
        const char *type = kiln_json_text_or(camera->rest, "type", NULL);
        const json_t *lens = type ? json_object_get(camera->rest, type) : NULL;
        kiln_report_add_row(subject->report, &CAMERAS,
                            (const Cell[]){KILN_NUMBER(c), KILN_TEXT(camera->name), KILN_TEXT(type),
                                           KILN_NUMBER(kiln_json_number_or(lens, "yfov", NAN) * 180 / M_PI),
                                           KILN_NUMBER(kiln_json_number_or(lens, "znear", NAN)),
                                           KILN_NUMBER(kiln_json_number_or(lens, "zfar", NAN))});
    }
}

void kiln_describe_lights(const InfoSubject *subject) {
    static const TableShape LIGHTS = {"lights", false, {"light", "name", "type", "intensity", "range"}};
    const json_t *lights = json_object_get(kiln_extension(subject->document->rest, PUNCTUAL), "lights");
    for (size_t i = 0; i < json_array_size(lights); i++) {
        const json_t *light = json_array_get(lights, i);
        kiln_report_add_row(subject->report, &LIGHTS,
                            (const Cell[]){KILN_NUMBER(i), KILN_TEXT(kiln_json_text_or(light, "name", NULL)),
                                           KILN_TEXT(kiln_json_text_or(light, "type", NULL)),
                                           KILN_NUMBER(kiln_json_number_or(light, "intensity", 1)),
                                           KILN_NUMBER(kiln_json_number_or(light, "range", NAN))});
    }
}
