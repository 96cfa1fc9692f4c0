// What a joint's name says about it, in the spellings of Mixamo, Unreal, Unity, Rigify and the like.
#pragma once

#include "base/common.h"

typedef enum JointRole {
    JOINT_UNKNOWN,
    JOINT_DIGIT, // of a finger or toe, as is everything below it
    JOINT_TWIST,
    JOINT_END,
} JointRole;

// `name` may be NULL.
JointRole kiln_joint_role(const char *name);

typedef enum BodyPart {
    BODY_OTHER,
    BODY_HEAD,
    BODY_HAND,
} BodyPart;

// `name` may be NULL.
BodyPart kiln_body_part(const char *name);
