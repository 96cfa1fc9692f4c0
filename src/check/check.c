#include "check/check.h"

// Budgets and advice concern what is delivered, so a bake leaves them to the end.
bool kiln_examine(const Exam *exam) {
    return kiln_examine_structure(exam) && kiln_examine_data(exam) && kiln_examine_tangents(exam) &&
           kiln_examine_limits(exam) &&
           (!kiln_is_checking(exam->report) || (kiln_examine_budgets(exam) && kiln_examine_for_advice(exam)));
}
