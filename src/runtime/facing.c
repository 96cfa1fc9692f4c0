// Yaw: turning a model towards a target, and its sockets with it.
#include "runtime/support.h"

#include <kiln/runtime/sockets.h>

double kiln_rt_facing_yaw(kiln_rt_vec3 origin, kiln_rt_vec3 target, kiln_rt_vec3 forward) {
    const double x = target.x - origin.x;
    const double z = target.z - origin.z;
    if ((x == 0 && z == 0) || !kiln_rt_is_finite(origin) || !kiln_rt_is_finite(target) || !kiln_rt_is_finite(forward)) {
        return 0;
    }
    const double own = forward.x == 0 && forward.z == 0 ? 0 : atan2(forward.x, forward.z);
    const double yaw = remainder(atan2(x, z) - own, 2 * M_PI);
    return yaw <= -M_PI ? M_PI : yaw + 0; // adding clears the sign of a zero
}

static kiln_rt_vec3 turned(kiln_rt_vec3 v, double sine, double cosine) {
    return (kiln_rt_vec3){cosine * v.x + sine * v.z, v.y, cosine * v.z - sine * v.x};
}

kiln_rt_socket_placement kiln_rt_socket_place(const kiln_rt_socket *socket, kiln_rt_vec3 position, double yaw) {
    static const kiln_rt_socket ORIGIN = {.transform = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    socket = socket ? socket : &ORIGIN;
    const double sine = sin(yaw);
    const double cosine = cos(yaw);
    kiln_rt_socket_placement placed = {.direction = turned(socket->direction, sine, cosine)};
    for (size_t i = 0; i < 16; i += 4) {
        const double *from = &socket->transform[i];
        const kiln_rt_vec3 column = turned((kiln_rt_vec3){from[0], from[1], from[2]}, sine, cosine);
        placed.transform[i] = column.x + position.x * from[3];
        placed.transform[i + 1] = column.y + position.y * from[3];
        placed.transform[i + 2] = column.z + position.z * from[3];
        placed.transform[i + 3] = from[3];
    }
    placed.position = (kiln_rt_vec3){placed.transform[12], placed.transform[13], placed.transform[14]};
    return placed;
}
