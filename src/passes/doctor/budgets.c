#include "passes/doctor/doctor.h"

bool kiln_examine_budgets(const Exam *exam) {
    return exam;
}
