#include "passes/doctor/doctor.h"

bool kiln_examine_for_advice(const Exam *exam) {
    return exam;
}
