#include "passes/doctor/doctor.h"

bool kiln_examine_limits(const Exam *exam) {
    return exam;
}
