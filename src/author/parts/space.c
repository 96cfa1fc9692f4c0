#include "author/parts/space.h"

Vec3 kiln_unit_direction(Vec3 vector) {
    const double longest = fmax(fabs(vector.x), fmax(fabs(vector.y), fabs(vector.z)));
    return longest > 0 ? kiln_normalize((Vec3){vector.x / longest, vector.y / longest, vector.z / longest}) : vector;
}

Matrix kiln_yaw_matrix(Vec3 offset, double yaw) {
    const double cosine = kiln_turn(yaw).x;
    const double sine = kiln_turn(yaw).y;
    return (Matrix){{cosine, sine, 0, 0, 0 - sine, cosine, 0, 0, 0, 0, 1, 0, offset.x, offset.y, offset.z, 1}};
}

Quaternion kiln_yawed_rotation(double yaw, Vec3 axis, double degrees) {
    const double c = kiln_turn(yaw / 2).x;
    const double s = kiln_turn(yaw / 2).y;
    const Vec3 v = kiln_scale(axis, kiln_turn(degrees / 2).y);
    const double w = kiln_turn(degrees / 2).x;
    return (Quaternion){c * v.x - s * v.y + 0.0, c * v.y + s * v.x + 0.0, c * v.z + s * w + 0.0, c * w - s * v.z + 0.0};
}
