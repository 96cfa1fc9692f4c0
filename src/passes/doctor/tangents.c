#include "passes/doctor/doctor.h"

bool kiln_examine_tangents(const Exam *exam) {
    return exam;
}
