#include "gltf/read/draco_shim.h"

#include <cstdio>
#include <cstring>
#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <exception>
#include <memory>
#include <new>

struct DracoMesh {
    std::unique_ptr<draco::PointCloud> points;
    const draco::Mesh *triangles;
};

namespace {

template <typename Component>
bool read_values(const draco::PointAttribute &attribute, draco::DataType type, uint32_t count, uint32_t width,
                 void *bytes) {
    auto *out = static_cast<Component *>(bytes);
    const bool as_stored = attribute.data_type() == type && attribute.num_components() == width;
    for (uint32_t i = 0; i < count; i++, out += width) {
        const draco::AttributeValueIndex value = attribute.mapped_index(draco::PointIndex(i));
        if (value.value() >= attribute.size()) {
            return false;
        }
        if (as_stored) {
            std::memcpy(out, attribute.GetAddress(value), width * sizeof(Component));
        } else if (!attribute.ConvertValue<Component>(value, static_cast<int8_t>(width), out)) {
            return false;
        }
    }
    return true;
}

bool read_count(draco::DecoderBuffer *buffer, bool is_varint, uint32_t *count) {
    return is_varint ? draco::DecodeVarint(count, buffer) : buffer->Decode(count);
}

// The start of the connectivity data, by the Draco Bitstream Specification. Versions before 2.2 have wider fields.
bool read_counts(draco::DecoderBuffer *buffer, const draco::DracoHeader &header, DracoCounts *counts) {
    const bool is_2_0 = header.version_major >= 2;
    const bool is_2_2 = is_2_0 && header.version_minor >= 2;
    if (header.encoder_type == draco::POINT_CLOUD) {
        return read_count(buffer, false, &counts->vertices);
    }
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING) {
        return read_count(buffer, is_2_2, &counts->triangles) && read_count(buffer, is_2_2, &counts->vertices);
    }
    uint8_t traversal = 0;
    uint32_t new_vertices = 0;
    const bool ok = buffer->Decode(&traversal) && (is_2_2 || read_count(buffer, is_2_0, &new_vertices)) &&
                    read_count(buffer, is_2_0, &counts->vertices) && read_count(buffer, is_2_0, &counts->triangles);
    counts->is_entropy_coded = traversal != draco::MESH_EDGEBREAKER_STANDARD_ENCODING;
    return ok;
}

} // namespace

bool kiln_draco_read_counts(const uint8_t *bytes, size_t size, DracoCounts *counts, bool *out_of_memory) {
    *counts = DracoCounts{};
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        draco::DracoHeader header{};
        draco::GeometryMetadata metadata;
        if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) {
            return false;
        }
        const bool may_have_metadata = header.version_major > 1 || header.version_minor >= 3;
        return (!may_have_metadata || !(header.flags & METADATA_FLAG_MASK) ||
                draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) &&
               read_counts(&buffer, header, counts);
    } catch (const std::bad_alloc &) {
        *out_of_memory = true;
        return false;
    }
}

DracoMesh *kiln_draco_decode(const uint8_t *bytes, size_t size, char *cause, size_t cause_room) {
    *cause = '\0';
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        auto result = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (!result.ok()) {
            const char *message = result.status().error_msg();
            std::snprintf(cause, cause_room, "%s", *message ? message : "it is damaged");
            return nullptr;
        }
        auto mesh = std::make_unique<DracoMesh>();
        mesh->points = std::move(result).value();
        mesh->triangles = dynamic_cast<const draco::Mesh *>(mesh->points.get());
        return mesh.release();
    } catch (const std::bad_alloc &) {
        return nullptr;
    } catch (const std::exception &) {
        std::snprintf(cause, cause_room, "it states an impossible size");
        return nullptr;
    }
}

void kiln_draco_free(DracoMesh *mesh) {
    delete mesh;
}

uint32_t kiln_draco_vertex_count(const DracoMesh *mesh) {
    return mesh->points->num_points();
}

uint32_t kiln_draco_triangle_count(const DracoMesh *mesh) {
    return mesh->triangles ? mesh->triangles->num_faces() : 0;
}

void kiln_draco_read_indices(const DracoMesh *mesh, uint32_t *indices) {
    for (uint32_t t = 0; t < kiln_draco_triangle_count(mesh); t++) {
        for (const draco::PointIndex &corner : mesh->triangles->face(draco::FaceIndex(t))) {
            *indices++ = corner.value();
        }
    }
}

bool kiln_draco_read_attribute(const DracoMesh *mesh, uint32_t id, uint32_t component_type, uint32_t width, void *out) {
    const draco::PointAttribute *attribute = mesh->points->GetAttributeByUniqueId(id);
    const uint32_t count = kiln_draco_vertex_count(mesh);
    if (!attribute || (!attribute->is_mapping_identity() && attribute->indices_map_size() < count)) {
        return false;
    }
    switch (component_type) {
    case 5120: return read_values<int8_t>(*attribute, draco::DT_INT8, count, width, out);
    case 5121: return read_values<uint8_t>(*attribute, draco::DT_UINT8, count, width, out);
    case 5122: return read_values<int16_t>(*attribute, draco::DT_INT16, count, width, out);
    case 5123: return read_values<uint16_t>(*attribute, draco::DT_UINT16, count, width, out);
    case 5125: return read_values<uint32_t>(*attribute, draco::DT_UINT32, count, width, out);
    default: return read_values<float>(*attribute, draco::DT_FLOAT32, count, width, out);
    }
}
