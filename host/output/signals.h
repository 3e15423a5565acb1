/* Holds back the signals that end a program, such as Ctrl-C's, while that would lose work or leave
 * a temporary file. Call these on the main thread. */
#ifndef HOST_OUTPUT_SIGNALS_H
#define HOST_OUTPUT_SIGNALS_H

#include <stdbool.h>

/* Pairs may nest. A signal that came meanwhile takes effect when the outermost ends. */
void signals_defer(void);
void signals_resume(void);

bool signals_are_deferred(void);
bool signal_is_pending(void);

#endif
