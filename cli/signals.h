// Ctrl-C, and the other signals that would end the command in the middle of a write.
#pragma once

// After SIGINT or SIGTERM the work has a second to stop and tidy up; a second signal ends it at once.
void catch_signals(void);
// 0, or the exit status for the signal that came.
int interruption_status(void);
