#include "passes/doctor/doctor.h"

bool kiln_examine_structure(const Exam *exam) {
    return exam;
}
