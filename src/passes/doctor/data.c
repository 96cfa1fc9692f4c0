#include "passes/doctor/doctor.h"

bool kiln_examine_data(const Exam *exam) {
    return exam;
}
